/* The caller's access to an array's items, between an acquire and a release. */
#include "codelets/base/fp_environment.h"
#include "codelets/base/races.h"
#include "codelets/starpu/replica.h"
#include "lib/base/closed.h"
#include "lib/runtime/errand.h"
#include "lib/runtime/handle.h"
#include "lib/runtime/idle.h"
#include "lib/runtime/length.h"
#include "lib/runtime/submit.h"

static const sw_site host = {.node = STARPU_MAIN_RAM};

typedef struct use {
    const sw_array *array;
    uint8_t access;
} use;

static bool conflicts_with_blocked(const void *context)
{
    const use *wanted = context;
    return wanted->array->blocked && ((wanted->array->blocked | wanted->access) & SW_VIEW_WRITE);
}

static bool is_free(const void *context)
{
    const use *wanted = context;
    const sw_array *array = wanted->array;
    if (wanted->access & SW_VIEW_WRITE)
        return array->users == 0 && sw_list_is_empty(&array->holds);
    return array->writes_ended == array->writes_submitted && array->write_holds == 0;
}

static void grant(void *argument)
{
    sw_hold *hold = argument;
    sw_ledger_lock();
    hold->granted = true;
    sw_ledger_unlock();
}

static bool is_granted(const void *hold)
{
    return ((const sw_hold *)hold)->granted;
}

