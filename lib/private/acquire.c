/* StarPU knows a loan as an acquire, and waits know it as a task. */
#include "codelets/base/fp_environment.h"
#include "codelets/starpu/observer.h"
#include "lib/private/private.h"
#include "lib/runtime/handle.h"
#include "lib/runtime/idle.h"
#include "lib/runtime/submit.h"

typedef struct sw_loan_record {
    sw_request request;
    sw_job_array use;
    sw_label label;
    starpu_data_handle_t handle;
    atomic_int obstacles; /* the acquire, and perhaps the events that its queue waits for */
    sw_failure *cause;    /* of the mark that it met */
} record;

void sw_private_set_call_error(const sw_submission *call, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    sw_set_error_from_list(format, arguments);
    va_end(arguments);
    sw_set_error("%s: %s", sw_label_phrase(&call->label).text, sw_last_error());
}

sw_status sw_private_begin(sw_submission *call, const char *function, sw_queue *queue,
                           const sw_runner *runner)
{
    sw_op op;
    sw_op_begin(&op, queue, function, NULL);
    *call = (sw_submission){.queue = queue, .label = op.label, .synchronous = queue && queue->synchronous};
    if (!queue || op.status != SW_OK)
        return op.status;
    if (runner && queue->runner != runner)
        return SW_REFUSE(call, SW_ERROR_ARGUMENT,
                         "the queue belongs to another runner than the communicator");
    if (queue->recording)
        return SW_REFUSE(call, SW_ERROR_STATE,
                         "the queue is recording, and a graph cannot hold messages; record the work "
                         "before and after them as two graphs");
    return SW_OK;
}

static void pass_obstacle(void *argument)
{
    sw_loan *loan = argument;
    record *held = loan->record;
    if (--held->obstacles > 0)
        return;
    const sw_array *array = sw_array_of(held->use.contents);
    const bool usable = array->is_adopted ||
                        sw_buffer_is_usable(sw_buffer_on_node(held->handle, STARPU_MAIN_RAM), STARPU_MAIN_RAM,
                                            loan->access & SW_READ, loan->access & SW_WRITE);
    loan->data = starpu_data_handle_to_pointer(held->handle, STARPU_MAIN_RAM);
    loan->length = array->contents.length;
    if ((loan->access & SW_READ) && array->contents.marked) {
        sw_pending_lock();
        held->cause = sw_failure_retain(array->failure->cause ? array->failure->cause : array->failure);
        sw_pending_unlock();
    } else if (!usable) {
        held->cause = sw_failure_create(SW_ERROR_MEMORY, NULL, "there was no host memory for its %zu bytes",
                                        sw_array_bytes(array));
        loan->capacity = 0; // so that nothing is received into it
    }
    if (held->cause) {
        loan->mark = held->cause->status;
        loan->first_cause = held->cause->text;
    }
    loan->granted(loan);
}

/* Pending lock. An empty task that runs once the queue's events are complete, or NULL if they are. */
static struct starpu_task *follow_events(const sw_queue *queue, sw_loan *loan)
{
    struct starpu_task *sync_task = sw_pending_barrier_task(queue);
    if (!sync_task)
        return NULL;
    struct starpu_task *follower = starpu_task_create();
    follower->callback_func = pass_obstacle;
    follower->callback_arg = loan;
    loan->record->obstacles++;
    starpu_task_declare_deps_array(follower, 1, &sync_task);
    return follower;
}

/* Order lock. */
static sw_status prepare(const sw_submission *call, const sw_loan *loan, sw_array *array)
{
    if (!array->written && loan->access == SW_READ && array->planned_length > 0)
        return SW_REFUSE(call, SW_ERROR_UNWRITTEN, "%s has never been written", loan->noun);
    if (array->capacity * array->contents.item_size > sw_node_memory(STARPU_MAIN_RAM) &&
        !(array->is_wrapped && array->home == STARPU_MAIN_RAM))
        return SW_REFUSE(call, SW_ERROR_MEMORY, "%s is larger than the host's memory", loan->noun);
    return !array->written && (loan->access & SW_READ) ? sw_submit_zeros(call->queue, array) : SW_OK;
}

