#include "codelets/starpu/workers.h"

#include "codelets/base/spin.h"
#include "codelets/batch/cpu.h"

#include <unistd.h>

enum {
    BRIEF_SPIN = 400
};

sw_worker sw_workers[SW_WORKER_SLOTS];
unsigned sw_worker_count;

const sw_worker *sw_worker_find(sw_side side, int number)
{
    for (const sw_worker *worker = sw_workers; worker < sw_workers + sw_worker_count; worker++)
        if (worker->usable && worker->side == side && (number < 0 || worker->number == number))
            return worker;
    return NULL;
}

size_t sw_node_memory(unsigned node)
{
    const starpu_ssize_t limit = starpu_memory_get_total(node);
    return limit > 0 ? (size_t)limit : (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
}

/* This runs on the worker, whose device is current there, so that the caller's device is left alone. */
static void setup_gpu(void *unused)
{
    (void)unused;
    sw_worker *worker = &sw_workers[starpu_worker_get_id()];
    worker->usable = SW_IF_GPU(sw_gpu_executor_open(&worker->gpu, worker->number));
    worker->leaves_core = true;
    (void)sw_gpu_driver.stream(); // StarPU warns of a worker that never asks for its stream
}

static void teardown_gpu(void *unused)
{
    (void)unused;
    SW_ONLY_WITH_GPU(sw_gpu_executor_close(&sw_workers[starpu_worker_get_id()].gpu));
}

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
            worker->repeats = sw_fusing ? sw_cpu_repeats_create() : NULL;
            worker->stand_in_repeats = sw_fusing ? sw_cpu_repeats_create() : NULL;
            if (teams)
                worker->cores = teams[worker->number];
            if (worker->cores.count > sw_widest_team)
                sw_widest_team = worker->cores.count;
        } else if (starpu_worker_get_type(id) == sw_gpu_driver.worker) {
            worker->side = SW_SIDE_GPU;
            worker->number = starpu_worker_get_devid(id);
        }
    }
    sw_turns_before_yielding = teams && teams->lends_last ? 10 * BRIEF_SPIN : BRIEF_SPIN;
    if (sw_gpu_driver.where)
        starpu_execute_on_each_worker(setup_gpu, NULL, sw_gpu_driver.where);
    for (unsigned id = 0; id < sw_worker_count; id++)
        if (sw_workers[id].side == SW_SIDE_GPU && !sw_workers[id].usable)
            return false;
    return true;
}

void sw_workers_teardown(void)
{
    if (sw_gpu_driver.where)
        starpu_execute_on_each_worker(teardown_gpu, NULL, sw_gpu_driver.where);
    for (unsigned id = 0; id < sw_worker_count; id++) {
        sw_repeats_destroy(sw_workers[id].repeats);
        sw_repeats_destroy(sw_workers[id].stand_in_repeats);
    }
    sw_worker_count = 0;
}
