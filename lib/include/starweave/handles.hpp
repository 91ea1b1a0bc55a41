/** @file
 * Errors, and the C++ handles of runners, queues and events. A handle is move-only. Each keeps its runner
 * alive, so they may be destroyed in any order.
 */
#ifndef STARWEAVE_HANDLES_HPP
#define STARWEAVE_HANDLES_HPP

#include <starweave/event.h>

#include <cstdio>
#include <memory>
#include <stdexcept>
#include <utility>

namespace sw
{

/** A failed call. what() is the library's text. */
class error : public std::runtime_error
{
  public:
    error(sw_status status, const char *text) : std::runtime_error(text), status_(status)
    {
    }
    sw_status status() const noexcept
    {
        return status_;
    }

  private:
    sw_status status_;
};

/** Throws an sw::error, unless a C call has returned SW_OK. */
inline void check(sw_status status)
{
    if (status != SW_OK)
        throw error(status, sw_last_error());
}

/** @cond */
namespace detail
{
/* For an error that has nowhere to be thrown to, and would otherwise go unnoticed. */
inline void report(const char *text) noexcept
{
    std::fprintf(stderr, "starweave: %s\n", text);
}

inline void report(sw_status status) noexcept
{
    if (status != SW_OK)
        report(sw_last_error());
}

/* Calls a C function whose last parameter receives its result. */
template <class Result, class Function, class... Arguments>
Result result_of(Function function, Arguments... arguments)
{
    Result result{};
    check(function(arguments..., &result));
    return result;
}
} // namespace detail
/** @endcond */

/** Owns one of the C API's objects. A destructor cannot throw, so it prints to `stderr` any run-time error
 * that no call has reported yet. To get that error as an exception, wait first. */
template <class Object> class handle
{
  public:
    handle() noexcept = default;
    handle(handle &&) noexcept = default;
    handle &operator=(handle &&) noexcept = default;

    /** The C pointer, which is null if the handle is empty or was moved from. */
    Object *get() const noexcept
    {
        return object_.get();
    }
    operator Object *() const noexcept
    {
        return get();
    }

    /** Keeps the object alive, for something that depends on it. */
    std::shared_ptr<void> retain() const noexcept
    {
        return object_;
    }

  protected:
    /** `parent` is let go after the object has been destroyed. */
    handle(Object *object, sw_status (*destroy)(Object *), std::shared_ptr<void> parent = nullptr)
        : object_(object,
                  [destroy, parent = std::move(parent)](Object *done) { detail::report(destroy(done)); })
    {
    }

  private:
    std::shared_ptr<Object> object_;
};

/** See sw_runner_create(). */
class runner : public handle<sw_runner>
{
  public:
    explicit runner(const sw_runner_options &options = {})
        : runner(detail::result_of<sw_runner *>(sw_runner_create, &options))
    {
    }

    /** Takes over a runner that was made in C, such as by sw_mpi_runner_create(). */
    explicit runner(sw_runner *owned) : handle(owned, sw_runner_destroy)
    {
    }

    sw_runner_info info() const
    {
        return detail::result_of<sw_runner_info>(sw_runner_get_info, get());
    }
};

/** See sw_event_create(). */
class event : public handle<sw_event>
{
  public:
    event() : handle(detail::result_of<sw_event *>(sw_event_create), sw_event_destroy)
    {
    }

    void record(sw_queue *queue) const
    {
        check(sw_event_record(queue, get()));
    }
    void wait() const
    {
        check(sw_event_wait(get()));
    }
    bool query() const
    {
        return detail::result_of<bool>(sw_event_query, get());
    }

    /** Waits for both events, and gives the seconds between them. */
    double elapsed_since(const event &start) const
    {
        return detail::result_of<double>(sw_event_elapsed, start.get(), get());
    }
};

/** See sw_queue_create(). */
class queue : public handle<sw_queue>
{
  public:
    queue() noexcept = default;
    explicit queue(const runner &owner, const sw_queue_options &options = {})
        : handle(detail::result_of<sw_queue *>(sw_queue_create, owner.get(), &options), sw_queue_destroy,
                 owner.retain())
    {
    }

    /** Waits for the operations so far, and throws the earliest run-time error among them. */
    void wait() const
    {
        check(sw_queue_wait(get()));
    }

    /** Holds back later operations until the event completes. The caller does not wait. */
    void wait_event(const event &awaited) const
    {
        check(sw_queue_wait_event(get(), awaited));
    }
};

} // namespace sw
#endif
