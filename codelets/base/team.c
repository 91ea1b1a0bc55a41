#include "codelets/base/team.h"

#include "codelets/base/cache_line.h"
#include "codelets/base/fp_environment.h"
#include "codelets/base/intern.h"
#include "codelets/base/races.h"
#include "codelets/base/spin.h"
#include "codelets/base/stack.h"

#include <omp.h>
#include <sched.h>
#include <stdatomic.h>

enum {
    CHUNK_BYTES = 512 * 1024,
    SMALLEST_CHUNK_BYTES = 32 * 1024,
    SMALLEST_BULK_BYTES = 3 * SW_TEAM_MIN_BYTES,
    CHUNKS_PER_THREAD = 4,
    MOST_SHARES = 64,
    GRAIN_MULTIPLE = 64,
    /* Turns of sw_spin() in which a guest must answer. It may have stopped waiting, or lost its core. */
    GUEST_PATIENCE = 200,
    GUEST_SPIN = 64,
    /* Loops without one, after which a guest is no longer expected. It leaves briefly to submit more work. */
    MOST_ABSENCES = 16
};

typedef struct member {
    _Alignas(SW_LINE) atomic_uint turns_done;
} member;

/* The region of sw_team_keep(). */
typedef struct kept_region {
    _Alignas(SW_LINE) atomic_uint turn;
    int threads;
    sw_member_function *function; /* or NULL to end it */
    void *context;
    sw_team_hints hints;
    _Alignas(SW_LINE) atomic_int arrived; /* at a barrier */
    atomic_uint barriers;
    _Alignas(SW_LINE) int size;
    member *members;
    void (*body)(void *context);
    void *body_context;
} kept_region;

typedef enum seat_state {
    SEAT_EMPTY,
    SEAT_TAKEN,   /* a thread has been polling on that core */
    SEAT_INVITED, /* by the leader, which may take that back */
    SEAT_SERVING
} seat_state;

/* For the guest; see sw_team_help(). */
static struct {
    _Alignas(SW_LINE) _Atomic seat_state state;
    kept_region *region;
    sw_member_function *function;
    void *context;
    _Alignas(SW_LINE) unsigned absences; /* the leader's */
    _Alignas(SW_LINE) atomic_int processor;
} seat = {.absences = MOST_ABSENCES, .processor = -1};

int sw_team_most_threads = 1;
unsigned sw_turns_before_yielding;

static _Thread_local kept_region *kept;
static _Thread_local void *barrier_token;
static _Thread_local int bound_processor = -1;
static _Thread_local bool is_member;
static _Thread_local bool counts_on_guest; /* in the size of the leader's latest team */
static _Thread_local int live_threads;     /* in the leader's latest region, which OpenMP keeps */

static void bind_to(int processor)
{
    cpu_set_t set;
    CPU_ZERO(&set);
    CPU_SET(processor, &set);
    sched_setaffinity(0, sizeof set, &set);
}

