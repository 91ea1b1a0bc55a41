/* A halo exchange is a pack for each neighbour, one or two steps that send and receive, and an unpack for
 * each. */
#include "lib/mpi/halo.h"

#include "lib/mpi/step.h"

#include <starweave/move.h>
#include <starweave/pack.h>

enum {
    /* Bytes that a whole exchange may move in a batch. More take long enough to be worth overlapping. */
    MOST_IN_BATCH = 8 << 20
};

/* A direction is named by the list that it reads, and writes the other. */
typedef enum side {
    OWNED,
    GHOSTS,
    SIDES
} side;

/* One side of every neighbour. */
typedef struct lists {
    sw_array **indexes;
    size_t *lengths;
    sw_array **packed; /* NULL until they are needed */
} lists;

struct sw_mpi_halo {
    sw_mpi_comm *comm;
    sw_link in_comm;
    size_t count;
    sw_range shape; /* of its fields, unless the rank is 0 */
    lists sides[SIDES];
    size_t longest;                /* of all those lists */
    size_t total;                  /* of their lengths */
    size_t room;                   /* the packed arrays take fewer bytes per index than this */
    SW_VECTOR(sw_array *) retired; /* packed arrays that were too small, and that a graph may still use */
    /* These have an entry for each send, and then for each receive. */
    sw_exchange_turns turns;
    sw_array **moved;
    uint64_t *bytes;

    /* Of the exchange that has begun. */
    bool has_submitted_receives;
    side reads;
    sw_terms terms;
};

static const char *const side_names[SIDES] = {"owned", "ghosts"};

static side other(side one)
{
    return one == OWNED ? GHOSTS : OWNED;
}

/* ---- Plans ---- */

static sw_status copy_list(sw_queue *queue, sw_runner *runner, sw_array *given, sw_array **kept,
                           size_t *length)
{
    if (!given)
        return sw_array_create(runner, SW_I32, 1, 0, kept);
    sw_array_info info;
    SW_TRY(sw_array_get_info(given, &info));
    if (info.width != 1 || info.scalar >= SW_F32 || info.item_size < sizeof(int32_t))
        return SW_FAIL(SW_ERROR_TYPE, "it holds %s items of width %zu, not 32- or 64-bit indexes",
                       sw_scalar_name(info.scalar), info.width);
    SW_TRY(sw_array_length(given, length));
    SW_TRY(sw_array_create(runner, info.scalar, 1, *length, kept));
    SW_TRY(sw_array_set_index_base(*kept, info.index_base));
    SW_TRY(sw_copy(queue, *kept, given));
    return sw_queue_wait(queue);
}

static sw_status copy_neighbour(const char *function, sw_queue *queue, sw_mpi_halo *halo, size_t n,
                                const sw_mpi_neighbour *given)
{
    if (given->rank == MPI_PROC_NULL)
        return SW_OK;
    if (given->rank < 0 || given->rank >= halo->comm->size)
        return SW_FAIL(SW_ERROR_ARGUMENT, "%s: neighbours[%zu] is rank %d, but the communicator has %d",
                       function, n, given->rank, halo->comm->size);
    const size_t at = halo->count++;
    halo->turns.routes[at].rank = given->rank;
    for (side s = 0; s < SIDES; s++) {
        const lists *own = &halo->sides[s];
        const sw_status status =
            copy_list(queue, halo->comm->runner, s == OWNED ? given->owned : given->ghosts, &own->indexes[at],
                      &own->lengths[at]);
        halo->longest = sw_max(halo->longest, own->lengths[at]);
        halo->total += own->lengths[at];
        if (status != SW_OK)
            return SW_FAIL(status, "%s: neighbours[%zu].%s: %s", function, n, side_names[s], sw_last_error());
    }
    return SW_OK;
}

static bool allocate_lists(sw_mpi_halo *halo, size_t count)
{
    halo->turns.routes = calloc(SIDES * count + 1, sizeof(sw_route));
    halo->moved = (sw_array **)calloc(SIDES * count + 1, sizeof(sw_array *));
    halo->bytes = calloc(SIDES * count + 1, sizeof(uint64_t));
    bool allocated = halo->turns.routes && halo->moved && halo->bytes;
    for (lists *own = halo->sides; own < halo->sides + SIDES; own++) {
        *own = (lists){(sw_array **)calloc(count + 1, sizeof(sw_array *)), calloc(count + 1, sizeof(size_t)),
                       (sw_array **)calloc(count + 1, sizeof(sw_array *))};
        allocated = allocated && own->indexes && own->lengths && own->packed;
    }
    return allocated;
}

