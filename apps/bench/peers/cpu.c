/* OpenMP threads on the cores that a team of that size has. */
#include "apps/bench/peers/cpu.h"

#include <hwloc.h>
#include <omp.h>
#include <sched.h>

enum {
    SHARE_MULTIPLE = 64
};

size_t cpu_kept;
int cpu_first_core;

static int threads = 1;
static int processors[CPU_MOST_THREADS];
static int processor_count; /* 0 leaves binding to OpenMP */
static cpu_set_t callers_binding;
static _Thread_local bool bound;

/* The first allowed processor of each core. */
static void list_processors(hwloc_topology_t topology)
{
    hwloc_obj_t latest = NULL;
    for (hwloc_obj_t unit = NULL; (unit = hwloc_get_next_obj_by_type(topology, HWLOC_OBJ_PU, unit));) {
        hwloc_obj_t core = hwloc_get_ancestor_obj_by_type(topology, HWLOC_OBJ_CORE, unit);
        if (processor_count < CPU_MOST_THREADS && CPU_ISSET(unit->os_index, &callers_binding) &&
            (!core || core != latest)) {
            processors[processor_count++] = (int)unit->os_index;
            latest = core;
        }
    }
}

const char *cpu_yield(void)
{
    if (bound && processor_count)
        sched_setaffinity(0, sizeof callers_binding, &callers_binding);
    bound = false;
    omp_pause_resource_all(omp_pause_soft);
    return NULL;
}

const char *cpu_open(int number)
{
    cpu_yield();
    threads = number < CPU_MOST_THREADS ? number : CPU_MOST_THREADS;
    if (processor_count || omp_get_proc_bind() != omp_proc_bind_false)
        return NULL;
    hwloc_topology_t topology = NULL;
    if (sched_getaffinity(0, sizeof callers_binding, &callers_binding) != 0 ||
        hwloc_topology_init(&topology) != 0)
        return "the cores cannot be listed";
    if (hwloc_topology_load(topology) == 0 && hwloc_topology_is_thissystem(topology))
        list_processors(topology);
    hwloc_topology_destroy(topology);
    return NULL;
}

static void take_core(int rank)
{
    if (!bound && processor_count) {
        cpu_set_t set;
        CPU_ZERO(&set);
        CPU_SET(processors[(cpu_first_core + rank) % processor_count], &set);
        sched_setaffinity(0, sizeof set, &set);
    }
    bound = true;
}

static size_t share_start(size_t count, int rank, int size)
{
    return rank == size ? count : count / size * rank / SHARE_MULTIPLE * SHARE_MULTIPLE;
}

void cpu_for(size_t count, void (*function)(const void *context, cpu_share share), const void *context)
{
#pragma omp parallel num_threads(threads)
    {
        const int rank = omp_get_thread_num();
        const int size = omp_get_num_threads();
        take_core(rank);
        function(context,
                 (cpu_share){share_start(count, rank, size), share_start(count, rank + 1, size), rank});
    }
}
