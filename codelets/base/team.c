#include "codelets/base/team.h"

#include "codelets/base/clock.h"
#include "codelets/base/fp_environment.h"
#include "codelets/base/races.h"

#include <omp.h>
#include <sched.h>
#include <stdatomic.h>

enum {
    CHUNK_BYTES = 512 * 1024,
    SMALLEST_CHUNK_BYTES = 32 * 1024,
    SMALLEST_BULK_BYTES = 3 * SW_TEAM_MIN_BYTES,
    CHUNKS_PER_THREAD = 4,
    MOST_SHARES = 64,
    GRAIN_MULTIPLE = 64
};

static _Thread_local void *barrier_token;
static _Thread_local int bound_processor = -1;
static _Thread_local bool is_member;
static _Thread_local int live_threads; /* in the leader's latest region, which OpenMP keeps */

/* OpenMP threads inherit the worker's mask, or take OMP_PLACES, so each moves to its own core. */
static void take_place(const sw_cores *cores, int rank)
{
    is_member = rank > 0;
    if (!cores->processors || bound_processor == cores->processors[rank])
        return;
    bound_processor = cores->processors[rank];
    cpu_set_t set;
    CPU_ZERO(&set);
    CPU_SET(bound_processor, &set);
    sched_setaffinity(0, sizeof set, &set);
}

/* New threads inherit the leader's mask. On its one core they would start in turn, each spinning at the first
 * barrier for a millisecond or more. take_place() narrows the mask again. */
static void make_room_for_new_threads(const sw_cores *cores)
{
    if (!cores->processors)
        return;
    cpu_set_t set;
    CPU_ZERO(&set);
    for (int rank = 0; rank < cores->count; rank++)
        CPU_SET(cores->processors[rank], &set);
    sched_setaffinity(0, sizeof set, &set);
    bound_processor = -1;
}

void sw_team_dismiss(void)
{
    omp_pause_resource_all(omp_pause_soft);
    live_threads = 0;
}

bool sw_team_is_member(void)
{
    return is_member;
}

/* The leader's share stands for each thread's. */
static void time_share(sw_team *team, sw_member_function *function, void *context)
{
    const double start = sw_clock_microseconds();
    function(context, 0, omp_get_num_threads());
    team->time_saved += (sw_clock_microseconds() - start) * omp_get_num_threads();
}

SW_UNWATCHED void sw_team_run(sw_team *team, int threads, sw_member_function *function, void *context)
{
    if (threads > team->size)
        threads = team->size;
    if (threads <= 1) {
        function(context, 0, 1);
        return;
    }
    team->threads_used = threads;
    if (threads > live_threads)
        make_room_for_new_threads(team->cores);
    live_threads = threads;
    const bool is_timed = team->is_timed;
    const double start = is_timed ? sw_clock_microseconds() : 0;
    SW_HAND_OVER(&team->size);
#pragma omp parallel num_threads(threads)
    {
        SW_TAKE_OVER(&team->size);
        (void)sw_fp_reset(); // a user's function may have changed it
        barrier_token = &team->grain_used;
        take_place(team->cores, omp_get_thread_num());
        if (is_timed && !is_member)
            time_share(team, function, context);
        else
            function(context, omp_get_thread_num(), omp_get_num_threads());
        SW_HAND_OVER(&team->threads_used);
    }
    SW_TAKE_OVER(&team->threads_used);
    if (is_timed)
        team->time_saved -= sw_clock_microseconds() - start;
}

/* A lone thread may be inside the region of a wave, whose other threads will not come. */
void sw_team_barrier(int size)
{
    if (size == 1)
        return;
    SW_HAND_OVER(barrier_token);
#pragma omp barrier
    SW_TAKE_OVER(barrier_token);
}

/* Consecutive chunks, on a cache line of their own. */
typedef struct share {
    _Alignas(64) atomic_size_t next;
    size_t end;
} share;

typedef struct chunked_loop {
    sw_chunk_function *function;
    void *context;
    size_t grain;
    int share_count;
    share *shares;
} chunked_loop;

static void take_chunks(void *context, int rank, int size)
{
    const chunked_loop loop = *(const chunked_loop *)context;
    const int own = rank * loop.share_count / size;
    for (int turn = 0; turn < loop.share_count; turn++) {
        share *part = &loop.shares[(own + turn) % loop.share_count];
        // Looking first leaves a finished share's line in every cache.
        for (size_t begin;
             part->next < part->end && (begin = atomic_fetch_add(&part->next, loop.grain)) < part->end;)
            loop.function(loop.context, begin, sw_min(begin + loop.grain, part->end));
    }
}

static void run_chunks(sw_team *team, size_t count, chunked_loop loop)
{
    team->grain_used = sw_min(loop.grain, count);
    if (count == 0)
        return;
    if (count <= loop.grain) {
        loop.function(loop.context, 0, count);
        return;
    }
    share shares[MOST_SHARES];
    const size_t chunks = sw_divide_up(count, loop.grain);
    for (int i = 0; i < loop.share_count; i++) {
        atomic_init(&shares[i].next, sw_divide_up(chunks * i, loop.share_count) * loop.grain);
        shares[i].end = sw_min(count, sw_divide_up(chunks * (i + 1), loop.share_count) * loop.grain);
    }
    loop.shares = shares;
    // Always the whole team: libgomp ends the threads that a smaller region leaves out.
    sw_team_run(team, team->size, take_chunks, &loop);
}

void sw_team_for(sw_team *team, size_t count, size_t grain, sw_chunk_function *function, void *context)
{
    run_chunks(team, count, (chunked_loop){function, context, grain, 1, NULL});
}

void sw_team_spread(sw_team *team, size_t count, size_t grain, sw_chunk_function *function, void *context)
{
    const int shares = team->size < MOST_SHARES ? team->size : MOST_SHARES;
    run_chunks(team, count, (chunked_loop){function, context, grain, shares, NULL});
}

size_t sw_team_grain(const sw_team *team, size_t count, size_t bytes)
{
    if (count * bytes < SW_TEAM_MIN_BYTES)
        return sw_max(count, 1);
    const size_t even = count * bytes / ((size_t)team->size * CHUNKS_PER_THREAD);
    const size_t grain = sw_max(1, sw_max(SMALLEST_CHUNK_BYTES, sw_min(even, CHUNK_BYTES)) / bytes);
    return grain < GRAIN_MULTIPLE ? grain : grain / GRAIN_MULTIPLE * GRAIN_MULTIPLE;
}

size_t sw_team_bulk_grain(const sw_team *team, size_t count, size_t bytes)
{
    return count * bytes < SMALLEST_BULK_BYTES ? sw_max(count, 1) : sw_team_grain(team, count, bytes);
}

void sw_report_index(const sw_step *step, uint64_t position, uint64_t value, uint32_t target)
{
    for (int word = 0; word < SW_FAULT_WORDS; word++) {
        uint64_t *fault = &step->outcome->fault[word];
        const uint64_t mine = sw_fault_word(word, position, value, target);
        uint64_t seen = __atomic_load_n(fault, __ATOMIC_RELAXED);
        while (seen < mine &&
               !__atomic_compare_exchange_n(fault, &seen, mine, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
            continue;
    }
}
