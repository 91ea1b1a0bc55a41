/* The GPU's side of <starweave/kernel_lanes.h>. SW_THREADS_PER_ITERATION neighbouring threads run the whole
 * body in step, with the same values, and part only inside an SW_FOR. Fewer than 8 take several lanes each,
 * in turns. More than 8 take several segments at once. */
#ifndef SW_CODELETS_KERNEL_LANES_CUH
#define SW_CODELETS_KERNEL_LANES_CUH

#include "codelets/base/step.h"
#include "codelets/gpu/warp.cuh"

#ifndef SW_THREADS_PER_ITERATION
#define SW_THREADS_PER_ITERATION 1
#endif

constexpr unsigned sw_group = SW_THREADS_PER_ITERATION;
constexpr int sw_lane_count = 8;
constexpr int sw_segment = 128;
constexpr int sw_lane_threads = sw_group < sw_lane_count ? sw_group : sw_lane_count;
constexpr int sw_own_lanes = sw_lane_count / sw_lane_threads;
constexpr int sw_segments_at_once = sw_group / sw_lane_threads;
constexpr int sw_lanes_span_ = sw_segments_at_once * sw_segment;
/* A thread that shares an iteration has the loads of two turns of each of its lanes in flight. */
constexpr int sw_lane_depth = sw_group > 1 ? 2 : 1;
constexpr int sw_lanes_parts_ = sw_own_lanes * sw_lane_depth;
constexpr int sw_lanes_places_ = sw_lane_count + 1;

/* Hidden from the compiler, which would unroll the rounds, at a cost to every short loop. */
#define sw_lanes_round_ sw_opaque(sw_lane_count *sw_lane_depth)

__forceinline__ sw_lane_mask sw_group_mask()
{
    return sw_all_lanes >> (sw_warp_size - sw_group) << (threadIdx.x % sw_warp_size / sw_group * sw_group);
}

/* Calls `exchange` with a mask that has this thread's group. Groups that name themselves take turns, so those
 * that are here together share one. */
template <class Exchange> __forceinline__ auto sw_in_groups(Exchange exchange)
{
    if constexpr (sw_group == sw_warp_size)
        return exchange(sw_all_lanes);
    const sw_lane_mask present = sw_active_lanes();
    if (__builtin_expect(sw_vote_all(!(sw_group_mask() & ~present), present), true))
        return exchange(present);
    return exchange(sw_group_mask());
}

/* Every thread of an iteration calls it. */
__forceinline__ bool sw_any_lane(bool condition)
{
    if constexpr (sw_group == 1)
        return condition;
    return sw_in_groups([=](sw_lane_mask mask) { return sw_ballot(condition, mask); }) & sw_group_mask();
}

/* Moves a value between a warp's threads, with a call such as sw_shuffle() for each of its words. */
template <class Value, class Shuffle> __forceinline__ Value sw_shuffled(Value value, Shuffle shuffle)
{
    unsigned words[(sizeof value + 3) / 4] = {};
    memcpy(words, &value, sizeof value);
#pragma unroll
    for (unsigned &word : words)
        word = shuffle(word);
    memcpy(&value, words, sizeof value);
    return value;
}

__forceinline__ int64_t sw_own_segment(int64_t segment)
{
    return segment + threadIdx.x % sw_group / sw_lane_count * sw_segment;
}

__forceinline__ int sw_place_in_segment(int round, int turn)
{
    return round + turn * sw_lane_threads + threadIdx.x % sw_lane_threads;
}

/* The turn is added last, so that the addresses of a round differ by constants. */
__forceinline__ int64_t sw_lanes_index_(int64_t segment, int round, int turn)
{
    return sw_own_segment(segment) + unsigned(sw_place_in_segment(round, 0)) + turn * sw_lane_threads;
}

__forceinline__ int sw_lanes_count_(int64_t segment, int64_t end)
{
    return min(end - sw_own_segment(segment), int64_t{sw_segment});
}

