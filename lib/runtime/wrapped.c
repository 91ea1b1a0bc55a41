#include "lib/runtime/wrapped.h"

#include "codelets/base/races.h"
#include "codelets/starpu/release.h"
#include "lib/base/closed.h"
#include "lib/runtime/await.h"
#include "lib/runtime/handle.h"
#include "lib/runtime/idle.h"
#include "lib/runtime/length.h"
#include "lib/runtime/open_batch.h"
#include "lib/runtime/wait.h"

/* Pending lock. The arrays on their way home, in the order of their tickets. A wait must also see those
 * arrive that another thread's wait has sent for. */
static sw_link in_transit = {&in_transit, &in_transit};
static uint64_t latest_ticket;

static sw_array *first_due(const sw_queue *queue)
{
    if (!queue || queue->follows_others)
        return sw_list_is_empty(&sw_pending_due)
                   ? NULL
                   : SW_CONTAINER(sw_pending_due.next, sw_array, wrapping.in_all_due);
    const sw_link *list = sw_list_is_empty(&queue->due) ? &queue->runner->housekeeping->due : &queue->due;
    return sw_list_is_empty(list) ? NULL : SW_CONTAINER(list->next, sw_array, wrapping.in_queue_due);
}

void sw_wrapped_forget(sw_array *array)
{
    sw_list_remove(&array->wrapping.in_all_due);
    sw_list_remove(&array->wrapping.in_queue_due);
}

static void on_arrival(void *argument)
{
    sw_array *array = argument;
    SW_PASS_THROUGH(&array->contents);
    sw_pending_lock();
    starpu_data_handle_t handle = array->handle;
    const int home = array->home;
    sw_list_remove(&array->wrapping.in_transit);
    sw_pending_unlock();
    sw_data_release(handle, home);
    sw_busy_end();
}

/* Both locks. Returns whether its items must be fetched. An array that has gained a writer since it fell due
 * is the library's again, and one that is still read may be read by the caller too, but not written. */
static bool hand_back(sw_array *array)
{
    sw_wrapping *wrapping = &array->wrapping;
    sw_wrapped_forget(array);
    if (wrapping->resident || array->exposed || wrapping->writers > 0)
        return false;
    if (wrapping->users == 0) {
        wrapping->with_caller = true;
        array->planned_facts = 0;
        array->contents.facts = 0;
    }
    if (!array->in_place)
        sw_transfer_cost_note_acquire(&array->usage, sw_node_side((unsigned)array->home), SW_VIEW_READ);
    if (array->write_acquires > 0 || !sw_list_is_empty(&wrapping->in_transit) || sw_handle_is_home(array))
        return false;
    wrapping->ticket = ++latest_ticket;
    sw_list_append(&in_transit, &wrapping->in_transit);
    return true;
}

uint64_t sw_wrapped_hand_back(sw_queue *queue)
{
    sw_order_lock();
    sw_pending_lock();
    for (sw_array *array; (array = first_due(queue));) {
        if (!hand_back(array))
            continue;
        sw_pending_unlock();
        sw_busy_begin();
        starpu_data_acquire_cb(array->handle, STARPU_R, on_arrival, array);
        sw_pending_lock();
    }
    const uint64_t ticket = latest_ticket;
    sw_pending_unlock();
    sw_order_unlock();
    return ticket;
}

bool sw_wrapped_has_arrived(const void *ticket)
{
    return sw_list_is_empty(&in_transit) ||
           SW_CONTAINER(in_transit.next, sw_wrapping, in_transit)->ticket > *(const uint64_t *)ticket;
}

sw_status sw_wrapped_wait(const char *function, sw_queue *queue)
{
    if (!first_due(queue) && sw_list_is_empty(&in_transit))
        return SW_OK;
    sw_pending_unlock();
    const uint64_t ticket = sw_wrapped_hand_back(queue);
    sw_pending_lock();
    if (sw_wrapped_has_arrived(&ticket))
        return SW_OK;
    SW_TRY(sw_thread_may_wait(function));
    sw_pending_sleep(sw_wrapped_has_arrived, NULL, &ticket);
    return SW_OK;
}

/* Memory that returns at waits can have no views, and must hold what its former ones were given. */
static sw_status part_from_views(const char *function, sw_array *array)
{
    SW_TRY(sw_array_dissolve_kin(array));
    if (array->kin.calls)
        return SW_FAIL(SW_ERROR_STATE, "%s: the array has views, and so must stay resident", function);
    sw_order_lock();
    const bool has_taken_views = array->wrapping.has_taken_views;
    sw_order_unlock();
    if (!has_taken_views)
        return SW_OK;
    sw_await_array(array, SW_VIEW_READ);
    sw_pending_lock();
    const sw_status status = sw_array_wait_for_writers(function, array);
    sw_pending_unlock();
    return status;
}

sw_status sw_array_set_resident(sw_array *array, bool resident)
{
    SW_REQUIRE(array);
    SW_REQUIRE_OPEN(SW_CALL_USES);
    if (!resident && array->is_wrapped)
        SW_TRY(part_from_views(__func__, array));
    sw_order_lock();
    array->wrapping.has_taken_views &= resident;
    const bool returns = array->is_wrapped && array->wrapping.resident && !resident;
    if (returns)
        sw_batches_leave(array, SW_VIEW_WRITE);
    sw_pending_lock();
    if (returns)
        sw_pending_make_due(array, array->runner->housekeeping);
    array->wrapping.resident = resident;
    const bool is_used = array->users > 0;
    sw_pending_unlock();
    sw_order_unlock();
    if (returns && is_used)
        sw_await_drained(NULL);
    return SW_OK;
}