sw_status sw_mpi_halo_create(sw_mpi_comm *comm, const sw_mpi_neighbour *neighbours, size_t count,
                             sw_mpi_halo **halo)
{
    SW_REQUIRE(halo);
    *halo = NULL;
    SW_REQUIRE(comm);
    if (count > 0)
        SW_REQUIRE(neighbours);
    SW_TRY(sw_runner_may_wait(__func__, comm->runner));
    sw_mpi_halo *created = count <= INT32_MAX ? calloc(1, sizeof *created) : NULL;
    if (created) {
        created->comm = comm;
        sw_order_lock();
        sw_list_append(&comm->halos, &created->in_comm);
        sw_order_unlock();
    }
    sw_queue *queue = NULL;
    sw_status status =
        created && allocate_lists(created, count)
            ? sw_queue_create(comm->runner, &(sw_queue_options){.name = "halo plan"}, &queue)
            : SW_FAIL(SW_ERROR_MEMORY, "%s: there is no memory for %zu neighbours", __func__, count);
    for (size_t n = 0; n < count && status == SW_OK; n++)
        status = copy_neighbour(__func__, queue, created, n, &neighbours[n]);
    sw_queue_destroy(queue);
    if (status == SW_OK)
        *halo = created;
    else
        sw_mpi_halo_destroy(created);
    return status;
}

void sw_halo_require_shape(sw_mpi_halo *halo, sw_range shape)
{
    halo->shape = shape;
}

sw_status sw_mpi_halo_destroy(sw_mpi_halo *halo)
{
    if (!halo)
        return SW_OK;
    SW_REQUIRE_OPEN(SW_CALL_ENDS);
    sw_order_lock();
    sw_list_remove(&halo->in_comm);
    sw_order_unlock();
    for (const lists *own = halo->sides; own < halo->sides + SIDES; own++) {
        for (size_t n = 0; n < halo->count; n++) {
            sw_array_destroy(own->indexes[n]);
            sw_array_destroy(own->packed[n]);
        }
        free((void *)own->indexes);
        free(own->lengths);
        free((void *)own->packed);
    }
    for (size_t a = 0; a < halo->retired.count; a++)
        sw_array_destroy(halo->retired.items[a]);
    free((void *)halo->retired.items);
    free(halo->turns.routes);
    free((void *)halo->moved);
    free(halo->bytes);
    free(halo);
    return SW_OK;
}

void sw_halos_destroy(sw_mpi_comm *comm)
{
    for (sw_link *link = comm->halos.next; link != &comm->halos;) {
        sw_mpi_halo *halo = SW_CONTAINER(link, sw_mpi_halo, in_comm);
        link = link->next;
        sw_mpi_halo_destroy(halo);
    }
}

/* ---- Exchanges ---- */

typedef struct exchange {
    sw_submission call;
    sw_status status;
    sw_mpi_halo *halo;
    sw_array *const *fields;
    size_t count;
    side reads;
    size_t unit; /* bytes in one item of every field */
    uint64_t digest;
} exchange;

static uint64_t digested(uint64_t digest, uint64_t value)
{
    const uint64_t fnv_prime = 0x100000001b3;
    return (digest ^ value) * fnv_prime;
}

static bool has_shape(const sw_array *field, const sw_range *shape)
{
    bool has = field->rank == shape->rank;
    for (int axis = 0; axis < shape->rank && has; axis++)
        has = field->shape.first[axis] == shape->begin[axis] &&
              field->shape.extent[axis] == shape->end[axis] - shape->begin[axis];
    return has;
}

static sw_status describe_fields(exchange *now)
{
    if (!now->fields && now->count > 0)
        return SW_REFUSE(&now->call, SW_ERROR_ARGUMENT, "the list of fields is NULL");
    now->digest = digested(now->count, now->reads);
    for (size_t f = 0; f < now->count; f++) {
        const sw_array *field = now->fields[f];
        if (!field)
            return SW_REFUSE(&now->call, SW_ERROR_ARGUMENT, "field %zu is NULL", f);
        if (now->halo->shape.rank && !has_shape(field, &now->halo->shape))
            return SW_REFUSE(&now->call, SW_ERROR_LENGTH, "field %zu does not have the plan's shape", f);
        now->unit += field->contents.item_size;
        now->digest = digested(digested(now->digest, field->scalar), field->width);
    }
    return SW_OK;
}

