/* Making a runner on this rank's share of its node. */
#include "codelets/base/fp_environment.h"
#include "lib/mpi/checks.h"
#include "lib/mpi/division.h"

#include <sched.h>
#include <starweave/device.h>
#include <starweave/mpi.h>

static const char function[] = "sw_mpi_runner_create";
/* Of a shared GPU's memory; the rest is for the ranks' CUDA contexts and their own allocations. */
static const double usable_part = 0.8;

/* What this rank may use of one kind, and then what it gets. */
typedef struct stock {
    int count;
    int numbers[CPU_SETSIZE];
    uint64_t names[CPU_SETSIZE]; /* the same in every process */
    int sharers;
} stock;

static sw_status list_cores(stock *cores)
{
    SW_TRY(sw_private_list_cores(cores->numbers, &cores->count));
    for (int i = 0; i < cores->count; i++)
        cores->names[i] = (uint64_t)cores->numbers[i];
    return SW_OK;
}

/* Launchers may show each rank other GPUs under the same numbers. */
static sw_status list_gpus(stock *gpus)
{
    gpus->count = sw_gpus_list(gpus->numbers, &(int){0});
    for (int gpu = 0; gpu < gpus->count; gpu++) {
        sw_device_info info;
        SW_TRY(sw_device_get_info(gpus->numbers[gpu], &info));
        gpus->names[gpu] = starpu_hash_crc32c_string(info.uuid, 0);
    }
    return SW_OK;
}

/* A rank chooses from the front of its list. */
static void put_near_first(stock *gpus, int processor)
{
    const stock listed = *gpus;
    int next = 0;
    for (int near = 1; near >= 0; near--) {
        for (int gpu = 0; gpu < listed.count; gpu++) {
            cpu_set_t processors;
            sw_gpu_find_processors(listed.numbers[gpu], &processors);
            if (CPU_ISSET(processor, &processors) == near) {
                gpus->numbers[next] = listed.numbers[gpu];
                gpus->names[next++] = listed.names[gpu];
            }
        }
    }
}

static sw_status keep_portion(const sw_claims *claims, int rank, stock *own)
{
    int positions[CPU_SETSIZE];
    sw_portion portion = {.positions = positions};
    if (!sw_portion_of(claims, rank, &portion))
        return SW_FAIL(SW_ERROR_MEMORY, "%s: out of memory", function);
    for (int i = 0; i < portion.count; i++)
        own->numbers[i] = own->numbers[positions[i]];
    own->count = portion.count;
    own->sharers = portion.sharers;
    return SW_OK;
}

/* `counts` has room for two ints per rank, and `names` for CPU_SETSIZE. */
static sw_status divide(MPI_Comm node, int *counts, uint64_t *names, stock *own)
{
    int rank = 0;
    int size = 0;
    MPI_Comm_rank(node, &rank);
    MPI_Comm_size(node, &size);
    int *starts = counts + size;
    SW_TRY(sw_mpi_check(function, MPI_Allgather(&own->count, 1, MPI_INT, counts, 1, MPI_INT, node)));
    for (int r = 0, total = 0; r < size; total += counts[r++])
        starts[r] = total;
    SW_TRY(sw_mpi_check(function, MPI_Allgatherv(own->names, own->count, MPI_UINT64_T, names, counts, starts,
                                                 MPI_UINT64_T, node)));
    return keep_portion(&(sw_claims){names, counts, size}, rank, own);
}

/* A rank that fails keeps in step with the others until they have all heard of it. */
static sw_status find_share(MPI_Comm communicator, MPI_Comm node, sw_status status, stock *cores, stock *gpus)
{
    int size = 0;
    MPI_Comm_size(node, &size);
    int *counts = malloc(2 * sizeof *counts * (size_t)size);
    uint64_t *names = malloc(sizeof cores->names * (size_t)size);
    if (status == SW_OK)
        status =
            counts && names ? list_cores(cores) : SW_FAIL(SW_ERROR_MEMORY, "%s: out of memory", function);
    if (status == SW_OK)
        status = list_gpus(gpus);
    status = sw_mpi_agree(function, communicator, status);
    if (status == SW_OK && counts && names)
        status = sw_mpi_agree(function, communicator, divide(node, counts, names, cores));
    if (status == SW_OK && counts && names) {
        put_near_first(gpus, cores->numbers[0]);
        status = sw_mpi_agree(function, communicator, divide(node, counts, names, gpus));
    }
    free(counts);
    free(names);
    return status;
}

static sw_status create(const sw_runner_options *options, const stock *cores, const stock *gpus,
                        sw_runner **runner)
{
    sw_runner_options own = options ? *options : (sw_runner_options){0};
    if (gpus->sharers > 1 && !own.gpu_memory && !getenv("SW_GPU_MEMORY")) {
        sw_device_info info;
        SW_TRY(sw_device_get_info(gpus->numbers[0], &info));
        own.gpu_memory = (size_t)(usable_part * (double)info.total_memory / gpus->sharers);
    }
    const sw_share share = {cores->numbers, cores->count, gpus->numbers, gpus->count};
    return sw_runner_create_on(&own, &share, runner);
}

sw_status sw_mpi_runner_create(MPI_Comm communicator, const sw_runner_options *options, sw_runner **runner)
{
    SW_DEFAULT_FP_ENVIRONMENT();
    if (runner)
        *runner = NULL;
    SW_TRY(sw_mpi_check_communicator(function, communicator));
    MPI_Comm node = MPI_COMM_NULL;
    SW_TRY(sw_mpi_check(function,
                        MPI_Comm_split_type(communicator, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node)));
    stock cores = {0};
    stock gpus = {0};
    sw_status status = runner ? SW_OK : SW_FAIL(SW_ERROR_ARGUMENT, "%s: runner is NULL", function);
    status = find_share(communicator, node, status, &cores, &gpus);
    MPI_Comm_free(&node);
    if (status != SW_OK || !runner)
        return status;

    status = sw_mpi_agree(function, communicator, create(options, &cores, &gpus, runner));
    if (status != SW_OK && *runner) {
        sw_runner_destroy(*runner);
        *runner = NULL;
    }
    return status;
}