__forceinline__ bool sw_lanes_go_on_(int round, int count)
{
    return round < count;
}

__forceinline__ int sw_lanes_turns_(int)
{
    return 1;
}

__forceinline__ bool sw_lanes_run_(int round, int turn, int count)
{
    return sw_place_in_segment(round, turn) < count;
}

__forceinline__ int sw_lanes_from_(int turn)
{
    return turn % sw_own_lanes;
}

__forceinline__ int sw_lanes_to_(int turn)
{
    return sw_lanes_from_(turn);
}

template <class Scalar> __forceinline__ auto sw_total_order(Scalar value)
{
    if constexpr (Scalar(0.5) == 0 || sizeof value < 4) {
        return value;
    } else if constexpr (sizeof value == 4) {
        const int bits = __float_as_int(value);
        return bits < 0 ? bits ^ 0x7FFFFFFF : bits;
    } else {
        const long long bits = __double_as_longlong(value);
        return bits < 0 ? bits ^ 0x7FFFFFFFFFFFFFFF : bits;
    }
}

/* `how` is 0 for a sum, 1 for a minimum and 2 for a maximum. */
template <class Scalar> __forceinline__ Scalar sw_lanes_pair(int how, Scalar a, Scalar b)
{
    return how == 0 ? Scalar(a + b) : (sw_total_order(b) < sw_total_order(a)) == (how == 1) ? b : a;
}

template <class Scalar>
__forceinline__ void sw_lanes_start_(Scalar *variable, Scalar *copies, int, int how, int, bool, bool)
{
#pragma unroll
    for (int turn = 0; turn < sw_own_lanes; turn++)
        copies[turn] = how == 0 ? Scalar(-0.0F) : *variable;
    copies[sw_lane_count] = *variable;
}

template <class Scalar>
__forceinline__ void sw_lanes_join_(Scalar *variable, Scalar *copies, int, int how, int, bool, bool)
{
#pragma unroll
    for (int distance = sw_own_lanes / 2; distance > 0; distance /= 2)
#pragma unroll
        for (int turn = 0; turn < distance; turn++)
            copies[turn] = sw_lanes_pair(how, copies[turn], copies[turn + distance]);
    const auto join = [=](sw_lane_mask mask) {
        Scalar joined = copies[0];
#pragma unroll
        for (int distance = sw_lane_threads / 2; distance > 0; distance /= 2)
            joined = sw_lanes_pair(how, joined, sw_shuffled(joined, [&](unsigned word) {
                                       return sw_shuffle_xor(word, distance, mask);
                                   }));
        Scalar all = copies[sw_lane_count];
#pragma unroll
        for (int segment = 0; segment < sw_segments_at_once; segment++)
            all = sw_lanes_pair(how, all, sw_shuffled(joined, [&](unsigned word) {
                                    return sw_segments_at_once == 1
                                               ? word
                                               : sw_shuffle(word, segment * sw_lane_count, mask, sw_group);
                                }));
        return all;
    };
    *variable = sw_group == 1 ? join(0) : sw_in_groups(join);
}

#define sw_c_sw_any_lane sw_any_lane
#define sw_c_sw_lanes_count_ sw_lanes_count_
#define sw_c_sw_lanes_from_ sw_lanes_from_
#define sw_c_sw_lanes_to_ sw_lanes_to_
#define sw_c_sw_lanes_go_on_ sw_lanes_go_on_
#define sw_c_sw_lanes_parts_ sw_lanes_parts_
#define sw_c_sw_lanes_places_ sw_lanes_places_
#define sw_c_sw_lanes_round_ sw_lanes_round_
#define sw_c_sw_lanes_run_ sw_lanes_run_
#define sw_c_sw_lanes_index_ sw_lanes_index_
#define sw_c_sw_lanes_join_ sw_lanes_join_
#define sw_c_sw_lanes_span_ sw_lanes_span_
#define sw_c_sw_lanes_start_ sw_lanes_start_
#define sw_c_sw_lanes_turns_ sw_lanes_turns_

#endif
