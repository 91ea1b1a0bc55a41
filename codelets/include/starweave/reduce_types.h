/** @file
 * The types of reductions, which sw_reduce() and kernels share.
 */
#ifndef STARWEAVE_REDUCE_TYPES_H
#define STARWEAVE_REDUCE_TYPES_H

#include <starweave/types.h>

SW_BEGIN_DECLS

/** How items are combined, and what no items give. */
typedef enum sw_reduction {
    SW_SUM = 1,       /**< No items give 0. */
    SW_MIN,           /**< No items give the type's greatest integer, or +infinity. */
    SW_MAX,           /**< No items give the type's least integer, or -infinity. */
    SW_COUNT_NONZERO, /**< Into SW_I64 or SW_U64, by sw_reduce() and sw_reduce_blocks() only. A NaN counts,
                           and -0.0 does not. */
    SW_SUM_FAST,      /**< A sum in whatever order is fastest: floating-point results may differ between runs,
                           and a GPU may take subnormal SW_F32 values for 0. Only combining scatters gain. */
    SW_MINLOC,        /**< SW_MIN and the lowest position that has it, as an sw_location. Not for scans and
                           scatters. */
    SW_MAXLOC,        /**< The same for SW_MAX. */
    SW_SUM_EXACT /**< The true sum, rounded once to nearest, so it depends on no order. A sum of 0 is +0.0.
                      Integers wrap. Not for scans and scatters. */
} sw_reduction;

/** A scalar of any type, in the member of that name. Its other bytes are 0. */
typedef union sw_number {
    /** @cond */
    double f64;
    float f32;
    int64_t i64;
    int32_t i32;
    int16_t i16;
    int8_t i8;
    uint64_t u64;
    uint32_t u32;
    uint16_t u16;
    uint8_t u8;
    /** @endcond */
} sw_number;

/** A minimum or maximum, and where it is. An array of these is any whose items have 16 bytes for each of the
 * source's components, such as SW_I64 of width 2. */
typedef struct sw_location {
    sw_number value;
    int64_t position; /**< Counted from the destination's index base. No items give one less than that. */
} sw_location;

SW_END_DECLS
#endif
