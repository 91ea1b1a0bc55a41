/* An asynchronous acquire on the host, as an operation: with a label, lengths and failures. */
#include "codelets/base/fp_environment.h"
#include "codelets/starpu/observer.h"
#include "lib/private/private.h"
#include "lib/runtime/async_acquire.h"
#include "lib/runtime/submit.h"
#include "lib/runtime/wait.h"

typedef struct sw_host_record {
    sw_acquire acquire; /* first, since its release frees the block */
    sw_host_acquire *owner;
    sw_label label;
    sw_failure *cause; /* of the mark that it met */
    bool shaped;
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

static void on_acquired(sw_acquire *acquire)
{
    record *held = SW_CONTAINER(acquire, record, acquire);
    sw_host_acquire *host = held->owner;
    const sw_array *array = sw_array_of(acquire->use.contents);
    const bool usable = array->is_adopted ||
                        sw_buffer_is_usable(sw_buffer_on_node(acquire->handle, STARPU_MAIN_RAM),
                                            STARPU_MAIN_RAM, host->access & SW_READ, host->access & SW_WRITE);
    host->data = starpu_data_handle_to_pointer(acquire->handle, STARPU_MAIN_RAM);
    host->length = array->contents.length;
    if ((host->access & SW_READ) && array->contents.marked) {
        sw_pending_lock();
        held->cause = sw_failure_retain(array->failure->cause ? array->failure->cause : array->failure);
        sw_pending_unlock();
    } else if (!usable) {
        held->cause = sw_failure_create(SW_ERROR_MEMORY, NULL, "there was no host memory for its %zu bytes",
                                        sw_array_bytes(array));
        host->capacity = 0; // so that nothing is received into it
    }
    if (held->cause) {
        host->mark = held->cause->status;
        host->first_cause = held->cause->text;
    }
    host->granted(host);
}

/* Order lock. */
static sw_status submit(const sw_submission *call, sw_host_acquire *host, sw_array *array)
{
    SW_TRY(sw_kin_prepare(call->queue, array, host->access));
    if (!array->written && host->access == SW_READ && array->planned_length > 0)
        return SW_REFUSE(call, SW_ERROR_UNWRITTEN, "%s has never been written", host->noun);
    if (sw_array_bytes(array) > sw_node_memory(STARPU_MAIN_RAM) &&
        !(array->is_wrapped && array->home == STARPU_MAIN_RAM))
        return SW_REFUSE(call, SW_ERROR_MEMORY, "%s is larger than the host's memory", host->noun);
    if (!array->written && (host->access & SW_READ))
        SW_TRY(sw_submit_zeros(call->queue, array));
    *host->record = (record){.acquire = sw_acquire_of(array, host->access, STARPU_MAIN_RAM),
                             .owner = host,
                             .label = call->label,
                             .shaped = array->rank != 0};
    host->capacity = array->capacity;
    sw_kin_note_use(array, host->access);
    if (host->access & SW_WRITE) {
        array->written = true;
        array->length_is_planned &= host->access == SW_READ_WRITE;
        array->planned_facts = 0;
    }
    if (host->access & SW_READ)
        array->usage.returns_to[SW_SIDE_CPU] = true;
    sw_async_acquire(&host->record->acquire, host->aside ? array->runner->housekeeping : call->queue, true,
                     on_acquired);
    return SW_OK;
}

sw_status sw_private_acquire(const sw_submission *call, sw_host_acquire *host, sw_array *array)
{
    if (array->runner != call->queue->runner)
        return SW_REFUSE(call, SW_ERROR_ARGUMENT, "%s belongs to another runner than the queue", host->noun);
    host->record = malloc(sizeof *host->record);
    if (!host->record)
        return SW_REFUSE(call, SW_ERROR_MEMORY, "out of memory");
    sw_pending_throttle();
    sw_order_lock();
    const sw_status status = submit(call, host, array);
    sw_order_unlock();
    if (status != SW_OK) {
        free(host->record);
        host->record = NULL;
    }
    return status;
}

/* Another rank's failure is a cause of its own, so that its text does not grow as it is passed on. */
static sw_failure *explain(const sw_host_acquire *host, const sw_host_outcome *outcome)
{
    sw_failure *cause = host->record->cause;
    const bool reshapes = host->record->shaped && host->access == SW_WRITE && outcome->length != host->length;
    if (!cause && outcome->status == SW_OK && !reshapes)
        return NULL;
    const sw_phrase label = sw_label_phrase(&host->record->label);
    if (!cause && outcome->status == SW_OK)
        return sw_failure_create(SW_ERROR_LENGTH, NULL,
                                 "%s: %s would take length %zu, but has a shape of %zu items", label.text,
                                 host->noun, (size_t)outcome->length, (size_t)host->length);
    if (cause)
        return sw_failure_create(cause->status, cause, "%s: skipped, because %s holds a failed result: %s",
                                 label.text, host->noun, cause->text);
    if (outcome->status == SW_ERROR_PEER)
        cause = sw_failure_create(SW_ERROR_PEER, NULL, "%s", outcome->text);
    sw_failure *failure = sw_failure_create(outcome->status, cause, "%s: %s", label.text, outcome->text);
    sw_failure_release(cause);
    return failure;
}

static void publish(sw_array *array, const sw_host_acquire *host, const sw_host_outcome *outcome,
                    sw_failure *failure)
{
    const bool overwrites = host->access == SW_WRITE;
    array->contents.facts = 0;
    if (overwrites && !failure)
        array->contents.length = array->contents.extent = outcome->length;
    if (!failure && !array->contents.marked)
        return;
    sw_pending_lock();
    array->contents.marked = failure != NULL;
    if (overwrites)
        array->needed_capacity = outcome->status == SW_ERROR_CAPACITY ? outcome->length : 0;
    array->intact = overwrites ? 0 : sw_min(host->length, array->failure ? array->intact : UINT64_MAX);
    sw_failure_release(array->failure);
    array->failure = sw_failure_retain(failure);
    sw_pending_unlock();
}

void sw_private_release(sw_host_acquire *host, const sw_host_outcome *outcome)
{
    SW_DEFAULT_FP_ENVIRONMENT();
    record *held = host->record;
    sw_array *array = sw_array_of(held->acquire.use.contents);
    sw_failure *failure = explain(host, outcome);
    if (host->access & SW_WRITE)
        publish(array, host, outcome, failure);
    const sw_observer *observer = sw_current_observer;
    if (observer && !failure)
        observer->message_ended(&array->contents, host->access == SW_READ,
                                outcome->length * array->contents.item_size, outcome->started);
    sw_failure_release(held->cause);
    sw_async_release(&held->acquire, host->aside ? NULL : failure);
    sw_failure_release(failure);
}
