/* The caller's access to an array's items, between an acquire and a release. */
#include "codelets/base/fp_environment.h"
#include "codelets/base/races.h"
#include "codelets/starpu/release.h"
#include "codelets/starpu/replica.h"
#include "lib/base/closed.h"
#include "lib/runtime/array.h"
#include "lib/runtime/async_acquire.h"
#include "lib/runtime/await.h"
#include "lib/runtime/handle.h"
#include "lib/runtime/idle.h"
#include "lib/runtime/length.h"
#include "lib/runtime/open_batch.h"
#include "lib/runtime/submit.h"
#include "lib/runtime/wait.h"

static const sw_acquire_target host = {.node = STARPU_MAIN_RAM};

static bool conflicts_with_blocked(const void *context)
{
    const sw_job_array *use = context;
    const uint8_t blocked = sw_array_of(use->contents)->blocked;
    return blocked && ((blocked | use->access) & SW_VIEW_WRITE);
}

static bool is_free(const void *context)
{
    const sw_job_array *use = context;
    return !sw_array_conflicts(sw_array_of(use->contents), use->access);
}

static void grant(void *argument)
{
    sw_acquire *acquired = argument;
    sw_pending_lock();
    acquired->granted = true;
    sw_pending_unlock();
}

static bool is_granted(const void *acquired)
{
    return ((const sw_acquire *)acquired)->granted;
}

static bool is_blocked(const void *acquired)
{
    return !is_granted(acquired) && ((const sw_acquire *)acquired)->request.blocked;
}

/* Order lock. StarPU cannot give up a fetch, and a result that it brought to no memory would be lost. */
static sw_status check_host_memory(const char *function, const sw_array *array, unsigned node)
{
    if (node != STARPU_MAIN_RAM || !array->handle || array->is_adopted ||
        starpu_data_test_if_allocated_on_node(array->handle, node) ||
        sw_replica_host_has_room(sw_array_bytes(array)))
        return SW_OK;
    return SW_FAIL(SW_ERROR_MEMORY, "%s: cannot allocate %zu bytes on the host", function,
                   sw_array_bytes(array));
}

static bool is_all_quiet(void)
{
    sw_pending_lock();
    const bool is_quiet = sw_pending_count.requests == 0;
    sw_pending_unlock();
    return is_quiet;
}

/* Order lock. If it succeeds, `waiter` is enlisted. */
static sw_status submit_acquire(const char *function, sw_acquire *acquired, bool may_wait, sw_waiter *waiter)
{
    sw_array *array = sw_array_of(acquired->use.contents);
    const sw_job_array wanted = acquired->use;
    // The copies between a view and its whole are by themselves no reason to be busy.
    may_wait = may_wait || (array->kin.calls && is_all_quiet());
    SW_TRY(sw_kin_prepare(array->runner->housekeeping, array, wanted.access));
    if (!array->written && wanted.access == SW_READ && array->planned_length > 0)
        return SW_FAIL(SW_ERROR_UNWRITTEN, "%s: the array has never been written", function);
    if (acquired->node != SW_EVERY_NODE)
        SW_TRY(sw_array_check_fit(function, array, acquired->node));
    SW_TRY(check_host_memory(function, array, acquired->node));
    if (acquired->node == SW_EVERY_NODE)
        sw_batches_close(array, wanted.access);
    else
        sw_batches_leave(array, wanted.access);
    sw_pending_lock();
    const bool conflicts = !is_free(&wanted);
    const bool is_busy = conflicts && !may_wait && !sw_batches_are_done_with(array, wanted.access);
    sw_pending_unlock();
    if (is_busy)
        return SW_FAIL(SW_ERROR_BUSY, "%s: conflicting work on the array is pending", function);
    SW_TRY(sw_thread_may_wait(function));
    if (!array->written && wanted.access != SW_WRITE)
        SW_TRY(sw_submit_zeros(array->runner->housekeeping, array));

    // An acquire leaves wrapped memory with the caller, unless it is for writing on another node.
    const bool stays = array->wrapping.with_caller && !array->wrapping.resident &&
                       (wanted.access == SW_READ || (int)acquired->node == array->home);
    acquired->handle = sw_handle_use(array);
    array->wrapping.with_caller = stays;

    sw_pending_lock();
    const sw_status status =
        conflicts ? sw_pending_may_wait(function, conflicts_with_blocked, &wanted) : SW_OK;
    if (status == SW_OK) {
        sw_pending_enlist(waiter);
        sw_pending_add(&acquired->request);
        sw_thread_count_acquires(1);
    }
    sw_pending_unlock();
    SW_TRY(status);
    sw_kin_note_use(array, wanted.access);
    if (wanted.access & SW_WRITE) {
        array->written = true;
        array->length_is_planned = false;
        array->planned_facts = 0;
    }
    starpu_data_acquire_on_node_cb(acquired->handle, (int)acquired->node, sw_starpu_mode(wanted.access),
                                   grant, acquired);
    sw_handles_trim();
    return SW_OK;
}

