/* The CPU side: OpenMP threads on the cores that a team of that size has, and memory like the library's. */
#include "apps/bench/peers/cpu.h"

#include <hwloc.h>
#include <omp.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum {
    HUGE_PAGE = 2 << 20,
    PAGE = 4096,
    SHARE_MULTIPLE = 64
};

size_t cpu_kept;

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

static const char *yield(void)
{
    if (bound && processor_count)
        sched_setaffinity(0, sizeof callers_binding, &callers_binding);
    bound = false;
    omp_pause_resource_all(omp_pause_soft);
    return NULL;
}

static const char *open_side(int number)
{
    yield();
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
        CPU_SET(processors[rank % processor_count], &set);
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

static void touch_pages(const void *context, cpu_share share)
{
    char *const *data = context;
    for (size_t page = share.begin; page < share.end; page++)
        (*data)[page * PAGE] = 0;
}

static void *allocate(size_t bytes)
{
    void *data = NULL;
    if (posix_memalign(&data, bytes >= HUGE_PAGE ? HUGE_PAGE : PAGE, bytes) != 0)
        return NULL;
    if (bytes >= HUGE_PAGE)
        madvise(data, bytes, MADV_HUGEPAGE);
    cpu_for(bytes / PAGE, touch_pages, (const void *)&data);
    return data;
}

static void poison(void *data, size_t bytes)
{
    if (bytes <= BENCH_ONE_THREAD_BYTES)
        memset(data, BENCH_POISON, bytes);
    else
        cpu_peer(JOB_MEMSET).run(&(bench_problem){.dst = data, .count = bytes, .item_size = 1});
}

typedef struct generation {
    bench_recipe recipe;
    void *data;
} generation;

static void generate_share(const void *context, cpu_share share)
{
    const generation job = *(const generation *)context;
    for (size_t at = share.begin; at < share.end; at++)
        bench_generate_at(&job.recipe, job.data, at);
}

static void generate(const bench_recipe *recipe, void *data)
{
    cpu_for(recipe->count, generate_share, &(generation){*recipe, data});
}

typedef struct summation {
    bench_span span;
    _Atomic uint64_t *total;
} summation;

static void sum_share(const void *context, cpu_share share)
{
    const summation job = *(const summation *)context;
    uint64_t sum = 0;
    for (size_t at = share.begin; at < share.end; at++)
        sum += bench_checksum_term(&job.span, at);
    *job.total += sum;
}

static uint64_t checksum(const bench_span *span)
{
    _Atomic uint64_t total = 0;
    const summation job = {*span, &total};
    if (span->count * span->scalar_size <= BENCH_ONE_THREAD_BYTES)
        sum_share(&job, (cpu_share){.end = span->count});
    else
        cpu_for(span->count, sum_share, &job);
    return total;
}

static const char *finish(void)
{
    return NULL;
}

static void close_side(void)
{
    yield();
}

static size_t kept(void)
{
    return cpu_kept;
}

const bench_side bench_cpu = {.open = open_side,
                              .finish = finish,
                              .yield = yield,
                              .close = close_side,
                              .allocate = allocate,
                              .release = free,
                              .poison = poison,
                              .generate = generate,
                              .checksum = checksum,
                              .kept = kept,
                              .peer = cpu_peer};
