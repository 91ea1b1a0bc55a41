/* Growing a created array: it gets a larger handle, and a task moves its items there. */
#include "codelets/copy/copy.h"
#include "codelets/starpu/replica.h"
#include "lib/base/closed.h"
#include "lib/runtime/array.h"
#include "lib/runtime/batching.h"
#include "lib/runtime/encode.h"
#include "lib/runtime/handle.h"
#include "lib/runtime/idle.h"
#include "lib/runtime/memory_limits.h"

/* Order lock. The old handle is written too, so that the move follows its readers as well as its writers:
 * both handles share one length. */
static sw_status move_items(sw_array *array, starpu_data_handle_t larger, size_t capacity)
{
    sw_queue *queue = array->runner->housekeeping;
    sw_op op;
    sw_op_begin_helper(&op, &(sw_op){.queue = queue, .label = {.function = "sw_array_reserve"}},
                       &sw_copy_codelet);
    sw_op_flag(&op, sw_op_array(&op, "the array", array, SW_WRITE, SW_RULE_SET, 1), SW_VIEW_KEEPS_MARK);
    sw_op_flag(&op, sw_op_array(&op, "the array", array, SW_READ, SW_RULE_COUNT, 0), SW_VIEW_KEEPS_MARK);
    const sw_placement placement = sw_op_placement(&op);
    sw_encoded encoded;
    SW_TRY(sw_encode(&op, &placement, false, &encoded));

    sw_steps *steps = &encoded.steps;
    steps->array_count = 2;
    steps->arrays[1] = steps->arrays[0];
    steps->arrays[0].access = SW_WRITE;
    steps->arrays[0].capacity = capacity;
    ((sw_view *)(sw_step_of(steps->first) + 1))[1].slot = 1;
    SW_TRY(sw_steps_check_fit(steps));
    sw_task *task = sw_task_create(steps);
    if (!task)
        return SW_FAIL(SW_ERROR_MEMORY, "sw_array_reserve: out of memory");
    sw_batches_add_alone(queue, steps, task, (starpu_data_handle_t[]){larger, sw_handle_use(array)});
    return SW_OK;
}

sw_status sw_array_grow(sw_array *array, size_t capacity)
{
    if (capacity <= array->capacity)
        return SW_OK;
    if (array->is_wrapped)
        return SW_FAIL(SW_ERROR_CAPACITY,
                       "sw_array_reserve: wrapped memory cannot grow from %zu to %zu items",
                       (size_t)array->capacity, capacity);
    SW_TRY(sw_array_check_size("sw_array_reserve", array->contents.item_size, capacity, false));
    sw_pending_lock();
    const bool acquired = !sw_list_is_empty(&array->acquires);
    sw_pending_unlock();
    if (acquired)
        return SW_FAIL(SW_ERROR_STATE, "sw_array_reserve: the array is acquired; release it first");

    // A move that found no memory would leave neither handle with the items.
    const size_t bytes = capacity * array->contents.item_size;
    if (array->written && array->runner->housekeeping->placement.allowed[SW_SIDE_CPU] &&
        !sw_replica_host_has_room(bytes))
        return SW_FAIL(SW_ERROR_MEMORY, "sw_array_reserve: cannot allocate %zu bytes", bytes);

    const size_t before = sw_array_charge(array, array->capacity);
    const size_t after = sw_array_charge(array, capacity);
    SW_TRY(sw_limits_charge("sw_array_reserve", before, after));
    sw_batches_leave(array, SW_VIEW_WRITE);
    starpu_data_handle_t larger = array->written ? sw_handle_new(array, capacity) : NULL;
    const sw_status status = larger ? move_items(array, larger, capacity) : SW_OK;
    if (status != SW_OK) {
        starpu_data_unregister_submit(larger);
        sw_limits_recount(after, before);
        return status;
    }
    sw_handle_drop(array);
    array->handle = larger;
    array->own_items = NULL;
    array->capacity = capacity;
    array->planned_facts = 0;
    return SW_OK;
}

sw_status sw_array_reserve(sw_array *array, size_t capacity)
{
    SW_REQUIRE(array);
    SW_REQUIRE_OPEN(SW_CALL_USES);
    sw_busy_begin();
    sw_order_lock();
    const sw_status status = sw_array_grow(array, capacity);
    sw_order_unlock();
    sw_busy_end();
    return status;
}