static uint64_t recording_id_of(const sw_queue *queue)
{
    return queue && queue->recording ? queue->recording_id : 0;
}

/* Its result is a refusal that leaves the exchange no turn to take. Any other goes to `now->status`. */
static sw_status open_exchange(exchange *now, const char *function, sw_queue *queue, bool begins)
{
    const sw_mpi_halo *halo = now->halo;
    now->status = sw_private_begin(&now->call, function, queue, halo ? halo->comm->runner : NULL);
    if (!halo)
        return SW_REFUSE(&now->call, SW_ERROR_ARGUMENT, "halo is NULL");
    const sw_exchange_turns *turns = &halo->turns;
    const bool is_beside_it = turns->recording_id == recording_id_of(queue);
    if (begins && turns->under_way && (turns->recording_id == 0 || is_beside_it))
        return SW_REFUSE(&now->call, SW_ERROR_STATE, "the plan has an exchange under way; end it first");
    if (!begins && (!turns->under_way || halo->reads != now->reads))
        return SW_REFUSE(&now->call, SW_ERROR_STATE, "no exchange in this direction has begun");
    if (!begins && !is_beside_it)
        return SW_REFUSE(&now->call, SW_ERROR_STATE,
                         "a graph must hold both halves of an exchange, or neither");
    if (now->status == SW_OK)
        now->status = describe_fields(now);
    return SW_OK;
}

static sw_status make_room(const exchange *now)
{
    sw_mpi_halo *halo = now->halo;
    if (now->unit < halo->room)
        return SW_OK;
    if (!SW_VECTOR_RESERVE(halo->retired, SIDES * halo->count))
        return SW_REFUSE(&now->call, SW_ERROR_MEMORY, "out of memory");
    for (const lists *own = halo->sides; own < halo->sides + SIDES; own++) {
        for (size_t n = 0; n < halo->count; n++) {
            size_t bytes = 0;
            sw_array *larger = NULL;
            SW_TRY(sw_pack_size(now->fields, now->count, own->lengths[n], &bytes));
            SW_TRY(sw_array_create(halo->comm->runner, SW_U8, 1, bytes, &larger));
            halo->retired.items[halo->retired.count++] = own->packed[n];
            own->packed[n] = larger;
        }
    }
    halo->room = now->unit + 1;
    return SW_OK;
}

typedef enum halves {
    FIRST = 1,
    SECOND = 2,
    BOTH = FIRST | SECOND
} halves;

/* The first half sends, and the second receives. */
static void submit_messages(exchange *now, halves wanted)
{
    sw_mpi_halo *halo = now->halo;
    sw_messages messages = {.terms = halo->terms,
                            .send_count = wanted & FIRST ? halo->count : 0,
                            .routes = halo->turns.routes,
                            .arrays = halo->moved,
                            .access = SW_WRITE,
                            .lengths = halo->bytes};
    for (halves half = FIRST; half <= SECOND; half++) {
        const lists *moved = &halo->sides[half == FIRST ? now->reads : other(now->reads)];
        for (size_t n = 0; n < halo->count && (wanted & half); n++, messages.count++) {
            halo->turns.routes[messages.count].rank = halo->turns.routes[n].rank;
            halo->moved[messages.count] = moved->packed[n];
            halo->bytes[messages.count] = moved->lengths[n] * halo->terms.unit;
        }
    }
    sw_messages_submit(&now->call, halo->comm, &messages, &now->status);
}

/* A brief receive may hold up a batch, so it is left to the second half. A large send needs its receive to
 * end, and the program may wait between the halves. A synchronous queue always does, so it is spared both. */
