/* Lets NVRTC read a kernel as the host's compiler did. The kernel's macros have been expanded already, so
 * what the C library's expand to must be known here too. */
#ifndef SW_CODELETS_KERNEL_DIALECT_CUH
#define SW_CODELETS_KERNEL_DIALECT_CUH

#include "codelets/base/step.h"
#include "codelets/shared/kernel/atomic.cuh"
#include "codelets/shared/kernel/c_types.cuh"

typedef long intptr_t;
typedef long ptrdiff_t;

#define _Alignas alignas
#define _Alignof alignof
#define _Bool bool
#define _Static_assert static_assert
#define __null nullptr
template <class Type> Type sw_referent(Type &);
#define __typeof__(lvalue) decltype(sw_referent(lvalue))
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

/* The C library, under the names that lib/jit/translate.h gives. C has no overloads: `sqrt(1.0f)` is a
 * double. */
namespace sw_c
{
#define SW_FUNCTION(name, parameters, arguments)                                                             \
    __forceinline__ auto sw_c_##name parameters { return ::name arguments; }
#define SW_UNARY(name) SW_FUNCTION(name, (double x), (x)) SW_FUNCTION(name##f, (float x), (x))
#define SW_BINARY(name)                                                                                      \
    SW_FUNCTION(name, (double x, double y), (x, y)) SW_FUNCTION(name##f, (float x, float y), (x, y))
#define SW_OTHERS(real, f)                                                                                   \
    SW_FUNCTION(fma##f, (real x, real y, real z), (x, y, z))                                                 \
    SW_FUNCTION(frexp##f, (real x, int *power), (x, power))                                                  \
    SW_FUNCTION(jn##f, (int order, real x), (order, x))                                                      \
    SW_FUNCTION(ldexp##f, (real x, int power), (x, power))                                                   \
    SW_FUNCTION(modf##f, (real x, real *whole), (x, whole))                                                  \
    SW_FUNCTION(nan##f, (const char *payload), (payload))                                                    \
    SW_FUNCTION(remquo##f, (real x, real y, int *quotient), (x, y, quotient))                                \
    SW_FUNCTION(scalbln##f, (real x, long power), (x, power))                                                \
    SW_FUNCTION(scalbn##f, (real x, int power), (x, power))                                                  \
    SW_FUNCTION(sincos##f, (real x, real *sine, real *cosine), (x, sine, cosine))                            \
    SW_FUNCTION(yn##f, (int order, real x), (order, x))
SW_UNARY_MATH(SW_UNARY) SW_UNARY(exp10) SW_UNARY(j0) SW_UNARY(j1) SW_UNARY(y0) SW_UNARY(y1)
SW_BINARY_MATH(SW_BINARY)
SW_OTHERS(double, ) SW_OTHERS(float, f)
SW_FUNCTION(abs, (int x), (x))
SW_FUNCTION(labs, (long x), (x))
SW_FUNCTION(llabs, (long long x), (x))
SW_FUNCTION(memcpy, (void *to, const void *from, size_t size), (to, from, size))
SW_FUNCTION(memset, (void *to, int byte, size_t size), (to, byte, size))
SW_FUNCTION(malloc, (size_t size), (size))
SW_FUNCTION(free, (void *memory), (memory))
#define sw_c_printf printf

#define SW_INTEGERS(bits, fast)                                                                              \
    typedef int##bits##_t sw_c_int##bits##_t, sw_c_int_least##bits##_t;                                      \
    typedef uint##bits##_t sw_c_uint##bits##_t, sw_c_uint_least##bits##_t;                                   \
    typedef int##fast##_t sw_c_int_fast##bits##_t;                                                           \
    typedef uint##fast##_t sw_c_uint_fast##bits##_t;
SW_INTEGERS(8, 8) SW_INTEGERS(16, 64) SW_INTEGERS(32, 64) SW_INTEGERS(64, 64)
typedef long sw_c_intmax_t, sw_c_intptr_t, sw_c_ptrdiff_t;
typedef unsigned long sw_c_uintmax_t, sw_c_uintptr_t, sw_c_size_t;
typedef decltype(+L'a') sw_c_wchar_t;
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
