#include "apps/command/ranks.h"

#include <stdlib.h>

#ifdef SW_WITH_MPI
#include <starweave/mpi.h>
#endif

enum {
    HOME_TAG,
    SWAP_TAG
};

static int self;
static int rank_count = 1;

/* Asking MPI would mean starting it, which takes a lone process much longer than a small run. */
bool ranks_started_by_mpi(void)
{
    return getenv("OMPI_COMM_WORLD_SIZE") || getenv("PMI_SIZE") || getenv("PMIX_RANK");
}

#ifdef SW_WITH_MPI
static bool joined;
static sw_mpi_comm *comm;

sw_status ranks_join(app_context *context)
{
    if (!ranks_started_by_mpi())
        return SW_OK;
    int level = 0;
    if (MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &level) != MPI_SUCCESS)
        return app_fail(SW_ERROR_PEER, "MPI cannot be started");
    joined = true;
    MPI_Comm_rank(MPI_COMM_WORLD, &self);
    MPI_Comm_size(MPI_COMM_WORLD, &rank_count);
    SW_TRY(sw_mpi_runner_create(MPI_COMM_WORLD, &context->runner_options, &context->runner));
    MPI_Comm column = MPI_COMM_NULL;
    MPI_Cart_create(MPI_COMM_WORLD, 2, (const int[]){rank_count, 1}, (const int[]){false, false}, false,
                    &column);
    const sw_status status = sw_mpi_comm_create(context->runner, column, NULL, &comm);
    MPI_Comm_free(&column);
    return status;
}

sw_mpi_comm *ranks_comm(void)
{
    return comm;
}

