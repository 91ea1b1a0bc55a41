/* A halo exchange is, per neighbour, a pack, a send, a receive and an unpack. */
#include "lib/mpi/message.h"

#include <starweave/move.h>
#include <starweave/pack.h>

/* A direction is named by the list that it reads, and writes the other. */
typedef enum side {
    OWNED,
    GHOSTS,
    SIDES
} side;

typedef struct list {
    sw_array *indexes;
    size_t length;
    sw_array *packed; /* NULL until it is needed */
} list;

typedef struct neighbour {
    int rank;
    list lists[SIDES];
} neighbour;

struct sw_mpi_halo {
    sw_mpi_comm *comm;
    sw_link in_comm;
    bool under_way;
    side reads;      /* of the exchange under way */
    uint64_t digest; /* of its fields */
    size_t count;
    neighbour neighbours[];
};

static const char *const side_names[SIDES] = {"owned", "ghosts"};

static side other(side one)
{
    return one == OWNED ? GHOSTS : OWNED;
}

/* ---- Plans ---- */

static sw_status copy_list(sw_queue *queue, sw_runner *runner, sw_array *given, list *kept)
{
    if (!given)
        return sw_array_create(runner, SW_I32, 1, 0, &kept->indexes);
    sw_array_info info;
    SW_TRY(sw_array_get_info(given, &info));
    if (info.width != 1 || info.scalar >= SW_F32 || info.item_size < sizeof(int32_t))
        return SW_FAIL(SW_ERROR_TYPE, "it holds %s items of width %zu, not 32- or 64-bit indexes",
                       sw_scalar_name(info.scalar), info.width);
    SW_TRY(sw_array_length(given, &kept->length));
    SW_TRY(sw_array_create(runner, info.scalar, 1, kept->length, &kept->indexes));
    SW_TRY(sw_array_set_index_base(kept->indexes, info.index_base));
    SW_TRY(sw_copy(queue, kept->indexes, given));
    return sw_queue_wait(queue);
}

static sw_status copy_neighbour(const char *function, sw_queue *queue, sw_mpi_halo *halo, size_t n,
                                const sw_mpi_neighbour *given)
{
    if (given->rank < 0 || given->rank >= halo->comm->size)
        return SW_FAIL(SW_ERROR_ARGUMENT, "%s: neighbours[%zu] is rank %d, but the communicator has %d",
                       function, n, given->rank, halo->comm->size);
    halo->neighbours[n].rank = given->rank;
    for (side s = 0; s < SIDES; s++) {
        const sw_status status =
            copy_list(queue, halo->comm->runner, s == OWNED ? given->owned : given->ghosts,
                      &halo->neighbours[n].lists[s]);
        if (status != SW_OK)
            return SW_FAIL(status, "%s: neighbours[%zu].%s: %s", function, n, side_names[s], sw_last_error());
    }
    return SW_OK;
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
    sw_mpi_halo *created =
        count <= INT32_MAX ? calloc(1, sizeof *created + count * sizeof *created->neighbours) : NULL;
    if (!created)
        return SW_FAIL(SW_ERROR_MEMORY, "%s: there is no memory for %zu neighbours", __func__, count);
    created->comm = comm;
    created->count = count;
    pthread_mutex_lock(&comm->lock);
    sw_list_append(&comm->halos, &created->in_comm);
    pthread_mutex_unlock(&comm->lock);

    sw_queue *queue = NULL;
    sw_status status = sw_queue_create(comm->runner, &(sw_queue_options){.name = "halo plan"}, &queue);
    for (size_t n = 0; n < count && status == SW_OK; n++)
        status = copy_neighbour(__func__, queue, created, n, &neighbours[n]);
    sw_queue_destroy(queue);
    if (status == SW_OK)
        *halo = created;
    else
        sw_mpi_halo_destroy(created);
    return status;
}

