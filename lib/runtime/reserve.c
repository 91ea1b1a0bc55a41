/* Growing a created array: it gets a larger handle, and a task moves its items there. */
#include "codelets/copy/copy.h"
#include "lib/runtime/idle.h"
#include "lib/runtime/quota.h"
#include "lib/runtime/task.h"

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
    sw_task *task = sw_task_create(&op);
    if (!task)
        return SW_FAIL(SW_ERROR_MEMORY, "sw_array_reserve: out of memory");

    sw_job *job = &task->job;
    job->slot_count = 2;
    job->arrays[1] = job->arrays[0];
    job->slots[1] = job->slots[0];
    job->arrays[0].access = SW_WRITE;
    job->slots[0].capacity = capacity;
    ((sw_view *)(job->steps->step + 1))[1].slot = 1;
    const sw_status status = sw_task_check_fit(task);
    if (status == SW_OK)
        sw_task_submit(task, queue, (starpu_data_handle_t[]){larger, array->handle});
    else
        free(task);
    return status;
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
    sw_ledger_lock();
    const bool held = array->holds > 0;
    sw_ledger_unlock();
    if (held)
        return SW_FAIL(SW_ERROR_STATE, "sw_array_reserve: the array is acquired; release it first");

    const size_t growth = sw_array_quota(array, capacity - array->capacity);
    SW_TRY(sw_quota_charge("sw_array_reserve", growth));
    starpu_data_handle_t larger = sw_array_new_handle(array, capacity);
    const sw_status status = array->written ? move_items(array, larger, capacity) : SW_OK;
    starpu_data_unregister_submit(status == SW_OK ? array->handle : larger);
    if (status == SW_OK) {
        array->handle = larger;
        array->capacity = capacity;
        array->planned_facts = 0;
    } else {
        sw_quota_refund(growth);
    }
    return status;
}

sw_status sw_array_reserve(sw_array *array, size_t capacity)
{
    SW_REQUIRE(array);
    sw_busy_begin();
    sw_order_lock();
    const sw_status status = sw_array_grow(array, capacity);
    sw_order_unlock();
    sw_busy_end();
    return status;
}