sw_status ranks_in_step(sw_status status)
{
    int failures = status != SW_OK;
    MPI_Allreduce(MPI_IN_PLACE, &failures, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    return status != SW_OK || failures == 0 ? status : app_fail(SW_ERROR_PEER, "another rank has failed");
}

sw_status ranks_leave(const char *failure)
{
    sw_mpi_comm *left = comm;
    comm = NULL;
    if (left && failure)
        sw_mpi_comm_abort(left, failure);
    return sw_mpi_comm_destroy(left);
}

void ranks_finish(void)
{
    if (joined)
        MPI_Finalize();
}

static sw_status send_array(sw_queue *queue, sw_array *src, int rank, int tag)
{
    return sw_mpi_send(queue, comm, src, rank, tag);
}

static sw_status receive_array(sw_queue *queue, sw_array *dst, int rank, int tag)
{
    return sw_mpi_receive(queue, comm, dst, rank, tag);
}

sw_status ranks_halo_of_rows(sw_range shape, sw_range owned, ranks_halo **halo)
{
    *halo = NULL;
    return comm ? sw_mpi_halo_create_cartesian(comm, shape, owned, 1, SW_MPI_STAR, halo) : SW_OK;
}

sw_status ranks_halo_of_vector(app_context *context, size_t length, size_t edge, ranks_halo **halo)
{
    *halo = NULL;
    if (!comm)
        return SW_OK;
    const int32_t firsts[] = {0, (int32_t)length, (int32_t)(length - edge), (int32_t)(length + edge)};
    sw_array *lists[APP_COUNT_OF(firsts)];
    sw_queue *queue = NULL;
    SW_TRY(sw_queue_create(context->runner, NULL, &queue));
    for (size_t l = 0; l < APP_COUNT_OF(lists); l++) {
        SW_TRY(sw_array_create(context->runner, SW_I32, 1, edge, &lists[l]));
        SW_TRY(sw_iota(queue, lists[l], &firsts[l], NULL));
    }
    SW_TRY(sw_queue_destroy(queue));
    const sw_mpi_neighbour neighbours[] = {
        {self > 0 ? self - 1 : MPI_PROC_NULL, lists[0], lists[1]},
        {self < rank_count - 1 ? self + 1 : MPI_PROC_NULL, lists[2], lists[3]}};
    return sw_mpi_halo_create(comm, neighbours, APP_COUNT_OF(neighbours), halo);
}

#define IF_JOINED(call, alone) (comm ? (call) : (alone))
#else
#define IF_JOINED(call, alone) (alone)

sw_status ranks_halo_of_rows(sw_range shape, sw_range owned, ranks_halo **halo)
{
    (void)shape, (void)owned;
    *halo = NULL;
    return SW_OK;
}

sw_status ranks_halo_of_vector(app_context *context, size_t length, size_t edge, ranks_halo **halo)
{
    (void)context, (void)length, (void)edge;
    *halo = NULL;
    return SW_OK;
}

static sw_status refuse(void)
{
    return app_fail(SW_ERROR_UNAVAILABLE, "MPI started this process, but this build of Starweave has no MPI");
}

sw_status ranks_join(app_context *context)
{
    (void)context;
    return ranks_started_by_mpi() ? refuse() : SW_OK;
}

sw_status ranks_leave(const char *failure)
{
    (void)failure;
    return SW_OK;
}

void ranks_finish(void)
{
}

#define send_array(queue, src, rank, tag) ((void)(queue), (void)(src), (void)(rank), refuse())
#define receive_array send_array
#endif

int ranks_count(void)
{
    return rank_count;
}

int ranks_self(void)
{
    return self;
}

int ranks_owner(size_t part, size_t part_count)
{
    return (int)(part * (size_t)ranks_count() / part_count);
}

ranks_share ranks_own_share(size_t part_count)
{
    ranks_share share = {0};
    for (size_t part = 0; part < part_count; part++) {
        share.first += ranks_owner(part, part_count) < ranks_self();
        share.count += ranks_owner(part, part_count) == ranks_self();
    }
    return share;
}

sw_status ranks_need_parts(const char *option, size_t part_count)
{
    return part_count >= (size_t)rank_count
               ? SW_OK
               : app_fail(SW_ERROR_ARGUMENT, "--%s is %zu, but %d ranks need at least %d", option, part_count,
                          rank_count, rank_count);
}

sw_status ranks_swap(sw_queue *queue, sw_array *dst, sw_array *src, int rank)
{
    SW_TRY(send_array(queue, src, rank, SWAP_TAG));
    return receive_array(queue, dst, rank, SWAP_TAG);
}

sw_status ranks_all_reduce(sw_queue *queue, sw_array *array, sw_reduction reduction)
{
    (void)queue, (void)array, (void)reduction;
    return IF_JOINED(sw_mpi_all_reduce(queue, comm, array, array, reduction), SW_OK);
}

sw_status ranks_reduce(sw_queue *queue, sw_array *dst, sw_array *src, sw_reduction reduction)
{
    return IF_JOINED(sw_mpi_reduce(queue, comm, dst, src, reduction), sw_reduce(queue, dst, src, reduction));
}

sw_status ranks_migrate(sw_queue *queue, sw_array *const *arrays, size_t count, sw_array *destinations)
{
    (void)queue, (void)arrays, (void)count, (void)destinations;
    return IF_JOINED(sw_mpi_migrate(queue, comm, arrays, count, destinations), SW_OK);
}

sw_status ranks_exchange(sw_queue *queue, ranks_halo *halo, sw_array *const *fields, size_t count)
{
    (void)queue, (void)halo, (void)fields, (void)count;
    return IF_JOINED(sw_mpi_halo_exchange(queue, halo, fields, count), SW_OK);
}

sw_status ranks_send_home(sw_queue *queue, sw_array *const *arrays, size_t count)
{
    for (size_t i = 0; i < count; i++)
        SW_TRY(send_array(queue, arrays[i], 0, HOME_TAG));
    return sw_queue_wait(queue);
}

sw_status ranks_take_home(app_context *context, sw_queue *queue, int rank, const sw_array *like,
                          size_t capacity, sw_array **array)
{
    sw_runner *runner = NULL;
    sw_array_info info;
    SW_TRY(app_runner(context, &runner));
    SW_TRY(sw_array_get_info(like, &info));
    SW_TRY(sw_array_create(runner, info.scalar, info.width, capacity, array));
    return receive_array(queue, *array, rank, HOME_TAG);
}
