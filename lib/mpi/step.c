#include "lib/mpi/step.h"

#include "lib/mpi/batched.h"
#include "lib/mpi/progress.h"

/* A step's values. A route for each view follows. */
typedef struct step_terms {
    sw_terms terms;
    sw_mpi_comm *comm; /* which a recorded step may outlive */
    uint64_t comm_id;
    uint32_t send_count; /* its first views */
    bool has_sent;       /* in a batch, and then had to wait for its receives */
    double sent_at;      /* by starpu_timing_now() */
} step_terms;

static const char after_leaving[] = "this rank has aborted or destroyed the communicator, or finalized MPI";
static sw_link open_comms = {&open_comms, &open_comms}; /* order lock */

void sw_steps_admit(sw_mpi_comm *comm)
{
    static uint64_t latest_id;
    comm->id = ++latest_id;
    sw_list_append(&open_comms, &comm->in_open);
}

void sw_steps_refuse(sw_mpi_comm *comm)
{
    comm->has_left = true;
    sw_list_remove(&comm->in_open);
}

sw_mpi_comm *sw_steps_any_admitted(void)
{
    return sw_list_is_empty(&open_comms) ? NULL : SW_CONTAINER(open_comms.next, sw_mpi_comm, in_open);
}

sw_status sw_call_check_open(const sw_submission *call, const sw_mpi_comm *comm)
{
    SW_REQUIRE_OPEN_IN(call->label.function, SW_CALL_USES);
    sw_order_lock();
    const bool has_left = comm->has_left;
    sw_order_unlock();
    return has_left ? SW_REFUSE(call, SW_ERROR_STATE, "%s", after_leaving) : SW_OK;
}

static sw_route *routes_of(const sw_step *step)
{
    return (sw_route *)((step_terms *)sw_values(step) + 1);
}

static sw_message message_on(sw_mpi_comm *comm, const sw_terms *terms, sw_route route, bool is_send)
{
    return (sw_message){.comm = comm,
                        .key = {(int32_t)route.rank, terms->channel, route.turn},
                        .signature = {.purpose = terms->purpose},
                        .noun = terms->noun,
                        .sends = is_send,
                        .unit = terms->unit};
}

static sw_message message_of(const sw_step *step, uint32_t number)
{
    const step_terms *own = sw_values(step);
    const sw_view *view = &sw_views(step)[number];
    sw_message message =
        message_on(own->comm, &own->terms, routes_of(step)[number], number < own->send_count);
    message.has_gone = message.sends && own->has_sent;
    message.started = own->sent_at;
    message.signature.scalar = view->scalar;
    message.signature.width = view->item_size / view->scalar_size;
    message.has_fixed_length = view->rule == SW_RULE_FIXED || (view->flags & SW_VIEW_READ);
    message.data = view->data;
    message.length = sw_rule_length(view, 0, 0);
    message.capacity = view->capacity;
    return message;
}

/* ---- Turns ---- */

static sw_channel *find_channel(sw_peer *peer, uint32_t number)
{
    const size_t at = sw_channel_position(peer->channels, peer->channel_count, number);
    if (at < peer->channel_count && peer->channels[at].number == number)
        return &peer->channels[at];
    peer->channels = sw_mpi_allocate(peer->channels, (peer->channel_count + 1) * sizeof *peer->channels);
    memmove(peer->channels + at + 1, peer->channels + at,
            (peer->channel_count++ - at) * sizeof *peer->channels);
    peer->channels[at] = (sw_channel){.number = number};
    return &peer->channels[at];
}

/* Order lock. `number` is the message's place in its step. */
static uint64_t take_turn(sw_mpi_comm *comm, const sw_terms *terms, int64_t rank, size_t number,
                          size_t send_count)
{
    const bool is_send = number < send_count;
    comm->submitted++;
    if (terms->exchange && !is_send)
        return terms->exchange->routes[number - send_count].turn;
    sw_channel *channel = find_channel(&comm->peers[rank], terms->channel);
    if (terms->exchange)
        terms->exchange->routes[number].turn = channel->receives++;
    return is_send ? channel->sends++ : channel->receives++;
}

static bool take_turns(sw_step *step)
{
    const step_terms *own = sw_values(step);
    sw_route *routes = routes_of(step);
    for (uint32_t v = 0; v < step->view_count; v++)
        routes[v].turn = take_turn(own->comm, &own->terms, routes[v].rank, v, own->send_count);
    return own->terms.is_brief;
}

bool sw_steps_take_turns(sw_message *messages, size_t count)
{
    sw_order_lock();
    const bool is_open = !messages->comm->has_left;
    for (sw_message *next = messages; next < messages + count && is_open; next++)
        next->key.turn =
            take_turn(next->comm, &(sw_terms){.channel = next->key.channel}, next->key.rank, 0, next->sends);
    sw_order_unlock();
    return is_open;
}

