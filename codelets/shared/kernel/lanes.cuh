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
constexpr int sw_lanes_step_ = sw_group < sw_lane_count ? sw_group : sw_lane_count;
constexpr int sw_lanes_turns_ = sw_lane_count / sw_lanes_step_;
constexpr int sw_segments_at_once = sw_group / sw_lanes_step_;
constexpr int sw_lanes_span_ = sw_segments_at_once * sw_segment;

__forceinline__ sw_lane_mask sw_group_mask()
{
    return sw_all_lanes >> (sw_warp_size - sw_group) << (threadIdx.x % sw_warp_size / sw_group * sw_group);
}

/* Every thread of an iteration calls it. */
__forceinline__ bool sw_any_lane(bool condition)
{
    return sw_group == 1 ? condition : __any_sync(sw_group_mask(), condition);
}

/* Moves a value between a warp's threads, with a call such as __shfl_sync() for each of its words. */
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

/* `at` counts from the start of the segment, for the group's first thread. */
__forceinline__ int64_t sw_lanes_index_(int64_t segment, int at)
{
    return sw_own_segment(segment) + threadIdx.x % sw_lanes_step_ + at;
}

__forceinline__ int sw_lanes_count_(int64_t segment, int64_t end)
{
    return min(end - sw_own_segment(segment), int64_t{sw_segment});
}

__forceinline__ bool sw_lanes_have_(int at, int count)
{
    return at < count - int(threadIdx.x % sw_lanes_step_);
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
__forceinline__ void sw_lanes_start_(Scalar *variable, Scalar *copies, int how, int, bool, bool)
{
#pragma unroll
    for (int turn = 0; turn < sw_lanes_turns_; turn++)
        copies[turn] = how == 0 ? Scalar(-0.0F) : *variable;
    copies[sw_lane_count] = *variable;
}

template <class Scalar>
__forceinline__ void sw_lanes_join_(Scalar *variable, Scalar *copies, int how, int, bool, bool)
{
#pragma unroll
    for (int distance = sw_lanes_turns_ / 2; distance > 0; distance /= 2)
#pragma unroll
        for (int turn = 0; turn < distance; turn++)
            copies[turn] = sw_lanes_pair(how, copies[turn], copies[turn + distance]);
    Scalar joined = copies[0];
#pragma unroll
    for (int distance = sw_lanes_step_ / 2; distance > 0; distance /= 2)
        joined = sw_lanes_pair(how, joined, sw_shuffled(joined, [&](unsigned word) {
                                   return __shfl_xor_sync(sw_group_mask(), word, distance);
                               }));
    *variable = copies[sw_lane_count];
#pragma unroll
    for (int segment = 0; segment < sw_segments_at_once; segment++)
        *variable = sw_lanes_pair(how, *variable, sw_shuffled(joined, [&](unsigned word) {
                                      return sw_segments_at_once == 1
                                                 ? word
                                                 : __shfl_sync(sw_group_mask(), word, segment * sw_lane_count,
                                                               sw_group);
                                  }));
}

#define sw_c_sw_lanes_count_ sw_lanes_count_
#define sw_c_sw_lanes_have_ sw_lanes_have_
#define sw_c_sw_lanes_index_ sw_lanes_index_
#define sw_c_sw_lanes_join_ sw_lanes_join_
#define sw_c_sw_lanes_span_ sw_lanes_span_
#define sw_c_sw_lanes_start_ sw_lanes_start_
#define sw_c_sw_lanes_step_ sw_lanes_step_
#define sw_c_sw_lanes_turns_ sw_lanes_turns_

#endif