/* OpenMP threads inherit the worker's mask, or take OMP_PLACES, so each moves to its own core. */
static void take_place(const sw_cores *cores, int rank)
{
    if (!cores->processors || bound_processor == cores->processors[rank])
        return;
    bound_processor = cores->processors[rank];
    bind_to(bound_processor);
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

const void *sw_team_publish(sw_team *team, const void *bytes, size_t size)
{
    bool is_new = true;
    if (team->interned && size <= SW_MOST_INTERNED)
        bytes = sw_intern(team->interned, bytes, size, &is_new);
    if (is_new)
        sw_team_hint(team, bytes, size);
    return bytes;
}

/* A thread that met the lines one after another would wait for each, behind all the other threads. */
static void fetch(const sw_team_hints *hints)
{
    for (size_t h = 0; hints && h < hints->count; h++)
        for (unsigned next = 0; next < hints->ranges[h].lines; next++)
            __builtin_prefetch((const void *)(((uintptr_t)hints->ranges[h].line + next) * SW_LINE));
}

/* The threads may be the application's own, so they are left as they were found. */
static SW_UNWATCHED void run_region(const sw_cores *cores, int threads, sw_member_function *function,
                                    void *context, const sw_team_hints *hints)
{
    if (threads > live_threads)
        make_room_for_new_threads(cores);
    live_threads = threads;
    char tokens[3];
    SW_HAND_OVER(&tokens[0]);
#pragma omp parallel num_threads(threads)
    {
        SW_TAKE_OVER(&tokens[0]);
        fetch(hints);
        const sw_fp_environment before = sw_fp_reset();
        barrier_token = &tokens[1];
        is_member = omp_get_thread_num() > 0;
        take_place(cores, omp_get_thread_num());
        function(context, omp_get_thread_num(), omp_get_num_threads());
        is_member &= !cores->is_borrowed;
        sw_fp_restore(&before);
        SW_HAND_OVER(&tokens[2]);
    }
    SW_TAKE_OVER(&tokens[2]);
}

static void await_change(const atomic_uint *word, unsigned from)
{
    for (unsigned turns = 0; atomic_load_explicit(word, memory_order_acquire) == from;)
        sw_spin(&turns);
}

/* Returns the number of the turn before. */
static unsigned start_turn(kept_region *region, int threads, sw_member_function *function, void *context)
{
    const unsigned before = atomic_load_explicit(&region->turn, memory_order_relaxed);
    region->function = function;
    region->context = context;
    region->threads = threads;
    atomic_store_explicit(&region->turn, before + 1, memory_order_release);
    return before;
}

static void await_members(const kept_region *region, unsigned before)
{
    // Each pass has no branch, so that it asks for all their lines at once.
    for (unsigned turns = 0;; sw_spin(&turns)) {
        bool are_done = true;
        for (int rank = 1; rank < region->size; rank++)
            are_done &=
                atomic_load_explicit(&region->members[rank].turns_done, memory_order_acquire) != before;
        if (are_done)
            return;
    }
}

static void serve(kept_region *region, int rank)
{
    for (unsigned turn = 0;;) {
        await_change(&region->turn, turn);
        if (!region->function)
            return;
        fetch(&region->hints);
        if (rank < region->threads)
            region->function(region->context, rank, region->threads);
        atomic_store_explicit(&region->members[rank].turns_done, ++turn, memory_order_release);
        (void)sw_fp_reset(); // a user's kernel may have changed it
    }
}

static void lead_or_serve(void *context, int rank, int size)
{
    kept = context;
    if (rank > 0) {
        serve(kept, rank);
    } else {
        kept->size = size;
        kept->body(kept->body_context);
        start_turn(kept, 0, NULL, NULL);
    }
    kept = NULL;
}

void sw_team_keep(const sw_cores *cores, int threads, void (*body)(void *context), void *context)
{
    member members[threads];
    for (int rank = 0; rank < threads; rank++)
        atomic_init(&members[rank].turns_done, 0);
    run_region(cores, threads, lead_or_serve,
               &(kept_region){.members = members, .body = body, .body_context = context}, NULL);
}

/* ---- The guest ---- */

void sw_team_offer_seat(int processor)
{
    seat.processor = processor;
}

int sw_team_size(const sw_cores *cores, int asked, int usual, int most)
{
    counts_on_guest = asked <= 0 && usual < most && cores->lends_last &&
                      (seat.absences < MOST_ABSENCES || seat.state == SEAT_TAKEN);
    return asked > 0 ? asked : usual + counts_on_guest;
}

/* The system leaves a running thread where it is, so its own mask need change only for a moment. */
static void move_to(int processor)
{
    cpu_set_t own;
    if (sched_getaffinity(0, sizeof own, &own) != 0 || !CPU_ISSET(processor, &own))
        return;
    bind_to(processor);
    sched_setaffinity(0, sizeof own, &own);
}

static bool change_seat(seat_state from, seat_state to)
{
    return atomic_load_explicit(&seat.state, memory_order_relaxed) == from &&
           atomic_compare_exchange_strong(&seat.state, &from, to);
}

static void serve_as_guest(void)
{
    SW_DEFAULT_FP_ENVIRONMENT();
    kept = seat.region;
    is_member = true;
    seat.function(seat.context, kept->size, kept->size + 1);
    is_member = false;
    kept = NULL;
    atomic_store_explicit(&seat.state, SEAT_TAKEN, memory_order_release);
}

bool sw_team_help(unsigned *turns)
{
    const int processor = atomic_load_explicit(&seat.processor, memory_order_relaxed);
    const bool is_free = processor >= 0 && !kept && !is_member && sw_stack_suits_kernels();
    const bool is_seated = is_free && sched_getcpu() == processor;
    if (is_seated && change_seat(SEAT_INVITED, SEAT_SERVING)) {
        serve_as_guest();
        *turns = 0;
        return true;
    }
    if (is_seated)
        change_seat(SEAT_EMPTY, SEAT_TAKEN);
    else if (is_free && *turns == 0)
        move_to(processor);
    // MPI's progress thread may need this core.
    if (is_seated && *turns % GUEST_SPIN == GUEST_SPIN - 1)
        sched_yield();
    sw_spin(turns);
    return false;
}

/* Returns whether a guest has been at hand. It would be the member after the region's last. */
static bool invite_guest(kept_region *region, sw_member_function *function, void *context)
{
    seat.region = region;
    seat.function = function;
    seat.context = context;
    return atomic_exchange(&seat.state, SEAT_INVITED) == SEAT_TAKEN;
}

/* Takes the invitation back if it still stands. Returns whether it had been accepted. */
static bool has_guest_come(unsigned patience)
{
    for (unsigned turns = 0; turns < patience && seat.state == SEAT_INVITED;)
        sw_spin(&turns);
    const bool has_come = !change_seat(SEAT_INVITED, SEAT_EMPTY);
    seat.absences = has_come ? 0 : seat.absences + (seat.absences < MOST_ABSENCES);
    return has_come;
}

/* ---- Loops ---- */

/* What becomes of a call whose guest does not answer at once. */
typedef enum absence {
    RUNS_WITHOUT,
    MAY_JOIN_LATE, /* those who come do the work of any who do not */
    IS_CALLED_OFF
} absence;

typedef struct team_call {
    sw_team *team;
    int threads;
    sw_member_function *function;
    void *context;
    absence if_absent;
    bool was_called_off;
} team_call;

static void run_in_kept_region(void *context)
{
    const team_call call = *(const team_call *)context;
    const sw_team_hints *hints = call.team->hints;
    kept_region *region = kept;
    bool has_guest = counts_on_guest && call.threads > region->size;
    const bool is_at_hand = has_guest && invite_guest(region, call.function, call.context);
    if (has_guest && call.if_absent != MAY_JOIN_LATE) {
        has_guest = has_guest_come(is_at_hand ? GUEST_PATIENCE : 0);
        if (!has_guest && call.if_absent == IS_CALLED_OFF) {
            ((team_call *)context)->was_called_off = true;
            return;
        }
    }
    const int threads = call.threads > region->size ? region->size + has_guest : call.threads;
    region->hints.count = hints ? hints->count : 0;
    for (size_t h = 0; hints && h < hints->count; h++)
        region->hints.ranges[h] = hints->ranges[h];
    const unsigned before = start_turn(region, threads, call.function, call.context);
    call.function(call.context, 0, threads);
    await_members(region, before);
    const bool was_absent = has_guest && call.if_absent == MAY_JOIN_LATE && !has_guest_come(0);
    for (unsigned turns = 0; has_guest && seat.state == SEAT_SERVING;)
        sw_spin(&turns);
    call.team->threads_used = threads - was_absent;
}

static void run_call(team_call *call)
{
    sw_team *team = call->team;
    if (call->threads <= 1) {
        call->function(call->context, 0, 1);
    } else if (kept) {
        run_in_kept_region(call);
    } else if (counts_on_guest) {
        sw_team_keep(team->cores, team->size - 1, run_in_kept_region, call);
    } else {
        team->threads_used = call->threads;
        run_region(team->cores, call->threads, call->function, call->context, team->hints);
    }
}

void sw_team_run(sw_team *team, int threads, sw_member_function *function, void *context)
{
    run_call(&(team_call){team, threads < team->size ? threads : team->size, function, context, RUNS_WITHOUT,
                          false});
}

bool sw_team_try_run(sw_team *team, sw_member_function *function, void *context)
{
    team_call call = {team, team->size, function, context, IS_CALLED_OFF, false};
    run_call(&call);
    return !call.was_called_off;
}

static void meet(kept_region *region, int size)
{
    const unsigned before = region->barriers;
    if (++region->arrived < size) {
        await_change(&region->barriers, before);
        return;
    }
    region->arrived = 0;
    region->barriers = before + 1;
}

void sw_team_barrier(int size)
{
    if (size == 1)
        return;
    if (kept) {
        meet(kept, size);
        return;
    }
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
    run_call(&(team_call){team, team->size, take_chunks, &loop, MAY_JOIN_LATE, false});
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

size_t sw_team_least_bytes(void)
{
    return kept ? SW_TEAM_MIN_BYTES / 4 : SW_TEAM_MIN_BYTES;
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
