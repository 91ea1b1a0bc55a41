/* A message's asynchronous acquire, as an operation: with a label, lengths and failures. */
#include "codelets/base/fp_environment.h"
#include "codelets/starpu/observer.h"
#include "lib/private/private.h"
#include "lib/runtime/async_acquire.h"
#include "lib/runtime/branches.h"

static void on_acquired(sw_acquire *acquire)
{
    sw_message_acquire *held = SW_CONTAINER(acquire, sw_message_acquire, acquire);
    const sw_array *array = sw_array_of(acquire->use.contents);
    const uint8_t access = acquire->use.access;
    const bool usable =
        array->is_adopted || sw_buffer_is_usable(sw_buffer_on_node(acquire->handle, acquire->node),
                                                 acquire->node, access & SW_READ, access & SW_WRITE);
    held->data = starpu_data_handle_to_pointer(acquire->handle, acquire->node);
    held->length = array->contents.length;
    if ((access & SW_READ) && array->contents.marked) {
        sw_pending_lock();
        held->cause = sw_failure_retain(array->failure->cause ? array->failure->cause : array->failure);
        sw_pending_unlock();
    } else if (!usable) {
        held->cause = sw_failure_create(SW_ERROR_MEMORY, NULL, "there was no memory for its %zu bytes",
                                        sw_array_bytes(array));
    }
    held->granted(held);
}

/* A queue that may use the CPU too might have the array on either side. */
static unsigned choose_node(sw_message_acquire *held, const sw_queue *queue, const sw_array *array)
{
    const sw_worker *worker = held->gpu >= 0 ? sw_worker_find(SW_SIDE_GPU, held->gpu) : NULL;
    if (worker && !queue->placement.allowed[SW_SIDE_CPU] && !array->in_place && !array->is_adopted &&
        !array->contents.managed.follows_work && sw_array_bytes(array) <= sw_batch_most_bytes())
        return worker->node;
    held->gpu = -1;
    return STARPU_MAIN_RAM;
}

void sw_private_acquire(sw_message_acquire *held, sw_queue *queue, const sw_steps *steps, uint32_t view)
{
    const sw_view *use = &sw_views(sw_step_of(steps->first))[view];
    const sw_step_names *names = sw_names_of(steps->first);
    sw_array *array = sw_steps_array(steps, use->slot);
    held->acquire = sw_acquire_of(array, use->flags & SW_READ_WRITE, choose_node(held, queue, array));
    held->label = names->label;
    held->noun = names->operands[view].noun;
    held->shaped = use->rank != 0;
    held->cause = NULL;
    if (use->flags & SW_READ)
        array->usage.returns_to[sw_node_side(held->acquire.node)] = true;
    sw_async_acquire(&held->acquire, held->aside ? array->runner->housekeeping : queue, true, on_acquired);
}

/* Another rank's failure is a cause of its own, so that its text does not grow as it is passed on. */
static sw_failure *explain(const sw_message_acquire *held, const sw_message_outcome *outcome)
{
    sw_failure *cause = held->cause;
    const bool reshapes =
        held->shaped && held->acquire.use.access == SW_WRITE && outcome->length != held->length;
    if (!cause && outcome->status == SW_OK && !reshapes)
        return NULL;
    const sw_phrase label = sw_label_phrase(&held->label);
    if (!cause && outcome->status == SW_OK)
        return sw_failure_create(SW_ERROR_LENGTH, NULL,
                                 "%s: %s would take length %zu, but has a shape of %zu items", label.text,
                                 held->noun, (size_t)outcome->length, (size_t)held->length);
    if (cause)
        return sw_failure_create(cause->status, cause, "%s: skipped, because %s holds a failed result: %s",
                                 label.text, held->noun, cause->text);
    if (outcome->status == SW_ERROR_PEER)
        cause = sw_failure_create(SW_ERROR_PEER, NULL, "%s", outcome->text);
    sw_failure *failure = sw_failure_create(outcome->status, cause, "%s: %s", label.text, outcome->text);
    sw_failure_release(cause);
    return failure;
}

static void publish(sw_array *array, const sw_message_acquire *held, const sw_message_outcome *outcome,
                    sw_failure *failure)
{
    const bool overwrites = held->acquire.use.access == SW_WRITE;
    array->contents.facts = 0;
    if (overwrites && !failure)
        array->contents.length = array->contents.extent = outcome->length;
    if (!failure && !array->contents.marked)
        return;
    sw_pending_lock();
    array->contents.marked = failure != NULL;
    if (overwrites)
        array->needed_capacity = outcome->status == SW_ERROR_CAPACITY ? outcome->length : 0;
    array->intact = overwrites ? 0 : sw_min(held->length, array->failure ? array->intact : UINT64_MAX);
    sw_failure_release(array->failure);
    array->failure = sw_failure_retain(failure);
    sw_pending_unlock();
}

void sw_private_release(sw_message_acquire *held, const sw_message_outcome *outcome)
{
    SW_DEFAULT_FP_ENVIRONMENT();
    sw_array *array = sw_array_of(held->acquire.use.contents);
    const bool receives = held->acquire.use.access & SW_WRITE;
    sw_failure *failure = explain(held, outcome);
    if (receives)
        publish(array, held, outcome, failure);
    const sw_observer *observer = sw_current_observer;
    if (observer && !failure)
        observer->message_ended(&array->contents, !receives, outcome->length * array->contents.item_size,
                                outcome->started, outcome->message);
    sw_failure_release(held->cause);
    sw_async_release(&held->acquire, held->aside ? NULL : failure);
    sw_failure_release(failure);
}
