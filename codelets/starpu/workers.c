#include "codelets/starpu/workers.h"

#include <unistd.h>
#ifdef SW_WITH_CUDA
#include <cuda_runtime_api.h>
#endif

sw_worker sw_workers[SW_WORKER_SLOTS];
unsigned sw_worker_count;
int sw_widest_team;

size_t sw_node_memory(unsigned node)
{
    const starpu_ssize_t limit = starpu_memory_get_total(node);
    return limit > 0 ? (size_t)limit : (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
}

#ifdef SW_WITH_CUDA
/* This runs on the worker, whose device is current there, so that the caller's device is left alone. */
static void setup_gpu(void *unused)
{
    (void)unused;
    sw_worker *worker = &sw_workers[starpu_worker_get_id()];
    cudaDeviceGetAttribute(&worker->multiprocessors, cudaDevAttrMultiProcessorCount, worker->number);
    void *ring = NULL;
    worker->usable =
        cudaHostAlloc(&ring, SW_OUTCOME_RING * sizeof(sw_outcome), cudaHostAllocMapped) == cudaSuccess;
    worker->outcomes = ring;
    (void)starpu_cuda_get_local_stream(); // StarPU warns of a worker that never asks for its stream
}

static void teardown_gpu(void *unused)
{
    (void)unused;
    cudaFreeHost(sw_workers[starpu_worker_get_id()].outcomes);
}
#endif

bool sw_workers_setup(const sw_cores *teams)
{
    sw_worker_count = starpu_worker_get_count();
    sw_widest_team = 1;
    sw_workers[SW_CALLBACK_WORKER] = (sw_worker){.node = STARPU_MAIN_RAM, .cores = {.count = 1}};
    int team = 0;
    for (int id = 0; id < (int)sw_worker_count; id++) {
        sw_worker *worker = &sw_workers[id];
        const unsigned node = starpu_worker_get_memory_node(id);
        *worker = (sw_worker){.node = node, .memory = sw_node_memory(node), .cores = {.count = 1}};
        if (starpu_worker_get_type(id) == STARPU_CPU_WORKER) {
            worker->usable = true;
            worker->number = team++;
            if (teams)
                worker->cores = teams[worker->number];
            if (worker->cores.count > sw_widest_team)
                sw_widest_team = worker->cores.count;
        } else if (starpu_worker_get_type(id) == STARPU_CUDA_WORKER) {
            worker->side = SW_SIDE_GPU;
            worker->number = starpu_worker_get_devid(id);
        }
    }
#ifdef SW_WITH_CUDA
    starpu_execute_on_each_worker(setup_gpu, NULL, STARPU_CUDA);
    for (unsigned id = 0; id < sw_worker_count; id++)
        if (sw_workers[id].side == SW_SIDE_GPU && !sw_workers[id].usable)
            return false;
#endif
    return true;
}

void sw_workers_teardown(void)
{
#ifdef SW_WITH_CUDA
    starpu_execute_on_each_worker(teardown_gpu, NULL, STARPU_CUDA);
#endif
    sw_worker_count = 0;
}