static sw_status begin_acquire(const char *function, sw_array *array, sw_access access,
                               sw_acquire_target target, bool may_wait, sw_acquire **taken)
{
    sw_acquire *acquired = malloc(sizeof *acquired);
    if (!acquired)
        return SW_FAIL(SW_ERROR_MEMORY, "%s: out of memory", function);
    *acquired = sw_acquire_of(array, access, target.node);
    acquired->request.kind = SW_REQUEST_ACQUIRE;
    acquired->request.arrays = &acquired->use;
    acquired->thread = sw_thread_id();
    acquired->stream = target.stream;
    if (may_wait)
        sw_await_array(array, access);
    sw_busy_begin();
    if (may_wait) {
        sw_pending_lock();
        sw_pending_wait_briefly(is_free, &acquired->use);
        sw_pending_unlock();
    }
    sw_waiter waiter = {.is_done = is_granted, .is_blocked = is_blocked, .context = acquired};
    sw_order_lock();
    const sw_status status = submit_acquire(function, acquired, may_wait, &waiter);
    sw_order_unlock();
    if (status == SW_OK) {
        sw_pending_lock();
        sw_pending_await(&waiter, NULL);
        sw_pending_unlock();
        SW_PASS_THROUGH(acquired->use.contents);
        *taken = acquired;
    } else {
        free(acquired);
    }
    sw_busy_end();
    return status;
}

/* The caller has set `granted` back to false, so that no other release finds this acquire. */
static void end_acquire(sw_acquire *acquired)
{
    SW_DEFAULT_FP_ENVIRONMENT();
    sw_array *array = sw_array_of(acquired->use.contents);
    if (acquired->thread == sw_thread_id())
        sw_thread_count_acquires(-1);
    sw_busy_begin();
    sw_order_lock();
    sw_pending_lock();
    sw_pending_remove(&acquired->request);
    sw_pending_unlock();
    sw_array_replan(array);
    // On a GPU, the caller's stream may still be using the items.
    const int place = acquired->node == SW_EVERY_NODE ? SW_PLACE_HOST : sw_node_place(acquired->node);
    if (place != SW_PLACE_HOST)
        sw_async_add(acquired, array->runner->housekeeping, false);
    sw_order_unlock();
    SW_PASS_THROUGH(acquired->use.contents);
    if (place != SW_PLACE_HOST) {
        sw_async_release_after(acquired, place, acquired->stream);
    } else {
        sw_data_release(acquired->handle, (int)acquired->node);
        free(acquired);
    }
    sw_busy_end();
}

/* Pending lock, and a granted write acquire. */
static void clear_mark(sw_array *array)
{
    if (array->failure)
        sw_failure_acknowledge(array->failure);
    sw_failure_release(array->failure);
    array->failure = NULL;
    array->needed_capacity = 0;
    array->contents.marked = false;
}

static sw_status check_replica(const char *function, const sw_array *array, unsigned node, sw_access access)
{
    sw_buffer *buffer =
        array->is_adopted || node == SW_EVERY_NODE ? NULL : sw_buffer_on_node(array->handle, node);
    if (!buffer || sw_buffer_is_usable(buffer, node, access & SW_READ, access & SW_WRITE))
        return SW_OK;
    if (buffer->unallocated)
        return SW_FAIL(SW_ERROR_MEMORY, "%s: cannot allocate %zu bytes", function, buffer->bytes);
    return SW_FAIL(SW_ERROR_MEMORY, "%s: the items were lost when memory or the disk failed", function);
}

static char *acquired_items(const sw_array *array, unsigned node)
{
    return sw_buffer_data(starpu_data_get_interface_on_node(array->handle, node));
}

sw_status sw_array_acquire_at(const char *function, sw_array *array, sw_access access,
                              sw_acquire_target target, bool may_wait, void **data, size_t *length)
{
    if (!array || !data)
        return SW_FAIL(SW_ERROR_ARGUMENT, "%s: %s is NULL", function, array ? "data" : "array");
    *data = NULL;
    SW_REQUIRE_OPEN_IN(function, SW_CALL_USES);
    if (access != SW_READ && access != SW_WRITE && access != SW_READ_WRITE)
        return SW_FAIL(SW_ERROR_ARGUMENT, "%s: unknown access mode %d", function, (int)access);
    if (!sw_array_suits_gpus(array) && target.node != SW_EVERY_NODE && sw_node_is_gpu(target.node))
        return SW_FAIL(SW_ERROR_UNAVAILABLE, "%s: array is an adopted vector, which %s cannot use on a GPU",
                       function, sw_gpu.name);
    sw_acquire *acquired = NULL;
    SW_TRY(begin_acquire(function, array, access, target, may_wait, &acquired));

    sw_status status = check_replica(function, array, target.node, access);
    sw_pending_lock();
    if (access == SW_WRITE && status == SW_OK)
        clear_mark(array);
    if (access != SW_WRITE && array->failure)
        status = sw_failure_report(array->failure);
    acquired->granted = status == SW_OK;
    sw_pending_unlock();
    if (status != SW_OK) {
        end_acquire(acquired);
        return status;
    }

    if (target.node == SW_EVERY_NODE)
        return SW_OK;
    const size_t live = array->contents.length;
    const size_t item_size = array->contents.item_size;
    const int place = sw_node_place(target.node);
    if (array->contents.managed.follows_work)
        sw_managed_follow(&array->contents.managed, (access & SW_WRITE ? array->capacity : live) * item_size,
                          place, target.stream);
    *data = acquired_items(array, target.node);
    if (length)
        *length = live;
    if (access & SW_WRITE)
        array->contents.facts = 0;
    // What lies beyond the length depends on where the array has been, and the release may make it live.
    if (access == SW_READ_WRITE && live < array->capacity && place == SW_PLACE_HOST)
        memset((char *)*data + live * item_size, 0, (array->capacity - live) * item_size);
    return SW_OK;
}

