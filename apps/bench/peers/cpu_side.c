/* The CPU side: memory like the library's, and its inputs and checksums. */
#include "apps/bench/peers/cpu.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum {
    HUGE_PAGE = 2 << 20,
    PAGE = 4096
};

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
    cpu_yield();
}

static size_t kept(void)
{
    return cpu_kept;
}

const bench_side bench_cpu = {.open = cpu_open,
                              .finish = finish,
                              .yield = cpu_yield,
                              .close = close_side,
                              .allocate = allocate,
                              .release = free,
                              .poison = poison,
                              .generate = generate,
                              .checksum = checksum,
                              .kept = kept,
                              .peer = cpu_peer};