static sw_status begin(exchange *now, bool ends_too)
{
    sw_mpi_halo *halo = now->halo;
    const lists *read = &halo->sides[now->reads];
    if (now->status == SW_OK)
        now->status = make_room(now);
    for (size_t n = 0; n < halo->count && now->status == SW_OK; n++)
        now->status = sw_pack(sw_mpi_queue_of(&now->call, "halo"), read->packed[n], now->fields, now->count,
                              read->indexes[n]);
    const bool is_brief =
        ends_too ? halo->total * now->unit <= MOST_IN_BATCH : halo->longest * now->unit <= SW_LARGEST_BODY;
    halo->terms = (sw_terms){.channel = SW_HALO_CHANNEL,
                             .unit = (uint32_t)now->unit,
                             .purpose = now->digest,
                             .noun = "the packed halo",
                             .exchange = &halo->turns,
                             .is_brief = is_brief,
                             .aside = now->call.waits && !ends_too && !is_brief};
    halo->has_submitted_receives = ends_too || !is_brief;
    submit_messages(now, halo->has_submitted_receives ? BOTH : FIRST);
    if (now->status != SW_OK && !halo->has_submitted_receives)
        submit_messages(now, SECOND);
    SW_TRY(now->status);
    halo->turns.under_way = true;
    halo->turns.recording_id = recording_id_of(now->call.queue);
    halo->reads = now->reads;
    return SW_OK;
}

/* `reduction` is 0 for the forward direction. */
static sw_status end(exchange *now, sw_reduction reduction)
{
    sw_mpi_halo *halo = now->halo;
    const lists *written = &halo->sides[other(now->reads)];
    halo->turns.under_way = false;
    if (now->status == SW_OK && now->digest != halo->terms.purpose)
        now->status = SW_REFUSE(&now->call, SW_ERROR_TYPE, "the exchange began with fields of other types");
    if (!halo->has_submitted_receives)
        submit_messages(now, SECOND);
    SW_TRY(now->status);
    for (size_t n = 0; n < halo->count; n++) {
        sw_queue *queue = sw_mpi_queue_of(&now->call, "halo");
        SW_TRY(reduction
                   ? sw_unpack_combine(queue, now->fields, now->count, written->packed[n],
                                       written->indexes[n], reduction)
                   : sw_unpack(queue, now->fields, now->count, written->packed[n], written->indexes[n]));
    }
    return SW_OK;
}

static sw_status run(const char *function, sw_queue *queue, exchange *now, halves wanted,
                     sw_reduction reduction)
{
    SW_TRY(open_exchange(now, function, queue, wanted & FIRST));
    if (now->status == SW_OK && now->reads == GHOSTS && (wanted & SECOND))
        now->status = sw_mpi_check_reduction(&now->call, reduction);
    sw_queue_wait_later(true);
    sw_status status = wanted & FIRST ? begin(now, wanted & SECOND) : SW_OK;
    if (status == SW_OK && (wanted & SECOND))
        status = end(now, reduction);
    sw_queue_wait_later(false);
    if (status == SW_OK && wanted != BOTH && queue->recording)
        queue->lone_halves += wanted == FIRST ? 1 : -1;
    return sw_call_end(&now->call, status);
}

#define RUN(direction, wanted, reduction)                                                                    \
    run(__func__, queue, &(exchange){.halo = halo, .fields = fields, .count = count, .reads = (direction)},  \
        wanted, reduction)

sw_status sw_mpi_halo_exchange(sw_queue *queue, sw_mpi_halo *halo, sw_array *const *fields, size_t count)
{
    return RUN(OWNED, BOTH, 0);
}

sw_status sw_mpi_halo_exchange_begin(sw_queue *queue, sw_mpi_halo *halo, sw_array *const *fields,
                                     size_t count)
{
    return RUN(OWNED, FIRST, 0);
}

sw_status sw_mpi_halo_exchange_end(sw_queue *queue, sw_mpi_halo *halo, sw_array *const *fields, size_t count)
{
    return RUN(OWNED, SECOND, 0);
}

sw_status sw_mpi_halo_combine(sw_queue *queue, sw_mpi_halo *halo, sw_array *const *fields, size_t count,
                              sw_reduction reduction)
{
    return RUN(GHOSTS, BOTH, reduction);
}

sw_status sw_mpi_halo_combine_begin(sw_queue *queue, sw_mpi_halo *halo, sw_array *const *fields, size_t count)
{
    return RUN(GHOSTS, FIRST, 0);
}

sw_status sw_mpi_halo_combine_end(sw_queue *queue, sw_mpi_halo *halo, sw_array *const *fields, size_t count,
                                  sw_reduction reduction)
{
    return RUN(GHOSTS, SECOND, reduction);
}
