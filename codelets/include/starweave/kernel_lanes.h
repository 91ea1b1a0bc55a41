/** @file
 * Inner loops that a GPU shares among several threads, such as over a matrix row or an atom's neighbours.
 *
 *     double sum = 0;
 *     SW_FOR(k, row[i], row[i + 1], SW_SUM_OF(sum))
 *         sum += a[k] * x[column[k]];
 *     y[i] = sum;
 *
 * The order is the same on every device. The range is cut into segments of 128, and a segment's iteration
 * `m` goes to lane `m % 8`. Each lane has its own copy of the listed variables, and runs its iterations in
 * ascending order. The copies are joined as ((0 + 4) + (2 + 6)) + ((1 + 5) + (3 + 7)), and then to the
 * variable.
 */
#ifndef STARWEAVE_KERNEL_LANES_H
#define STARWEAVE_KERNEL_LANES_H

#include <starweave/kernel_atomic.h>
#include <starweave/kernel_macros.h>

/** In a kernel: runs the next statement for `int64_t k` from `begin` up to `end`, which are read once. One or
 * more of SW_SUM_OF(), SW_MIN_OF() and SW_MAX_OF() follow. The statement may `continue`, but not `break`. */
#define SW_FOR(k, begin, end, ...) SW_FOR_(k, begin, end, __VA_ARGS__)

/** Scalar variables that an SW_FOR() adds to. A lane's copy starts as -0.0, or 0. */
#define SW_SUM_OF(...) SW_LANE_LIST_(0, __VA_ARGS__)

/** Scalar variables that an SW_FOR() lowers. A lane's copy starts as the variable. Copies are joined in IEEE
 * 754's total order. */
#define SW_MIN_OF(...) SW_LANE_LIST_(1, __VA_ARGS__)

/** The same for variables that it raises. */
#define SW_MAX_OF(...) SW_LANE_LIST_(2, __VA_ARGS__)

/** @cond */
// clang-format off
/* The loops are written for any number of threads to an iteration. A CPU has one; a GPU's forms of the names
 * below are in codelets/shared/kernel/lanes.cuh.
 *
 * GCC takes a segment in one counted loop, which it can vectorise: iteration `m` reads its lane's copy from
 * place `m`, and leaves it at place `m + 8`. So the lanes end in the last eight places, rotated, and a
 * rotation of the lanes only swaps the operands of some joins. Clang does better with rounds of 8, whose
 * copies stay where they are, in registers. A GPU makes each turn of a round a part of its own: none then
 * depends on whether another runs, and their loads are in flight together. */
#ifdef __clang__
enum { sw_lanes_round_ = 8, sw_lanes_shift_ = 0, sw_lanes_places_ = 8 + 1 };
SW_INLINE_ int sw_lanes_turns_(SW_UNUSED_ int count) { return 8; }
SW_INLINE_ bool sw_lanes_go_on_(int round, int count) { return round < count; }
SW_INLINE_ bool sw_lanes_run_(int round, int64_t turn, int count) { return round + turn < count; }
#else
enum { sw_lanes_round_ = 128, sw_lanes_shift_ = 8, sw_lanes_places_ = 128 + 8 + 1 };
SW_INLINE_ int sw_lanes_turns_(int count) { return count; }
SW_INLINE_ bool sw_lanes_go_on_(int round, SW_UNUSED_ int count) { return round == 0; }
SW_INLINE_ bool sw_lanes_run_(SW_UNUSED_ int round, SW_UNUSED_ int64_t turn, SW_UNUSED_ int count) { return true; }
#endif
enum { sw_lanes_span_ = 128, sw_lanes_parts_ = 1 };
SW_INLINE_ int sw_lanes_count_(int64_t segment, int64_t end)
{
    const uint64_t left = (uint64_t)end - (uint64_t)segment;
    return (int)(left < 128 ? left : 128);
}
SW_INLINE_ int64_t sw_lanes_index_(int64_t segment, int round, int64_t turn) { return segment + round + turn; }
SW_INLINE_ int64_t sw_lanes_from_(int64_t turn) { return turn; }
SW_INLINE_ int64_t sw_lanes_to_(int64_t turn) { return turn + sw_lanes_shift_; }

