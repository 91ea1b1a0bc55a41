/* Lets NVRTC read a kernel as the host's compiler did. The kernel's macros have been expanded already, so
 * what the C library's expand to must be known here too. */
#ifndef SW_CODELETS_KERNEL_DIALECT_CUH
#define SW_CODELETS_KERNEL_DIALECT_CUH

#include "codelets/core/step.h"
#include "codelets/kernel/atomic.cuh"

typedef long intptr_t;
typedef long ptrdiff_t;

#define _Alignas alignas
#define _Alignof alignof
#define _Bool bool
#define _Static_assert static_assert
#define restrict __restrict__

#define __builtin_inff() __builtin_bit_cast(float, 0x7F800000)
#define __builtin_inf() __builtin_bit_cast(double, 0x7FF0000000000000)
#define __builtin_huge_valf() __builtin_inff()
#define __builtin_huge_val() __builtin_inf()
#define __builtin_nanf(payload) __builtin_bit_cast(float, 0x7FC00000)
#define __builtin_nan(payload) __builtin_bit_cast(double, 0x7FF8000000000000)
#define __builtin_offsetof(type, member) ((size_t) & ((type *)0)->member)
#define __builtin_isfinite(x) ((int)isfinite(x))
#define __builtin_isinf(x) ((int)isinf(x))
#define __builtin_isinf_sign(x) sw_infinite_sign(x)
#define __builtin_isnan(x) ((int)isnan(x))
#define __builtin_signbit(x) ((int)signbit(x))
#define __builtin_clz(x) __clz(x)
#define __builtin_clzll(x) __clzll(x)
#define __builtin_ctz(x) (__ffs(x) - 1)
#define __builtin_ctzll(x) (__ffsll(x) - 1)
#define __builtin_popcount(x) __popc(x)
#define __builtin_popcountll(x) __popcll(x)

__forceinline__ int sw_infinite_sign(double x)
{
    return !isinf(x) ? 0 : x < 0 ? -1 : 1;
}

// clang-format off
#define SW_UNARY_MATH(each)                                                                                  \
    each(acos) each(acosh) each(asin) each(asinh) each(atan) each(atanh) each(cbrt) each(ceil) each(cos)     \
    each(cosh) each(erf) each(erfc) each(exp) each(exp2) each(expm1) each(fabs) each(floor) each(ilogb)      \
    each(lgamma) each(llrint) each(llround) each(log) each(log10) each(log1p) each(log2) each(logb)          \
    each(lrint) each(lround) each(nearbyint) each(rint) each(round) each(sin) each(sinh) each(sqrt)          \
    each(tan) each(tanh) each(tgamma) each(trunc)
#define SW_BINARY_MATH(each)                                                                                 \
    each(atan2) each(copysign) each(fdim) each(fmax) each(fmin) each(fmod) each(hypot) each(nextafter)       \
    each(pow) each(remainder)
#define SW_OTHER_MATH(each)                                                                                  \
    each(abs) each(fma) each(frexp) each(isfinite) each(isinf) each(isnan) each(ldexp) each(modf)            \
    each(scalbn) each(signbit)

/* C has no overloads: `sqrt(1.0f)` is a double. C kernels live in here, where these hide CUDA's. */
namespace sw_c
{
#define SW_UNARY(name) __forceinline__ auto name(double x) { return ::name(x); }
#define SW_BINARY(name) __forceinline__ double name(double x, double y) { return ::name(x, y); }
SW_UNARY_MATH(SW_UNARY)
SW_BINARY_MATH(SW_BINARY)
__forceinline__ int abs(int x) { return ::abs(x); }
__forceinline__ double fma(double x, double y, double z) { return ::fma(x, y, z); }
__forceinline__ double frexp(double x, int *power) { return ::frexp(x, power); }
__forceinline__ double ldexp(double x, int power) { return ::ldexp(x, power); }
__forceinline__ double modf(double x, double *whole) { return ::modf(x, whole); }
__forceinline__ double scalbn(double x, int power) { return ::scalbn(x, power); }
}

namespace sw_cplusplus::std
{
#define SW_USING(name) using ::name;
SW_UNARY_MATH(SW_USING) SW_BINARY_MATH(SW_USING) SW_OTHER_MATH(SW_USING)
using ::int8_t, ::int16_t, ::int32_t, ::int64_t, ::uint8_t, ::uint16_t, ::uint32_t, ::uint64_t;
using ::ptrdiff_t, ::size_t;
template <class Type> constexpr const Type &min(const Type &a, const Type &b) { return b < a ? b : a; }
template <class Type> constexpr const Type &max(const Type &a, const Type &b) { return a < b ? b : a; }
}
// clang-format on

#endif