static bool is_held_back(const void *hold)
{
    return !is_granted(hold) && ((const sw_hold *)hold)->entry.blocked;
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

/* Order lock. If it succeeds, `waiter` is enlisted. */
static sw_status request(const char *function, sw_hold *hold, bool may_wait, sw_waiter *waiter)
{
    sw_array *array = sw_array_of(hold->use.contents);
    const use wanted = {array, hold->use.access};
    if (!array->written && wanted.access == SW_READ && array->planned_length > 0)
        return SW_FAIL(SW_ERROR_UNWRITTEN, "%s: the array has never been written", function);
    SW_TRY(sw_array_check_fit(function, array, hold->node));
    SW_TRY(check_host_memory(function, array, hold->node));
    sw_ledger_lock();
    const bool conflicts = !is_free(&wanted);
    sw_ledger_unlock();
    if (conflicts && !may_wait)
        return SW_FAIL(SW_ERROR_BUSY, "%s: conflicting work on the array is pending", function);
    SW_TRY(sw_thread_may_wait(function));
    if (!array->written && wanted.access != SW_WRITE)
        SW_TRY(sw_submit_zeros(array->runner->housekeeping, array));

    // An acquire leaves wrapped memory with the caller, unless he writes the items elsewhere.
    const bool stays = array->wrapping.with_caller && !array->wrapping.resident &&
                       (wanted.access == SW_READ || (int)hold->node == array->home);
    starpu_data_handle_t handle = sw_handle_use(array);
    array->wrapping.with_caller = stays;

    sw_ledger_lock();
    const sw_status status =
        conflicts ? sw_ledger_may_wait(function, conflicts_with_blocked, &wanted) : SW_OK;
    if (status == SW_OK) {
        sw_ledger_enlist(waiter);
        sw_ledger_add(&hold->entry);
        sw_thread_count_holds(1);
    }
    sw_ledger_unlock();
    SW_TRY(status);
    if (wanted.access & SW_WRITE) {
        array->written = true;
        array->length_is_planned = false;
        array->planned_facts = 0;
    }
    starpu_data_acquire_on_node_cb(handle, (int)hold->node, sw_starpu_mode(wanted.access), grant, hold);
    sw_handles_trim();
    return SW_OK;
}

static sw_status take_hold(const char *function, sw_array *array, sw_access access, sw_site site,
                           bool may_wait, sw_hold **taken)
{
    const bool on_gpu = sw_node_place(site.node) != SW_PLACE_HOST;
    sw_hold *hold = malloc(sizeof *hold);
    sw_errand *errand = on_gpu ? malloc(sizeof *errand) : NULL;
    if (!hold || (on_gpu && !errand)) {
        free(hold);
        free(errand);
        return SW_FAIL(SW_ERROR_MEMORY, "%s: out of memory", function);
    }
    *hold = (sw_hold){.entry = {.kind = SW_ENTRY_HOLD,
                                .arrays = &hold->use,
                                .array_count = 1,
                                .demand = on_gpu ? SW_SIDE_CUDA : SW_SIDE_CPU},
                      .use = {.contents = &array->contents, .access = access},
                      .thread = sw_thread_id(),
                      .node = site.node,
                      .stream = site.stream,
                      .errand = errand};
    sw_busy_begin();
    if (may_wait) {
        sw_ledger_lock();
        sw_ledger_wait_briefly(is_free, &(use){array, access});
        sw_ledger_unlock();
    }
    sw_waiter waiter = {.is_done = is_granted, .is_blocked = is_held_back, .context = hold};
    sw_order_lock();
    const sw_status status = request(function, hold, may_wait, &waiter);
    sw_order_unlock();
    if (status == SW_OK) {
        sw_ledger_lock();
        sw_ledger_await(&waiter);
        sw_ledger_unlock();
        SW_PASS_THROUGH(hold->use.contents);
        *taken = hold;
    } else {
        free(errand);
        free(hold);
    }
    sw_busy_end();
    return status;
}

/* The caller has set `granted` back to false, so that no other release finds this hold. */
static void drop_hold(sw_hold *hold)
{
    SW_DEFAULT_FP_ENVIRONMENT();
    sw_array *array = sw_array_of(hold->use.contents);
    if (hold->thread == sw_thread_id())
        sw_thread_count_holds(-1);
    sw_busy_begin();
    sw_order_lock();
    starpu_data_handle_t handle = array->handle;
    sw_ledger_lock();
    sw_ledger_remove(&hold->entry);
    sw_ledger_unlock();
    sw_array_replan(array);
    if (hold->errand)
        sw_errand_begin(hold->errand, array->runner->housekeeping, array, hold->use.access, hold->node);
    sw_order_unlock();
    SW_PASS_THROUGH(hold->use.contents);
    if (hold->errand)
        sw_errand_end_after(hold->errand, sw_node_place(hold->node), hold->stream);
    else
        starpu_data_release_on_node(handle, (int)hold->node);
    sw_busy_end();
    free(hold);
}

/* Ledger lock, and a granted write hold. */
static void clear_mark(sw_array *array)
{
    if (array->failure)
        sw_failure_acknowledge(array->failure);
    sw_failure_release(array->failure);
    array->failure = NULL;
    array->needed_capacity = 0;
    array->contents.marked = false;
}

static sw_status check_held(const char *function, const sw_array *array, unsigned node, sw_access access)
{
    sw_buffer *buffer = array->is_adopted ? NULL : sw_buffer_on_node(array->handle, node);
    if (!buffer || sw_buffer_is_usable(buffer, node, access & SW_READ, access & SW_WRITE))
        return SW_OK;
    if (buffer->unallocated)
        return SW_FAIL(SW_ERROR_MEMORY, "%s: cannot allocate %zu bytes", function, buffer->bytes);
    return SW_FAIL(SW_ERROR_MEMORY, "%s: the items were lost when memory or the disk failed", function);
}

static char *held_items(const sw_array *array, unsigned node)
{
    return sw_buffer_data(starpu_data_get_interface_on_node(array->handle, node));
}

static sw_status acquire(const char *function, sw_array *array, sw_access access, sw_site site, bool may_wait,
                         void **data, size_t *length)
{
    if (!array || !data)
        return SW_FAIL(SW_ERROR_ARGUMENT, "%s: %s is NULL", function, array ? "data" : "array");
    *data = NULL;
    SW_REQUIRE_OPEN_IN(function, SW_CALL_USES);
    if (access != SW_READ && access != SW_WRITE && access != SW_READ_WRITE)
        return SW_FAIL(SW_ERROR_ARGUMENT, "%s: unknown access mode %d", function, (int)access);
    sw_hold *hold = NULL;
    SW_TRY(take_hold(function, array, access, site, may_wait, &hold));

    sw_status status = check_held(function, array, site.node, access);
    sw_ledger_lock();
    if (access == SW_WRITE && status == SW_OK)
        clear_mark(array);
    if (access != SW_WRITE && array->failure)
        status = sw_failure_report(array->failure);
    hold->granted = status == SW_OK;
    sw_ledger_unlock();
    if (status != SW_OK) {
        drop_hold(hold);
        return status;
    }

    const size_t live = array->contents.length;
    const size_t item_size = array->contents.item_size;
    const int place = sw_node_place(site.node);
    if (array->contents.managed.follows_work)
        sw_managed_follow(&array->contents.managed, (access & SW_WRITE ? array->capacity : live) * item_size,
                          place, site.stream);
    *data = held_items(array, site.node);
    if (length)
        *length = live;
    if (access & SW_WRITE)
        array->contents.facts = 0;
    // What lies beyond the length depends on where the array has been, and the release may make it live.
    if (access == SW_READ_WRITE && live < array->capacity && place == SW_PLACE_HOST)
        memset((char *)*data + live * item_size, 0, (array->capacity - live) * item_size);
    return SW_OK;
}

sw_status sw_array_acquire_at(const char *function, sw_array *array, sw_access access, sw_site site,
                              void **data, size_t *length)
{
    return acquire(function, array, access, site, true, data, length);
}

sw_status sw_array_acquire(sw_array *array, sw_access access, void **data, size_t *length)
{
    return acquire(__func__, array, access, host, true, data, length);
}

sw_status sw_array_try_acquire(sw_array *array, sw_access access, void **data, size_t *length)
{
    return acquire(__func__, array, access, host, false, data, length);
}

/* Ledger lock. This thread's latest granted hold on the array, or else another thread's. */
static sw_hold *find_hold(const sw_array *array)
{
    sw_hold *found = NULL;
    for (sw_link *link = array->holds.previous; link != &array->holds; link = link->previous) {
        sw_hold *hold = SW_CONTAINER(link, sw_hold, in_array);
        if (!hold->granted)
            continue;
        if (hold->thread == sw_thread_id())
            return hold;
        found = hold;
    }
    return found;
}

static sw_status release(const char *function, sw_array *array, const size_t *length)
{
    SW_REQUIRE_OPEN_IN(function, SW_CALL_ENDS);
    sw_ledger_lock();
    sw_hold *hold = find_hold(array);
    sw_status status = SW_OK;
    if (!hold)
        status = SW_FAIL(SW_ERROR_STATE, "%s: the array is not acquired", function);
    else if (length && !(hold->use.access & SW_WRITE))
        status = SW_FAIL(SW_ERROR_STATE, "%s: the array is acquired for reading only", function);
    else if (length && *length > array->capacity)
        status = SW_FAIL(SW_ERROR_CAPACITY, "%s: the length is %zu, but the capacity is %zu", function,
                         *length, (size_t)array->capacity);
    else
        hold->granted = false;
    sw_ledger_unlock();
    SW_TRY(status);
    if (length)
        array->contents.length = array->contents.extent = *length;
    drop_hold(hold);
    return SW_OK;
}

sw_status sw_array_release(sw_array *array)
{
    SW_REQUIRE(array);
    return release(__func__, array, NULL);
}

sw_status sw_array_release_length(sw_array *array, size_t length)
{
    SW_REQUIRE(array);
    return release(__func__, array, &length);
}

sw_status sw_array_clear_error(sw_array *array)
{
    SW_REQUIRE(array);
    SW_REQUIRE_OPEN(SW_CALL_USES);
    sw_ledger_lock();
    const sw_status status = sw_array_wait_for_writers(__func__, array);
    const bool marked = array->failure != NULL;
    sw_ledger_unlock();
    if (status != SW_OK || !marked)
        return status;

    sw_hold *hold = NULL;
    SW_TRY(take_hold(__func__, array, SW_READ_WRITE, host, true, &hold));
    const bool lost = !array->is_adopted && sw_buffer_on_node(array->handle, STARPU_MAIN_RAM)->lost;
    const sw_status cleared = check_held(__func__, array, STARPU_MAIN_RAM, SW_WRITE);
    sw_ledger_lock();
    const uint64_t intact = lost ? 0 : array->failure ? array->intact : UINT64_MAX;
    if (cleared == SW_OK)
        clear_mark(array);
    hold->granted = false;
    sw_ledger_unlock();
    const size_t item_size = array->contents.item_size;
    if (cleared == SW_OK && intact < array->contents.length)
        memset(held_items(array, STARPU_MAIN_RAM) + intact * item_size, 0,
               (array->contents.length - intact) * item_size);
    drop_hold(hold);
    return cleared;
}
