/* The part of the C library that a GPU has. lib/jit/library.c lists it. */
#ifndef SW_CODELETS_KERNEL_LIBRARY_CUH
#define SW_CODELETS_KERNEL_LIBRARY_CUH

#include "codelets/base/step.h"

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

/* The C library, under the names that lib/jit/translator.h gives. C has no overloads: `sqrt(1.0f)` is a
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
inline long sw_c_imaxabs(long x) { return labs(x); }
inline int sw_c_ffs(int x) { return __ffs(x); }
inline int sw_c_ffsl(long x) { return __ffsll(x); }
inline int sw_c_ffsll(long long x) { return __ffsll(x); }
#define SW_DIVISION(l, integer)                                                                              \
    struct sw_c_##l##div_t { integer sw_c_quot, sw_c_rem; };                                                 \
    inline sw_c_##l##div_t sw_c_##l##div(integer a, integer b) { return {a / b, a % b}; }
SW_DIVISION(, int) SW_DIVISION(l, long) SW_DIVISION(ll, long long)
    // clang-format on

    inline void *sw_c_calloc(size_t count, size_t size)
{
    void *memory = __umul64hi(count, size) ? nullptr : malloc(count * size);
    return memory ? memset(memory, 0, count * size) : memory;
}

inline void *sw_c_memmove(void *to, const void *from, size_t size)
{
    for (size_t n = 0; n < size; n++) {
        const size_t at = to < from ? n : size - 1 - n;
        ((char *)to)[at] = ((const char *)from)[at];
    }
    return to;
}

inline void *sw_c_memchr(const void *bytes, int wanted, size_t size)
{
    for (size_t at = 0; at < size; at++)
        if (((const char *)bytes)[at] == (char)wanted)
            return (char *)bytes + at;
    return nullptr;
}

inline int sw_compare(const void *a, const void *b, size_t size, bool is_string)
{
    for (auto *x = (const uint8_t *)a, *y = (const uint8_t *)b; size > 0; size--, x++, y++)
        if (*x != *y || (is_string && !*x))
            return *x - *y;
    return 0;
}

inline char *sw_c_strncpy(char *to, const char *from, size_t size)
{
    for (size_t at = 0; at < size; at++)
        from += (to[at] = *from) != 0;
    return to;
}

// clang-format off
inline int sw_c_memcmp(const void *a, const void *b, size_t size) { return sw_compare(a, b, size, false); }
inline int sw_c_strncmp(const char *a, const char *b, size_t size) { return sw_compare(a, b, size, true); }
inline int sw_c_strcmp(const char *a, const char *b) { return sw_compare(a, b, ~0UL, true); }
inline size_t sw_c_strlen(const char *text) { return (const char *)sw_c_memchr(text, 0, ~0UL) - text; }
inline char *sw_c_strchr(const char *text, int wanted) { return (char *)sw_c_memchr(text, wanted, sw_c_strlen(text) + 1); }
inline char *sw_c_strcpy(char *to, const char *from) { return sw_c_strncpy(to, from, sw_c_strlen(from) + 1); }

/* <ctype.h> in the C locale. glibc's macros look a character up in tables, for which functions stand here. */
#define SW_CHARACTER_CLASSES(each)                                                                           \
    each(upper, 0x100, c >= 'A' && c <= 'Z') each(lower, 0x200, c >= 'a' && c <= 'z')                        \
    each(alpha, 0x400, sw_c_isupper(c) | sw_c_islower(c)) each(digit, 0x800, c >= '0' && c <= '9')           \
    each(xdigit, 0x1000, sw_c_isdigit(c) || ((c | 32) >= 'a' && (c | 32) <= 'f'))                            \
    each(space, 0x2000, c == ' ' || (c >= '\t' && c <= '\r')) each(print, 0x4000, c >= ' ' && c <= '~')      \
    each(graph, 0x8000, c > ' ' && c <= '~') each(blank, 1, c == ' ' || c == '\t')                           \
    each(cntrl, 2, (c >= 0 && c < ' ') || c == 127) each(alnum, 8, sw_c_isalpha(c) | sw_c_isdigit(c))        \
    each(punct, 4, sw_c_isgraph(c) && !sw_c_isalnum(c))
#define SW_CHARACTER_CLASS(name, bit, truth)                                                                 \
    constexpr int _IS##name = bit;                                                                           \
    inline int sw_c_is##name(int c) { return truth ? bit : 0; }
#define SW_CHARACTER_BIT(name, bit, truth) | sw_c_is##name(c)
SW_CHARACTER_CLASSES(SW_CHARACTER_CLASS)
inline int sw_classes_of(int c) { return 0 SW_CHARACTER_CLASSES(SW_CHARACTER_BIT); }
inline int sw_c_tolower(int c) { return sw_c_isupper(c) ? c + 32 : c; }
inline int sw_c_toupper(int c) { return sw_c_islower(c) ? c - 32 : c; }
template <int function(int)> struct sw_character_table {
    sw_character_table operator*() const { return {}; }
    int operator[](int c) const { return function(c); }
};
inline sw_character_table<sw_classes_of> __ctype_b_loc() { return {}; }
inline sw_character_table<sw_c_tolower> __ctype_tolower_loc() { return {}; }
inline sw_character_table<sw_c_toupper> __ctype_toupper_loc() { return {}; }

#define SW_INTEGERS(bits, fast)                                                                              \
    typedef int##bits##_t sw_c_int##bits##_t, sw_c_int_least##bits##_t;                                      \
    typedef uint##bits##_t sw_c_uint##bits##_t, sw_c_uint_least##bits##_t;                                   \
    typedef int##fast##_t sw_c_int_fast##bits##_t;                                                           \
    typedef uint##fast##_t sw_c_uint_fast##bits##_t;
SW_INTEGERS(8, 8) SW_INTEGERS(16, 64) SW_INTEGERS(32, 64) SW_INTEGERS(64, 64)
typedef long sw_c_intmax_t, sw_c_intptr_t, sw_c_ptrdiff_t, sw_c_ssize_t;
typedef unsigned short sw_c_char16_t;
typedef unsigned sw_c_char32_t;
typedef float sw_c_float_t;
typedef double sw_c_double_t;
typedef unsigned long sw_c_uintmax_t, sw_c_uintptr_t, sw_c_size_t;
typedef decltype(+L'a') sw_c_wchar_t;
}

// clang-format on

#endif