static const char *refusal(const sw_step *step, uint64_t recording_id)
{
    const step_terms *own = sw_values(step);
    const sw_exchange_turns *exchange = own->terms.exchange;
    SW_FOR_EACH (const sw_mpi_comm, comm, &open_comms, in_open)
        if (comm->id == own->comm_id)
            return exchange && exchange->under_way && exchange->recording_id == recording_id
                       ? "the plan has an exchange under way; end it first"
                       : NULL;
    return after_leaving;
}

/* ---- In a batch ---- */

static sw_attempt attempt(const sw_step *step)
{
    step_terms *own = (step_terms *)sw_values(step);
    if (!own->has_sent && own->send_count > 0 && own->send_count < step->view_count)
        own->sent_at = starpu_timing_now();
    // A batch has at most SW_BATCH_MOST_ARRAYS.
    sw_message messages[step->view_count];
    for (uint32_t v = 0; v < step->view_count; v++)
        messages[v] = message_of(step, v);
    const sw_attempt result = sw_batched_attempt(messages, own->send_count, step->view_count);
    own->has_sent = result != SW_ATTEMPT_PASSED && messages->has_gone;
    return result;
}

static uint64_t identify(const sw_step *step, uint32_t view)
{
    const sw_message message = message_of(step, view);
    return sw_message_number(&message);
}

static void do_nothing(const sw_step *step, sw_team *team)
{
    (void)step, (void)team;
}

static double work(const sw_step *step, sw_side side)
{
    (void)step, (void)side;
    return 0;
}

/* ---- Submitting ---- */

static void submit_apart(sw_queue *queue, const sw_steps *steps)
{
    const sw_step *step = sw_step_of(steps->first);
    for (uint32_t v = 0; v < step->view_count; v++) {
        const sw_message message = message_of(step, v);
        sw_progress_submit(&message, queue, steps, v, ((const step_terms *)sw_values(step))->terms.aside);
    }
}

static sw_message_codelet codelet = {
    .codelet = {.name = "message", .cpu = do_nothing, .work = work, .pass = sw_recall_pass},
    .attempt = attempt,
    .identify = identify,
    .refusal = refusal,
    .take_turns = take_turns,
    .submit_apart = submit_apart};

static sw_status submit_step(const sw_submission *call, sw_mpi_comm *comm, const sw_messages *messages)
{
    sw_op op;
    sw_call_begin_op(call, &op, &codelet.codelet);
    op.on_host = true;
    for (size_t m = 0; m < messages->count; m++) {
        const bool is_fixed = messages->lengths && m >= messages->send_count;
        sw_op_array(&op, messages->terms.noun, messages->arrays[m],
                    m < messages->send_count ? SW_READ : messages->access,
                    is_fixed ? SW_RULE_FIXED : SW_RULE_ANY, is_fixed ? messages->lengths[m] : 0);
    }
    const step_terms own = {messages->terms, comm, comm->id, (uint32_t)messages->send_count, false, 0};
    sw_op_copied_value(&op, &own, NULL, sizeof own, _Alignof(step_terms));
    sw_op_copied_value(&op, messages->routes, NULL, messages->count * sizeof(sw_route), _Alignof(sw_route));
    return sw_op_submit(&op);
}

static void submit_refused(sw_mpi_comm *comm, const sw_messages *messages, sw_status status)
{
    sw_order_lock();
    for (size_t m = 0; m < messages->count && !comm->has_left; m++) {
        const int64_t rank = messages->routes[m].rank;
        const sw_route route = {rank, take_turn(comm, &messages->terms, rank, m, messages->send_count)};
        sw_message message = message_on(comm, &messages->terms, route, m < messages->send_count);
        sw_message_fail(&message, status, "%s", sw_last_error());
        sw_progress_submit_failed(&message);
    }
    sw_order_unlock();
}

void sw_messages_submit(const sw_submission *call, sw_mpi_comm *comm, const sw_messages *messages,
                        sw_status *status)
{
    if (sw_is_closed()) {
        *status = sw_closed_status(call->label.function, SW_CALL_USES);
        return;
    }
    if (*status == SW_OK && messages->count > 0)
        *status = submit_step(call, comm, messages);
    if (*status != SW_OK && !(call->queue && call->queue->recording))
        submit_refused(comm, messages, *status);
}

sw_status sw_call_end(const sw_submission *call, sw_status status)
{
    if (status != SW_OK || !call->waits)
        return status;
    // These two say that the wait was refused, and the message is on its way all the same.
    const sw_status waited = sw_queue_wait(call->queue);
    return waited == SW_ERROR_DEADLOCK || waited == SW_ERROR_STATE ? SW_OK : waited;
}
