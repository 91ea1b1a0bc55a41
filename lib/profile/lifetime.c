#include "lib/profile/lifetime.h"

#include "lib/profile/recorder.h"

#include <limits.h>
#include <unistd.h>

/* The SW_TRACE recorder is kept from one start of the engine to the next, so that one file has them all. */
static sw_recorder *recorder;
static char recorded_path[PATH_MAX];
static atomic_bool listening;
static pid_t owner;

static sw_status write_file(const char *function)
{
    if (!atomic_exchange(&listening, false))
        return SW_OK;
    sw_watch_lock();
    sw_watch_remove(&recorder->listener);
    sw_watch_unlock();
    return sw_recorder_write(function, recorder);
}

/* For a program that ends with a live runner. It has asked for the file, and no call is left to fail. */
static void write_at_exit(void)
{
    if (getpid() == owner && write_file("starweave: SW_TRACE") != SW_OK)
        fprintf(stderr, "%s\n", sw_last_error());
}

static sw_status prepare_recorder(const char *pattern)
{
    static const char function[] = "sw_runner_create: SW_TRACE";
    char path[sizeof recorded_path];
    const char *mark = strstr(pattern, "%p");
    const int length = mark ? snprintf(path, sizeof path, "%.*s%d%s", (int)(mark - pattern), pattern,
                                       (int)getpid(), mark + 2)
                            : snprintf(path, sizeof path, "%s", pattern);
    if (length >= (int)sizeof path)
        return SW_FAIL(SW_ERROR_ARGUMENT, "%s: the path is longer than %d bytes", function, PATH_MAX - 1);
    if (recorder && strcmp(path, recorded_path) == 0)
        return SW_OK;

    if (!owner && atexit(write_at_exit) != 0)
        return SW_FAIL(SW_ERROR_MEMORY, "%s: out of memory", function);
    owner = getpid();
    sw_recorder_destroy(recorder);
    recorder = NULL;
    memcpy(recorded_path, path, (size_t)length + 1);
    return sw_recorder_create(function, path, &(sw_trace_options){0}, &recorder);
}

sw_status sw_observation_start(void)
{
    const char *pattern = getenv("SW_TRACE");
    if (pattern && *pattern) {
        SW_TRY(prepare_recorder(pattern));
        sw_watch_lock();
        sw_watch_add(&recorder->listener);
        sw_watch_unlock();
        listening = true;
    }
    sw_watch_attach();
    return SW_OK;
}

sw_status sw_observation_stop(bool reports)
{
    sw_watch_detach();
    if (reports)
        return write_file("sw_runner_destroy: SW_TRACE");
    sw_failure *earlier = sw_failure_create(SW_OK, NULL, "%s", sw_last_error());
    if (write_file("") != SW_OK)
        sw_failure_report(earlier);
    sw_failure_release(earlier);
    return SW_OK;
}