sw_status sw_array_acquire(sw_array *array, sw_access access, void **data, size_t *length)
{
    return sw_array_acquire_at(__func__, array, access, host, true, data, length);
}

sw_status sw_array_try_acquire(sw_array *array, sw_access access, void **data, size_t *length)
{
    return sw_array_acquire_at(__func__, array, access, host, false, data, length);
}

/* Pending lock. This thread's latest granted acquire of the array, or else another thread's. `target` may be
 * NULL for any. */
static sw_acquire *find_acquire(const sw_array *array, const sw_acquire_target *target)
{
    sw_acquire *found = NULL;
    for (sw_link *link = array->acquires.previous; link != &array->acquires; link = link->previous) {
        sw_acquire *acquired = SW_CONTAINER(link, sw_acquire, in_array);
        if (!acquired->granted ||
            (target && (acquired->node != target->node || acquired->stream != target->stream)))
            continue;
        if (acquired->thread == sw_thread_id())
            return acquired;
        found = acquired;
    }
    return found;
}

static sw_status release(const char *function, sw_array *array, const sw_acquire_target *target,
                         const size_t *length)
{
    SW_REQUIRE_OPEN_IN(function, SW_CALL_ENDS);
    sw_pending_lock();
    sw_acquire *acquired = find_acquire(array, target);
    sw_status status = SW_OK;
    if (!acquired)
        status = SW_FAIL(SW_ERROR_STATE, "%s: the array is not acquired", function);
    else if (length && !(acquired->use.access & SW_WRITE))
        status = SW_FAIL(SW_ERROR_STATE, "%s: the array is acquired for reading only", function);
    else if (length && array->rank && *length != array->contents.length)
        status = SW_FAIL(SW_ERROR_LENGTH, "%s: the length is %zu, but the array has a shape of %zu items",
                         function, *length, (size_t)array->contents.length);
    else if (length && *length > array->capacity)
        status = SW_FAIL(SW_ERROR_CAPACITY, "%s: the length is %zu, but the capacity is %zu", function,
                         *length, (size_t)array->capacity);
    else
        acquired->granted = false;
    sw_pending_unlock();
    SW_TRY(status);
    if (length)
        array->contents.length = array->contents.extent = *length;
    end_acquire(acquired);
    return SW_OK;
}

sw_status sw_array_release(sw_array *array)
{
    SW_REQUIRE(array);
    return release(__func__, array, NULL, NULL);
}

sw_status sw_array_release_at(const char *function, sw_array *array, sw_acquire_target target)
{
    return release(function, array, &target, NULL);
}

sw_status sw_array_release_length(sw_array *array, size_t length)
{
    SW_REQUIRE(array);
    return release(__func__, array, NULL, &length);
}

sw_status sw_array_clear_error(sw_array *array)
{
    SW_REQUIRE(array);
    SW_REQUIRE_OPEN(SW_CALL_USES);
    SW_TRY(sw_array_catch_up(array));
    sw_await_array(array, SW_VIEW_READ);
    sw_pending_lock();
    const sw_status status = sw_array_wait_for_writers(__func__, array);
    const bool marked = array->failure != NULL;
    sw_pending_unlock();
    if (status != SW_OK || !marked)
        return status;

    sw_acquire *acquired = NULL;
    SW_TRY(begin_acquire(__func__, array, SW_READ_WRITE, host, true, &acquired));
    const bool lost = !array->is_adopted && sw_buffer_on_node(array->handle, STARPU_MAIN_RAM)->lost;
    const sw_status cleared = check_replica(__func__, array, STARPU_MAIN_RAM, SW_WRITE);
    sw_pending_lock();
    const uint64_t intact = lost ? 0 : array->failure ? array->intact : UINT64_MAX;
    if (cleared == SW_OK)
        clear_mark(array);
    acquired->granted = false;
    sw_pending_unlock();
    const size_t item_size = array->contents.item_size;
    if (cleared == SW_OK && intact < array->contents.length)
        memset(acquired_items(array, STARPU_MAIN_RAM) + intact * item_size, 0,
               (array->contents.length - intact) * item_size);
    end_acquire(acquired);
    return cleared;
}
