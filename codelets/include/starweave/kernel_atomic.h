/** @file
 * Atomic updates, for kernels and their preambles. `target` points to a 32- or 64-bit integer, a float or a
 * double, and each call returns what it held before. They order no other access. Integer sums wrap around.
 * Floating-point sums depend on the order of arrival. Minimum and maximum do not: they follow IEEE 754's
 * total order, -NaN < -infinity < -0.0 < 0.0 < infinity < NaN.
 */
#ifndef STARWEAVE_KERNEL_ATOMIC_H
#define STARWEAVE_KERNEL_ATOMIC_H

#include <stdbool.h>
#include <stdint.h>

/** @cond */
// clang-format off
#ifdef __cplusplus
#define SW_ATOMIC_NAME_(operation, suffix) sw_atomic_##operation
#else
#define SW_ATOMIC_NAME_(operation, suffix) sw_atomic_##operation##_##suffix##_
#endif

static inline int64_t sw_total_order_(double value)
{
    int64_t bits;
    __builtin_memcpy(&bits, &value, sizeof bits);
    return bits < 0 ? bits ^ INT64_MAX : bits;
}

static inline int32_t sw_total_orderf_(float value)
{
    int32_t bits;
    __builtin_memcpy(&bits, &value, sizeof bits);
    return bits < 0 ? bits ^ INT32_MAX : bits;
}

// NOLINTBEGIN(bugprone-macro-parentheses,readability-non-const-parameter)
#define SW_ATOMIC_LOOP_(operation, type, suffix, needed, result)                                             \
    static inline type SW_ATOMIC_NAME_(operation, suffix)(type *sw_target, type sw_value)                    \
    {                                                                                                        \
        type sw_old;                                                                                         \
        __atomic_load(sw_target, &sw_old, __ATOMIC_RELAXED);                                                 \
        while (needed) {                                                                                     \
            type sw_new = result;                                                                            \
            if (__atomic_compare_exchange(sw_target, &sw_old, &sw_new, true, __ATOMIC_RELAXED,               \
                                          __ATOMIC_RELAXED))                                                 \
                break;                                                                                       \
        }                                                                                                    \
        return sw_old;                                                                                       \
    }
#define SW_ATOMIC_EXTREMES_(type, suffix, key)                                                               \
    SW_ATOMIC_LOOP_(min, type, suffix, key(sw_value) < key(sw_old), sw_value)                                \
    SW_ATOMIC_LOOP_(max, type, suffix, key(sw_value) > key(sw_old), sw_value)
#define SW_ATOMIC_INTEGER_(type, suffix)                                                                     \
    SW_ATOMIC_EXTREMES_(type, suffix, )                                                                      \
    static inline type SW_ATOMIC_NAME_(add, suffix)(type *sw_target, type sw_value)                          \
    {                                                                                                        \
        return __atomic_fetch_add(sw_target, sw_value, __ATOMIC_RELAXED);                                    \
    }
#define SW_ATOMIC_REAL_(type, suffix, key)                                                                   \
    SW_ATOMIC_EXTREMES_(type, suffix, key) SW_ATOMIC_LOOP_(add, type, suffix, true, sw_old + sw_value)

SW_ATOMIC_INTEGER_(int, i)
SW_ATOMIC_INTEGER_(unsigned, u)
SW_ATOMIC_INTEGER_(long, l)
SW_ATOMIC_INTEGER_(unsigned long, ul)
SW_ATOMIC_INTEGER_(long long, ll)
SW_ATOMIC_INTEGER_(unsigned long long, ull)
SW_ATOMIC_REAL_(float, f, sw_total_orderf_)
SW_ATOMIC_REAL_(double, d, sw_total_order_)
// NOLINTEND(bugprone-macro-parentheses,readability-non-const-parameter)

/* NVRTC gets a body with its macros expanded, and has no _Generic. There __builtin_choose_expr is a macro
 * that takes its last operand, the name of a set of overloads. */
#ifndef __cplusplus
enum { sw_device_atomic_add, sw_device_atomic_min, sw_device_atomic_max };
#define SW_ATOMIC_(name, device_name, target)                                                                \
    __builtin_choose_expr(1, _Generic(*(target), int: name##i_, unsigned: name##u_, long: name##l_,          \
                                      unsigned long: name##ul_, long long: name##ll_,                        \
                                      unsigned long long: name##ull_, float: name##f_, double: name##d_),    \
                          device_name)
// clang-format on
#endif
/** @endcond */

#ifndef __cplusplus
/** Adds `value` to `*target`. */
#define sw_atomic_add(target, value) SW_ATOMIC_(sw_atomic_add_, sw_device_atomic_add, target)(target, value)

/** Lowers `*target` to `value`, if that is less. */
#define sw_atomic_min(target, value) SW_ATOMIC_(sw_atomic_min_, sw_device_atomic_min, target)(target, value)

/** Raises `*target` to `value`, if that is greater. */
#define sw_atomic_max(target, value) SW_ATOMIC_(sw_atomic_max_, sw_device_atomic_max, target)(target, value)
#endif

#endif