/* Order lock. */
static void submit(const sw_submission *call, sw_loan *loan, sw_array *array)
{
    record *held = loan->record;
    sw_queue *queue = loan->aside ? array->runner->housekeeping : call->queue;
    *held =
        (record){.request = {.kind = SW_REQUEST_TASK, .queue = queue, .arrays = &held->use, .array_count = 1},
                 .use = {&array->contents, loan->access},
                 .label = call->label,
                 .handle = sw_handle_use(array),
                 .obstacles = 1};
    loan->capacity = array->capacity;
    if (loan->access & SW_WRITE) {
        array->written = true;
        array->length_is_planned &= loan->access == SW_READ_WRITE;
        array->planned_facts = 0;
    }
    if (loan->access & SW_READ)
        array->usage.returns_to[SW_SIDE_CPU] = true;
    sw_busy_begin();
    sw_array_retain(array);
    sw_pending_lock();
    sw_pending_add(&held->request);
    struct starpu_task *follower = follow_events(queue, loan);
    sw_pending_unlock();
    const int refused = follower ? starpu_task_submit(follower) : 0;
    STARPU_ASSERT(!refused); // a task without a codelet needs no worker
    starpu_data_acquire_on_node_cb(array->handle, STARPU_MAIN_RAM, sw_starpu_mode(loan->access),
                                   pass_obstacle, loan);
}

sw_status sw_private_lend(const sw_submission *call, sw_loan *loan, sw_array *array)
{
    if (array->runner != call->queue->runner)
        return SW_REFUSE(call, SW_ERROR_ARGUMENT, "%s belongs to another runner than the queue", loan->noun);
    loan->record = malloc(sizeof *loan->record);
    if (!loan->record)
        return SW_REFUSE(call, SW_ERROR_MEMORY, "out of memory");
    sw_pending_throttle();
    sw_order_lock();
    const sw_status status = prepare(call, loan, array);
    if (status == SW_OK)
        submit(call, loan, array);
    sw_order_unlock();
    if (status != SW_OK) {
        free(loan->record);
        loan->record = NULL;
    }
    return status;
}

/* Another rank's failure is a cause of its own, so that its text does not grow as it is passed on. */
static sw_failure *explain(const sw_loan *loan, const sw_loan_outcome *outcome)
{
    sw_failure *cause = loan->record->cause;
    if (!cause && outcome->status == SW_OK)
        return NULL;
    const sw_phrase label = sw_label_phrase(&loan->record->label);
    if (cause)
        return sw_failure_create(cause->status, cause, "%s: skipped, because %s holds a failed result: %s",
                                 label.text, loan->noun, cause->text);
    if (outcome->status == SW_ERROR_PEER)
        cause = sw_failure_create(SW_ERROR_PEER, NULL, "%s", outcome->text);
    sw_failure *failure = sw_failure_create(outcome->status, cause, "%s: %s", label.text, outcome->text);
    sw_failure_release(cause);
    return failure;
}

static void publish(sw_array *array, const sw_loan *loan, const sw_loan_outcome *outcome, sw_failure *failure)
{
    const bool overwrites = loan->access == SW_WRITE;
    array->contents.facts = 0;
    if (overwrites && !failure)
        array->contents.length = array->contents.extent = outcome->length;
    if (!failure && !array->contents.marked)
        return;
    sw_pending_lock();
    array->contents.marked = failure != NULL;
    if (overwrites)
        array->needed_capacity = outcome->status == SW_ERROR_CAPACITY ? outcome->length : 0;
    array->intact = overwrites ? 0 : sw_min(loan->length, array->failure ? array->intact : UINT64_MAX);
    sw_failure_release(array->failure);
    array->failure = sw_failure_retain(failure);
    sw_pending_unlock();
}

void sw_private_return(sw_loan *loan, const sw_loan_outcome *outcome)
{
    SW_DEFAULT_FP_ENVIRONMENT();
    record *held = loan->record;
    sw_array *array = sw_array_of(held->use.contents);
    sw_failure *failure = explain(loan, outcome);
    if (loan->access & SW_WRITE)
        publish(array, loan, outcome, failure);
    const sw_observer *observer = sw_current_observer;
    if (observer && !failure)
        observer->message_ended(&array->contents, loan->access == SW_READ,
                                outcome->length * array->contents.item_size, outcome->started);
    sw_pending_lock();
    sw_pending_finish(&held->request);
    sw_pending_unlock();
    starpu_data_release_on_node(held->handle, STARPU_MAIN_RAM);

    sw_pending_lock();
    if (failure && !loan->aside)
        sw_failures_add(&held->request.queue->failures, failure,
                        (sw_position){.sequence = held->request.sequence, .reports = held->request.reports});
    sw_pending_remove(&held->request);
    sw_pending_unlock();
    sw_failure_release(failure);
    sw_failure_release(held->cause);
    sw_array_unreference(array);
    free(held);
    sw_busy_end();
}
