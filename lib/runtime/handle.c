#include "lib/runtime/handle.h"

#include "lib/runtime/idle.h"
#include "lib/runtime/lookahead.h"
#include "lib/runtime/memory_limits.h"
#include "lib/runtime/wait.h"

/* Registering takes about as long as a task. So a program that keeps coming back to more small arrays than
 * have handles is given more, up to about 350 MB of them. */
enum {
    FEWEST_KEPT = 1024,
    MOST_KEPT = 16384,
    RETURNS_PER_HANDLE = 16,
    MOST_PASSED_OVER = 4,
    /* Nanoseconds: a few times what registering the fewest takes. */
    PAUSE = 30000000
};

/* The small arrays that have handles, least recently used first. */
static sw_link recent = {&recent, &recent};
static atomic_size_t recent_count;
static atomic_size_t returns;

static void handle_gone(sw_contents *contents)
{
    sw_lookahead_note_freed(sw_array_of(contents));
    sw_array_unreference(sw_array_of(contents));
}

static sw_buffer describe_buffer(sw_array *array, uint64_t capacity)
{
    sw_array_retain(array);
    if (!array->was_registered)
        array->contents.unregistered = handle_gone;
    array->was_registered = true;
    return (sw_buffer){
        .bytes = capacity * array->contents.item_size, .capacity = capacity, .contents = &array->contents};
}

starpu_data_handle_t sw_handle_new(sw_array *array, uint64_t capacity)
{
    const sw_buffer buffer = describe_buffer(array, capacity);
    starpu_data_handle_t handle = sw_buffer_register(&buffer, -1, array->is_temporary);
    if (!array->is_temporary && !sw_limits_fits_file(buffer.bytes))
        starpu_data_set_ooc_flag(handle, 0);
    return handle;
}

static void register_at_home(sw_array *array)
{
    returns += array->was_registered;
    sw_buffer buffer = describe_buffer(array, array->capacity);
    buffer.vector.ptr = (uintptr_t)(array->is_wrapped ? array->wrapped : array->own_items);
    buffer.pinning.page_locked = array->page_locked;
    buffer.in_place = array->in_place;
    array->handle = sw_buffer_register(&buffer, array->home, false);
    if (buffer.bytes <= SW_SMALL_ARRAY && !array->in_place) {
        sw_list_append(&recent, &array->in_recent);
        recent_count++;
    }
}

static void forget_recent(sw_array *array)
{
    recent_count -= !sw_list_is_empty(&array->in_recent);
    sw_list_remove(&array->in_recent);
}

static void make_most_recent(sw_array *array)
{
    if (sw_list_is_empty(&array->in_recent) || recent.previous == &array->in_recent)
        return;
    sw_list_remove(&array->in_recent);
    sw_list_append(&recent, &array->in_recent);
}

bool sw_handle_is_home(const sw_array *array)
{
    int valid = 1;
    if (array->handle && !array->in_place)
        starpu_data_query_status(array->handle, array->home, NULL, &valid, NULL);
    return valid;
}

static bool has_replica_away(const sw_array *array)
{
    for (unsigned node = 0; node < starpu_memory_nodes_get_count(); node++)
        if ((int)node != array->home && starpu_data_is_on_node(array->handle, node))
            return true;
    return false;
}

static void release_at_home(void *handle)
{
    starpu_data_release(handle);
}

/* The caller cannot have written what he has had acquired all along. */
static void drop_stale_replicas(sw_array *array)
{
    if (array->in_place || !has_replica_away(array))
        return;
    sw_pending_lock();
    const bool acquired = !sw_list_is_empty(&array->acquires);
    sw_pending_unlock();
    if (!acquired)
        starpu_data_acquire_cb(array->handle, STARPU_RW, release_at_home, array->handle);
}

starpu_data_handle_t sw_handle_use(sw_array *array)
{
    if (array->handle) {
        make_most_recent(array);
        if (array->wrapping.with_caller)
            drop_stale_replicas(array);
    } else if (array->is_wrapped || array->own_items) {
        register_at_home(array);
    } else {
        array->handle = sw_handle_new(array, array->capacity);
    }
    if (array->wrapping.with_caller)
        array->wrapping.with_caller = false;
    return array->handle;
}

starpu_data_handle_t sw_handle_keep(sw_array *array)
{
    forget_recent(array);
    return array->handle;
}

void sw_handle_drop(sw_array *array)
{
    forget_recent(array);
    if (array->handle)
        starpu_data_unregister_submit(array->handle);
    array->handle = NULL;
}

static size_t room(void)
{
    return sw_min(FEWEST_KEPT + returns / RETURNS_PER_HANDLE, MOST_KEPT);
}

static bool is_being_fetched(const sw_array *array)
{
    int requested = 0;
    for (unsigned node = 0; node < starpu_memory_nodes_get_count() && !requested; node++)
        starpu_data_query_status2(array->handle, (int)node, NULL, NULL, NULL, &requested);
    return requested;
}

/* An array that is only away is sent for, and is taken when its turn comes again. */
static bool take_handle(sw_array *array)
{
    sw_pending_lock();
    const bool idle = array->users == 0 && sw_list_is_empty(&array->acquires) &&
                      sw_list_is_empty(&array->wrapping.in_transit);
    sw_pending_unlock();
    if (!idle || is_being_fetched(array))
        return false;
    if (!sw_handle_is_home(array)) {
        starpu_data_fetch_on_node(array->handle, (unsigned)array->home, 1);
        return false;
    }
    sw_handle_drop(array);
    return true;
}

void sw_handles_trim(void)
{
    if (recent_count <= room())
        return;
    sw_busy_begin();
    sw_order_lock();
    for (int passed_over = 0; passed_over < MOST_PASSED_OVER && recent_count > room();) {
        sw_array *oldest = SW_CONTAINER(recent.next, sw_array, in_recent);
        if (!take_handle(oldest)) {
            make_most_recent(oldest);
            passed_over++;
        }
    }
    sw_order_unlock();
    sw_busy_end();
}

void sw_handles_throttle(void)
{
    static atomic_size_t paused_at;
    const size_t count = recent_count;
    if (count < paused_at)
        paused_at = count;
    if (count < sw_max(room(), paused_at) + FEWEST_KEPT)
        return;
    sw_pending_pause(FEWEST_KEPT / 2, PAUSE);
    sw_handles_trim();
    paused_at = recent_count;
}