sw_status sw_mpi_halo_destroy(sw_mpi_halo *halo)
{
    if (!halo)
        return SW_OK;
    SW_REQUIRE_OPEN(SW_CALL_ENDS);
    pthread_mutex_lock(&halo->comm->lock);
    sw_list_remove(&halo->in_comm);
    pthread_mutex_unlock(&halo->comm->lock);
    for (const neighbour *next = halo->neighbours; next < halo->neighbours + halo->count; next++) {
        for (side s = 0; s < SIDES; s++) {
            sw_array_destroy(next->lists[s].indexes);
            sw_array_destroy(next->lists[s].packed);
        }
    }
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

static sw_status describe_fields(exchange *now)
{
    if (!now->fields && now->count > 0)
        return SW_REFUSE(&now->call, SW_ERROR_ARGUMENT, "the list of fields is NULL");
    now->digest = digested(now->count, now->reads);
    for (size_t f = 0; f < now->count; f++) {
        sw_array_info info;
        if (!now->fields[f] || sw_array_get_info(now->fields[f], &info) != SW_OK)
            return SW_REFUSE(&now->call, SW_ERROR_ARGUMENT, "field %zu is NULL", f);
        now->unit += info.item_size;
        now->digest = digested(digested(now->digest, info.scalar), info.width);
    }
    return SW_OK;
}

/* Its result is a refusal that leaves the exchange no turn to take. Any other goes to `now->status`. */
static sw_status open_exchange(exchange *now, const char *function, sw_queue *queue, bool begins)
{
    const sw_mpi_halo *halo = now->halo;
    now->status = sw_private_begin(&now->call, function, queue, halo ? halo->comm->runner : NULL);
    if (!halo)
        return SW_REFUSE(&now->call, SW_ERROR_ARGUMENT, "halo is NULL");
    if (begins && halo->under_way)
        return SW_REFUSE(&now->call, SW_ERROR_STATE, "the plan has an exchange under way; end it first");
    if (!begins && (!halo->under_way || halo->reads != now->reads))
        return SW_REFUSE(&now->call, SW_ERROR_STATE, "no exchange in this direction has begun");
    if (now->status == SW_OK)
        now->status = describe_fields(now);
    return SW_OK;
}

static sw_status make_room(const exchange *now, list *needy)
{
    size_t bytes = 0;
    size_t capacity = 0;
    SW_TRY(sw_pack_size(now->fields, now->count, needy->length, &bytes));
    if (needy->packed && sw_array_capacity(needy->packed, &capacity) == SW_OK && capacity >= bytes)
        return SW_OK;
    sw_array_destroy(needy->packed);
    return sw_array_create(now->halo->comm->runner, SW_U8, 1, bytes, &needy->packed);
}

static sw_status pack(const exchange *now, neighbour *next)
{
    list *read = &next->lists[now->reads];
    SW_TRY(make_room(now, read));
    SW_TRY(make_room(now, &next->lists[other(now->reads)]));
    return sw_pack(sw_mpi_queue_of(&now->call, "halo"), read->packed, now->fields, now->count, read->indexes);
}

static void submit_message(exchange *now, const neighbour *next, sw_access access)
{
    const list *moved = &next->lists[access == SW_READ ? now->reads : other(now->reads)];
    const sw_message_terms terms = {.rank = next->rank,
                                    .channel = SW_HALO_CHANNEL,
                                    .access = access,
                                    .noun = "the packed halo",
                                    .purpose = now->digest,
                                    .unit = now->unit,
                                    .units = moved->length};
    sw_message_submit(&now->call, now->halo->comm, &terms, moved->packed, &now->status);
}

/* A synchronous queue waits after each pack, so no message is submitted until all are done. */
static sw_status begin(exchange *now)
{
    sw_mpi_halo *halo = now->halo;
    neighbour *const end = halo->neighbours + halo->count;
    for (neighbour *next = halo->neighbours; next < end && now->status == SW_OK; next++)
        now->status = pack(now, next);
    for (const neighbour *next = halo->neighbours; next < end; next++)
        submit_message(now, next, SW_READ);
    for (const neighbour *next = halo->neighbours; next < end; next++)
        submit_message(now, next, SW_WRITE);
    halo->under_way = now->status == SW_OK;
    halo->reads = now->reads;
    halo->digest = now->digest;
    return now->status;
}

/* `reduction` is 0 for the forward direction. */
static sw_status end(const exchange *now, sw_reduction reduction)
{
    sw_mpi_halo *halo = now->halo;
    halo->under_way = false;
    SW_TRY(now->status);
    if (now->digest != halo->digest)
        return SW_REFUSE(&now->call, SW_ERROR_TYPE, "the exchange began with fields of other types");
    for (const neighbour *next = halo->neighbours; next < halo->neighbours + halo->count; next++) {
        const list *written = &next->lists[other(now->reads)];
        sw_queue *queue = sw_mpi_queue_of(&now->call, "halo");
        SW_TRY(reduction ? sw_unpack_combine(queue, now->fields, now->count, written->packed,
                                             written->indexes, reduction)
                         : sw_unpack(queue, now->fields, now->count, written->packed, written->indexes));
    }
    return SW_OK;
}

typedef enum halves {
    FIRST = 1,
    SECOND = 2,
    BOTH = FIRST | SECOND
} halves;

static sw_status run(const char *function, sw_queue *queue, exchange *now, halves wanted,
                     sw_reduction reduction)
{
    SW_TRY(open_exchange(now, function, queue, wanted & FIRST));
    if (now->status == SW_OK && now->reads == GHOSTS && (wanted & SECOND))
        now->status = sw_mpi_check_reduction(&now->call, reduction);
    if (wanted & FIRST)
        SW_TRY(begin(now));
    return wanted & SECOND ? end(now, reduction) : SW_OK;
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
