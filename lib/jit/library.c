#include "lib/jit/library.h"

#include <string.h>

/* Each also has a form for floats. */
static const char math[] = "acos acosh asin asinh atan atanh cbrt ceil cos cosh erf erfc exp exp2 exp10 "
                           "expm1 fabs floor ilogb lgamma "
                           "llrint llround log log10 log1p log2 logb lrint lround nearbyint rint round sin "
                           "sinh sqrt tan tanh tgamma trunc "
                           "j0 j1 y0 y1 atan2 copysign fdim fmax fmin fmod hypot nextafter pow remainder fma "
                           "frexp jn ldexp modf nan remquo "
                           "scalbln scalbn sincos yn";
static const char complex_math[] =
    "creal cimag conj cproj cabs carg cexp clog csqrt cpow csin ccos ctan csinh ccosh "
    "ctanh casin cacos catan casinh cacosh catanh";

static const char others[] =
    "abs labs llabs imaxabs div ldiv lldiv div_t ldiv_t lldiv_t ffs ffsl ffsll malloc calloc free printf "
    "memchr memcmp "
    "memcpy memmove memset strchr strcmp strcpy strlen strncmp strncpy isalnum isalpha isblank iscntrl "
    "isdigit isgraph "
    "islower isprint ispunct isspace isupper isxdigit tolower toupper int8_t int16_t int32_t int64_t uint8_t "
    "uint16_t "
    "uint32_t uint64_t int_least8_t int_least16_t int_least32_t int_least64_t uint_least8_t uint_least16_t "
    "uint_least32_t uint_least64_t int_fast8_t int_fast16_t int_fast32_t int_fast64_t uint_fast8_t "
    "uint_fast16_t "
    "uint_fast32_t uint_fast64_t intmax_t uintmax_t intptr_t uintptr_t ptrdiff_t size_t ssize_t wchar_t "
    "char16_t "
    "char32_t float_t double_t";

/* Without `__builtin_`, and without the suffixes that give their types. */
static const char builtins[] =
    "add_overflow sub_overflow mul_overflow sadd_overflow ssub_overflow smul_overflow uadd_overflow "
    "usub_overflow "
    "umul_overflow saddl_overflow ssubl_overflow smull_overflow uaddl_overflow usubl_overflow umull_overflow "
    "saddll_overflow ssubll_overflow smulll_overflow uaddll_overflow usubll_overflow umulll_overflow "
    "assume_aligned "
    "bswap16 bswap32 bswap64 choose_expr clrsb clz complex constant_p ctz expect expect_with_probability "
    "fpclassify "
    "huge_val inf isfinite isgreater isgreaterequal isinf isinf_sign isless islessequal islessgreater isnan "
    "isnormal "
    "isunordered nans offsetof parity popcount powi prefetch signbit tgmath types_compatible_p unreachable";

static const char atomics[] =
    "__atomic_load_n __atomic_store_n __atomic_exchange_n __atomic_compare_exchange_n __atomic_thread_fence "
    "__atomic_fetch_add __atomic_fetch_sub __atomic_fetch_and __atomic_fetch_or __atomic_fetch_xor "
    "__atomic_add_fetch "
    "__atomic_sub_fetch __atomic_and_fetch __atomic_or_fetch __atomic_xor_fetch __sync_fetch_and_add "
    "__sync_fetch_and_sub __sync_fetch_and_and __sync_fetch_and_or __sync_fetch_and_xor __sync_add_and_fetch "
    "__sync_sub_and_fetch __sync_and_and_fetch __sync_or_and_fetch __sync_xor_and_fetch "
    "__sync_val_compare_and_swap "
    "__sync_bool_compare_and_swap __sync_synchronize";

static bool is_among_math(const char *name, size_t length, const char *list)
{
    return sw_is_among(name, length, list) ||
           (name[length - 1] == 'f' && sw_is_among(name, length - 1, list));
}

bool sw_library_has(const char *name, size_t length)
{
    return is_among_math(name, length, math) || is_among_math(name, length, complex_math) ||
           sw_is_among(name, length, others);
}

bool sw_initializes_static(const sw_declaration *d)
{
    return d->kind == SW_DECLARES_OBJECT && sw_token_is(d->end, "=") &&
           (!d->scope_end || sw_token_find(d->specifiers, "static ;") < d->specifiers_end);
}

bool sw_is_computed_constant(const sw_declaration *d)
{
    if (!d || !sw_initializes_static(d))
        return false;
    for (const sw_token *token = d->end + 1, *end = sw_expression_end(token); token < end; token++) {
        const int prefix = sw_token_starts_with(token, "__builtin_") ? (int)strlen("__builtin_") : 0;
        const bool calls = sw_token_is_word(token) && !token->declaration && sw_token_is(token + 1, "(") &&
                           !sw_token_is(token, "__builtin_nan __builtin_nanf") &&
                           sw_library_has(token->text + prefix, (size_t)(token->length - prefix));
        if (calls || (token->kind == SW_TOKEN_NAME && token->declaration && token->declaration < d &&
                      sw_is_computed_constant(token->declaration)))
            return true;
    }
    return false;
}

bool sw_is_imaginary(const sw_token *token)
{
    return token->kind == SW_TOKEN_NUMBER && strcspn(token->text, "iIjJ") < (size_t)token->length;
}

bool sw_brings_complex(const sw_token *token)
{
    const int prefix = sw_token_starts_with(token, "__builtin_") ? (int)strlen("__builtin_") : 0;
    return sw_is_imaginary(token) || sw_token_starts_with(token, "__tg_") ||
           sw_token_is(
               token,
               "_Complex __complex__ __builtin_complex __builtin_tgmath __real__ __real __imag__ __imag") ||
           (sw_token_is_word(token) && !token->declaration &&
            is_among_math(token->text + prefix, (size_t)(token->length - prefix), complex_math));
}

static bool is_builtin(const char *name, size_t length)
{
    if (sw_library_has(name, length))
        return true;
    while (!sw_is_among(name, length, builtins) && length > 1 && strchr("fl", name[length - 1]))
        length--;
    return sw_is_among(name, length, builtins);
}

bool sw_is_predefined(const sw_token *word)
{
    const size_t prefix = strlen("__builtin_");
    if (sw_token_starts_with(word, "__builtin_"))
        return is_builtin(word->text + prefix, (size_t)word->length - prefix);
    if (sw_token_starts_with(word, "__atomic_") || sw_token_starts_with(word, "__sync_"))
        return sw_token_is(word, atomics);
    if (word->kind == SW_TOKEN_KEYWORD)
        return !sw_token_is(word, "__errno_location");
    return sw_token_starts_with(word, "sw_") || sw_library_has(word->text, (size_t)word->length);
}