#define SW_LANE_LIST_(how, ...) SW_REST_(~ SW_EACH_(SW_LANE_ENTRY_, how, __VA_ARGS__))
#define SW_LANE_ENTRY_(how, variable, number) , (how, variable)
#define SW_REST_(...) SW_REST_OF_(__VA_ARGS__)
#define SW_REST_OF_(first, ...) __VA_ARGS__
#define SW_LANE_ASPECT_(head, entry, number) SW_LANE_CALL_(SW_OPEN_ head, number, SW_OPEN_ entry)
#define SW_LANE_CALL_(...) SW_LANE_APPLY_(__VA_ARGS__)
#define SW_LANE_APPLY_(aspect, k, number, how, variable)                                                     \
    aspect(sw_copies_##number##_of_##k, sw_open_##number##_of_##k, k, how, variable)
#define SW_LANE_TYPE_(variable)                                                                              \
    (int)sizeof(variable), (__typeof__(variable))0.5 > 0, (__typeof__(variable))-1 < 1
#define SW_LANE_COPIES_(copies, open, k, how, variable)                                                      \
    for (__typeof__(variable) copies[sw_lanes_places_],                                                      \
         *open = (sw_lanes_start_(&(variable), copies, 0, how, SW_LANE_TYPE_(variable)), copies); open;      \
         sw_lanes_join_(&(variable), copies, sw_lanes_count_(sw_segment_of_##k, sw_end_of_##k), how,         \
                        SW_LANE_TYPE_(variable)), open = 0)
#define SW_LANE_LOAD_(copies, open, k, how, variable) (variable) = copies[sw_lanes_from_(sw_turn_of_##k)],
#define SW_LANE_STORE_(copies, open, k, how, variable) copies[sw_lanes_to_(sw_turn_of_##k)] = (variable),
#define SW_FOR_(k, begin, end, ...)                                                                          \
    for (int64_t sw_segment_of_##k = (int64_t)(begin), sw_end_of_##k = (int64_t)(end);                       \
         sw_segment_of_##k < sw_end_of_##k; sw_segment_of_##k += sw_lanes_span_)                             \
        SW_EACH_(SW_LANE_ASPECT_, (SW_LANE_COPIES_, k), __VA_ARGS__)                                         \
        for (int sw_round_of_##k = 0, sw_count_of_##k = sw_lanes_count_(sw_segment_of_##k, sw_end_of_##k);   \
             sw_lanes_go_on_(sw_round_of_##k, sw_count_of_##k); sw_round_of_##k += sw_lanes_round_)          \
            for (int sw_part_of_##k = 0; sw_part_of_##k < sw_lanes_parts_; sw_part_of_##k++)                 \
            for (int64_t sw_turn_of_##k = sw_part_of_##k, k = 0;                                             \
                 sw_turn_of_##k < sw_part_of_##k + sw_lanes_turns_(sw_count_of_##k) &&                       \
                     sw_lanes_run_(SW_LANE_AT_(k)) &&                                                        \
                     (k = sw_lanes_index_(sw_segment_of_##k, sw_round_of_##k, sw_turn_of_##k), (void)k,      \
                      SW_EACH_(SW_LANE_ASPECT_, (SW_LANE_LOAD_, k), __VA_ARGS__) 1);                         \
                 SW_EACH_(SW_LANE_ASPECT_, (SW_LANE_STORE_, k), __VA_ARGS__) sw_turn_of_##k++)
#define SW_LANE_AT_(k) sw_round_of_##k, sw_turn_of_##k, sw_count_of_##k

/* A `break` leaves places unset. The library refuses that in clearer words than a warning here. */
#pragma GCC diagnostic push
#if !defined __clang__ && !defined __CUDACC__
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#pragma GCC diagnostic ignored "-Wuninitialized"
#endif
SW_INLINE_ void sw_lanes_get_(void *copy, void *place, size_t size) { __builtin_memcpy(copy, place, size); }
#pragma GCC diagnostic pop

/* `c` holds the lanes' copies after `done` iterations, and then the variable's own value. */
// NOLINTBEGIN(bugprone-macro-parentheses)
#define SW_LANE_FUNCTIONS_(name, type, adder, key)                                                           \
    SW_INLINE_ type sw_lanes_pair_##name##_(int how, type a, type b)                                         \
    {                                                                                                        \
        return how == 0 ? (type)((adder)a + (adder)b) : (key(b) < key(a)) == (how == 1) ? b : a;             \
    }                                                                                                        \
    SW_INLINE_ void sw_lanes_##name##_(bool joins, void *variable, void *copies, int64_t done, int how)      \
    {                                                                                                        \
        type c[9];                                                                                           \
        if (joins) {                                                                                         \
            __builtin_memcpy(&c[8], SW_LANE_PLACE_(sw_lanes_places_ - 1), sizeof *c);                        \
            SW_LANE_EIGHT_(SW_LANE_GET_)                                                                     \
            SW_LANE_PAIR_(name, 0, 4) SW_LANE_PAIR_(name, 2, 6) SW_LANE_PAIR_(name, 0, 2)                    \
            SW_LANE_PAIR_(name, 1, 5) SW_LANE_PAIR_(name, 3, 7) SW_LANE_PAIR_(name, 1, 3)                    \
            SW_LANE_PAIR_(name, 0, 1) SW_LANE_PAIR_(name, 8, 0)                                              \
            __builtin_memcpy(variable, &c[8], sizeof *c);                                                    \
        } else {                                                                                             \
            __builtin_memcpy(&c[8], variable, sizeof *c);                                                    \
            c[0] = c[1] = c[2] = c[3] = c[4] = c[5] = c[6] = c[7] = how == 0 ? (type)-0.0F : c[8];           \
            __builtin_memcpy(SW_LANE_PLACE_(sw_lanes_places_ - 1), &c[8], sizeof *c);                        \
            SW_LANE_EIGHT_(SW_LANE_PUT_)                                                                     \
        }                                                                                                    \
    }
#define SW_LANE_EIGHT_(m) m(0) m(1) m(2) m(3) m(4) m(5) m(6) m(7)
#define SW_LANE_PLACE_(n) ((char *)copies + (n) * (int64_t)sizeof *c)
#define SW_LANE_GET_(n) sw_lanes_get_(&c[n], SW_LANE_PLACE_(done * (sw_lanes_shift_ / 8) + n), sizeof *c);
#define SW_LANE_PUT_(n) __builtin_memcpy(SW_LANE_PLACE_(n), &c[n], sizeof *c);
#define SW_LANE_PAIR_(name, a, b) c[a] = sw_lanes_pair_##name##_(how, c[a], c[b]);
#define SW_LANE_INTEGERS_(bits)                                                                              \
    SW_LANE_FUNCTIONS_(i##bits, int##bits##_t, uint64_t, ) SW_LANE_FUNCTIONS_(u##bits, uint##bits##_t, uint64_t, )
SW_LANE_INTEGERS_(8) SW_LANE_INTEGERS_(16) SW_LANE_INTEGERS_(32) SW_LANE_INTEGERS_(64)
SW_LANE_FUNCTIONS_(i128, __int128_t, __uint128_t, ) SW_LANE_FUNCTIONS_(u128, __uint128_t, __uint128_t, )
SW_LANE_FUNCTIONS_(truth, bool, int, )
SW_LANE_FUNCTIONS_(f32, float, float, sw_total_orderf_)
SW_LANE_FUNCTIONS_(f64, double, double, sw_total_order_)
// NOLINTEND(bugprone-macro-parentheses)

/* A GPU reads the macros' expansion, so the type is told apart by constants, and not by _Generic. */
#define SW_LANE_CASE_(condition, name) if (condition) sw_lanes_##name##_(joins, variable, copies, done, how); else
#define SW_LANE_DISPATCH_(function, value)                                                                   \
    SW_INLINE_ void function(void *variable, void *copies, int64_t done, int how, int size, bool is_real,    \
                             bool is_signed)                                                                 \
    {                                                                                                        \
        const bool joins = value;                                                                            \
        SW_LANE_CASE_(is_real && size == 8, f64) SW_LANE_CASE_(is_real && size == 4, f32)                    \
        SW_LANE_CASE_(is_real && size == 1, truth) /* a bool is not 0 after taking 0.5 either */             \
        SW_LANE_CASE_(is_signed && size == 16, i128) SW_LANE_CASE_(size == 16, u128)                         \
        SW_LANE_CASE_(is_signed && size == 8, i64) SW_LANE_CASE_(is_signed && size == 4, i32)                \
        SW_LANE_CASE_(is_signed && size == 2, i16) SW_LANE_CASE_(is_signed && size == 1, i8)                 \
        SW_LANE_CASE_(size == 8, u64) SW_LANE_CASE_(size == 4, u32) SW_LANE_CASE_(size == 2, u16)            \
        sw_lanes_u8_(joins, variable, copies, done, how);                                                    \
    }
SW_LANE_DISPATCH_(sw_lanes_start_, false)
SW_LANE_DISPATCH_(sw_lanes_join_, true)
// clang-format on
/** @endcond */

#endif
