#include "lib/jit/refusals.h"

#include "lib/jit/syntax.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum {
    QUOTED_TOKENS = 8,
    QUOTED_BYTES = 80
};

static bool names_long_double(const sw_token *token)
{
    if (sw_token_is(token, "__float80 __float128 __ibm128 _Float64x _Float128"))
        return true;
    if (!sw_token_is(token, "long double"))
        return false;
    const sw_token *next = token + 1;
    while (sw_token_is(next, "const volatile static register typedef _Complex"))
        next++;
    // Before a colon it is only a case of _Generic.
    return sw_token_is(next, "long double") && !sw_tokens_match(token, next) && !sw_token_is(next + 1, ":");
}

static bool has_any(const sw_token *token, const char *characters)
{
    for (; *characters; characters++)
        if (memchr(token->text, *characters, (size_t)token->length))
            return true;
    return false;
}

static bool is_floating_constant(const sw_token *token)
{
    return token->kind == SW_TOKEN_NUMBER && !has_any(token, "_") &&
           has_any(token, has_any(token, "xX") ? "pP" : ".eE");
}

static bool is_long_double_constant(const sw_token *token)
{
    if (!is_floating_constant(token) || !has_any(token, "lLqQwW"))
        return false;
    // <float.h> writes DBL_MAX as `(double)1.7e308L`, or in C++ as `double(1.7e308L)`.
    const bool is_cast = sw_token_is(token - 1, ")") && token[-1].partner == token - 3;
    const bool is_converted = sw_token_is(token - 1, "(") && token[-1].partner == token + 1;
    return !((is_cast || is_converted) && sw_token_is(token - 2, "double float"));
}

static bool calls_long_double_function(const sw_token *token)
{
    static const char functions[] =
        "acosl acoshl asinl asinhl atanl atan2l atanhl cbrtl ceill copysignl cosl coshl erfl erfcl expl "
        "exp2l "
        "exp10l expm1l fabsl fdiml floorl fmal fmaxl fminl fmodl frexpl hypotl ilogbl ldexpl lgammal llrintl "
        "llroundl logl log10l log1pl log2l logbl lrintl lroundl modfl nanl nearbyintl nextafterl nexttoward "
        "nexttowardf nexttowardl powl remainderl remquol rintl roundl scalblnl scalbnl sincosl sinl sinhl "
        "sqrtl tanl tanhl tgammal truncl __builtin_huge_vall __builtin_infl __builtin_nanl";
    return sw_token_is(token + 1, "(") && sw_token_is(token, functions) && !sw_token_is(token - 1, ". ->");
}

static bool is_long_double(const sw_token *token)
{
    return names_long_double(token) || is_long_double_constant(token) || calls_long_double_function(token);
}

/* Whether the declaration that starts here is of an object that can be written. */
static bool declares_variable(const sw_token *token)
{
    bool has_name = false;
    bool is_constant = false;
    while (!sw_token_closes(token) && !sw_token_is(token, "; = {")) {
        const sw_specifier specifier = sw_specifier_at(token);
        if (sw_token_is(token, "typedef constexpr ("))
            return false;
        has_name |= token->kind == SW_TOKEN_NAME;
        is_constant = sw_token_is(token, "const __const") || (is_constant && !sw_token_is(token, "*"));
        if (sw_token_is(token, "__attribute__ __attribute _Alignas alignas typeof __typeof__ __typeof") &&
            sw_token_opens(token + 1))
            token++;
        token = specifier.keyword ? specifier.end : sw_token_after(token);
    }
    return has_name && !is_constant;
}

static bool is_static_variable(const sw_token *token)
{
    if (!sw_token_is(token, "static _Thread_local __thread thread_local") || sw_token_is(token->parent, "["))
        return false;
    while (token[-1].kind == SW_TOKEN_KEYWORD || token[-1].kind == SW_TOKEN_NAME)
        token--;
    return declares_variable(token);
}

static bool is_ignored_attribute(const sw_token *token)
{
    if (sw_token_is(token, "gnu __gnu__") && sw_token_is(token - 1, "[") && sw_token_is(token - 2, "["))
        return sw_token_is(token + 1, ":") && sw_token_is(token + 2, ":") &&
               !sw_token_is(token + 3, "unused always_inline noinline const pure fallthrough hot cold");
    return sw_names_attribute(token) &&
           sw_token_is(token, "cleanup __cleanup__ vector_size __vector_size__ ext_vector_type mode __mode__ "
                              "scalar_storage_order ms_struct __ms_struct__");
}

static bool is_huge_decimal(const sw_token *token)
{
    return token->kind == SW_TOKEN_NUMBER && *token->text != '0' && !has_any(token, ".eEuU") &&
           strtoull(token->text, NULL, 10) > INT64_MAX;
}

static bool is_multicharacter(const sw_token *token)
{
    if (token->kind != SW_TOKEN_CHARACTER || *token->text != '\'')
        return false;
    const char *inside = token->text + 1;
    const size_t length = (size_t)token->length - 2;
    if (*inside != '\\')
        return length > 1;
    if (inside[1] == 'x')
        return length > 2 + strspn(inside + 2, "0123456789abcdefABCDEF");
    return length > 2 && (length > 4 || length > 1 + strspn(inside + 1, "01234567"));
}

static bool is_auto_without_type(const sw_token *token)
{
    if (!sw_token_is(token, "auto"))
        return false;
    const sw_token *next = token + 1;
    while (sw_token_is(next, "const volatile * ("))
        next++;
    return next->kind == SW_TOKEN_NAME && sw_token_is(next + 1, "= [ )");
}

static bool is_empty_struct(const sw_token *token)
{
    const sw_token *brace = sw_specifier_at(token).brace;
    if (!brace)
        return false;
    const sw_token *member = brace + 1;
    while (sw_token_is(member, ";"))
        member++;
    return member == brace->partner;
}

static bool is_enumeration_in_parentheses(const sw_token *token)
{
    if (!sw_token_is(token, "enum") || !sw_specifier_at(token).brace)
        return false;
    const sw_token *parent = token->parent;
    while (sw_opens_members(parent))
        parent = parent->parent;
    return parent && !sw_opens_block(parent);
}

/* GCC computes with a 40-bit field in 40 bits, and C++ in 64. */
static bool is_wide_bit_field(const sw_token *token)
{
    if (!sw_starts_width(token + 1))
        return false;
    const sw_token *width = token + 2;
    const sw_token *end = sw_skip_attributes(sw_token_after(width));
    while (sw_token_is(width, "(") && sw_token_opens(width) && sw_token_after(width + 1) == width->partner)
        width++;
    if (width->kind == SW_TOKEN_NUMBER && sw_token_is(end, ", ;")) {
        const unsigned long bits = strtoul(width->text, NULL, 0);
        return bits > 32 && bits < 64;
    }
    bool is_narrow = false;
    for (; !sw_token_is(token, "{ ; long"); token = (sw_token_closes(token) ? token->partner : token) - 1)
        is_narrow |=
            sw_token_is(token, "unsigned signed int short char bool _Bool enum int8_t uint8_t int16_t "
                               "uint16_t int32_t uint32_t");
    return !is_narrow || sw_token_is(token, "long");
}

/* The old value is an int to GCC, but has the field's declared type to Clang and in C++. */
static bool computes_with_stepped_bit_field(const sw_kernel_tokens *tokens, const sw_token *step)
{
    if (!sw_token_is(step, "++ --") || !sw_ends_in_bit_field(tokens, step))
        return false;
    const sw_token *before = step - 1;
    while (before->kind == SW_TOKEN_NAME || sw_token_is(before, ". ->") ||
           (sw_token_is(before, ") ]") && before->partner && !sw_opens_condition(before->partner)))
        before = (before->partner ? before->partner : before) - 1;
    const sw_token *parent = step->parent;
    const bool is_grouped =
        sw_token_is(parent, "(") && !sw_opens_condition(parent) && parent[-1].kind != SW_TOKEN_NAME;
    return is_grouped || !sw_token_is(before, "; , : = ( [ { } ) else do") ||
           !sw_token_is(step + 1, "; , ) ]");
}

/* Only in C++ does a member hide an outer name from the members after it. */
static bool is_hidden_by_member(const sw_token *token)
{
    if (token->kind != SW_TOKEN_NAME || sw_token_is(token - 1, ". -> struct union enum") ||
        !(sw_is_in_sizeof(token) || sw_token_is(token - 1, "sizeof")))
        return false;
    for (const sw_token *brace = token->parent; brace; brace = brace->parent)
        for (const sw_token *member = brace + 1; sw_opens_members(brace) && member < token;
             member = sw_token_after(member))
            if (sw_tokens_match(member, token) && sw_token_is(member + 1, "; , [ :"))
                return true;
    return false;
}

/* <starweave/kernel_atomic.h> has taken it over for its own use. */
static bool is_own_choice(const sw_token *token)
{
    return sw_token_is(token, "__builtin_choose_expr") && sw_token_opens(token + 1) &&
           !sw_token_is(token[1].partner - 1,
                        "sw_device_atomic_add sw_device_atomic_min sw_device_atomic_max");
}

/* NVRTC has no such options. Returns NULL if none bears on the token. */
static const char *option_at(const sw_kernel *kernel, const sw_token *token)
{
    const bool is_plain_char = sw_token_is(token, "char") && !sw_token_is(token - 1, "signed unsigned") &&
                               !sw_token_is(token + 1, "signed unsigned");
    const bool is_numeric_escape = token->kind == SW_TOKEN_CHARACTER && token->length > 5;
    if (kernel->dialect & (CHAR_MIN < 0 ? SW_DIALECT_UNSIGNED_CHAR : SW_DIALECT_SIGNED_CHAR) &&
        (is_plain_char || is_numeric_escape))
        return "a char whose sign a compiler option has changed on the host only; write signed or unsigned "
               "char";
    if (kernel->dialect & SW_DIALECT_FLOAT_CONSTANTS && is_floating_constant(token) &&
        !strchr("fFlL", token->text[token->length - 1]))
        return "a constant that -fsingle-precision-constant makes a float on the host only; add the suffix F";
    return NULL;
}

static const char variable[] = "a variable of which each device would have its own copy; make it const, or "
                               "pass it as a parameter";

static const struct {
    bool (*starts_at)(const sw_token *token);
    bool in_cplusplus_too;
    const char *what;
} refusals[] = {
    {is_long_double, true, "long double, which a GPU does not have; use double"},
    {is_static_variable, true, variable},
    {is_ignored_attribute, true, "an attribute that a GPU would ignore"},
    {is_huge_decimal, true, "a constant that no signed 64-bit type holds; add the suffix U"},
    {is_multicharacter, true, "a character constant of several bytes, which has another value on a GPU"},
    {is_auto_without_type, false, "auto with no type, which means int in C11; name the type"},
    {is_empty_struct, false, "an empty struct or union, which has another size on a GPU"},
    {is_enumeration_in_parentheses, false, "an enumeration that is defined in parentheses; define it before"},
    {is_wide_bit_field, false,
     "a bit-field that may have 33 to 63 bits, whose arithmetic differs on a GPU; give its width as a "
     "number up to 32, or use masks"},
    {is_hidden_by_member, false, "the size of a name that a member would hide on a GPU; rename one of them"},
    {is_own_choice, false, "__builtin_choose_expr, which a GPU does not have"}};

static sw_failure *refuse(const sw_kernel *kernel, const sw_parameter *parameter, const sw_token *token,
                          const char *what)
{
    char quote[QUOTED_BYTES] = "";
    size_t used = 0;
    for (int n = 0; n < QUOTED_TOKENS && token->kind != SW_TOKEN_END && !sw_token_is(token, ";"); n++) {
        if (used + (size_t)token->length + 2 > sizeof quote)
            break;
        if (n > 0 && token->is_spaced)
            quote[used++] = ' ';
        memcpy(quote + used, token->text, (size_t)token->length);
        used += (size_t)token++->length;
    }
    const char *part = !parameter                                 ? "its body"
                       : parameter->kind == SW_PARAMETER_PREAMBLE ? "preamble "
                                                                  : "the type of ";
    return sw_failure_create(SW_ERROR_COMPILE, NULL, "kernel %s, at \"%s\" in %s%s, has %s", kernel->name,
                             quote, part, parameter ? parameter->name : "", what);
}

/* `parameter` is NULL for the body. */
static sw_failure *check(const sw_kernel *kernel, const sw_kernel_tokens *tokens,
                         const sw_parameter *parameter)
{
    const sw_token *first = parameter ? tokens->parameters[parameter - kernel->parameters] : tokens->body;
    for (const sw_token *token = first; token->kind != SW_TOKEN_END; token++) {
        for (size_t r = 0; r < sizeof refusals / sizeof *refusals; r++)
            if ((refusals[r].in_cplusplus_too || !kernel->is_cplusplus) && refusals[r].starts_at(token))
                return refuse(kernel, parameter, token, refusals[r].what);
        const char *option = option_at(kernel, token);
        if (option)
            return refuse(kernel, parameter, token, option);
        if (!kernel->is_cplusplus && computes_with_stepped_bit_field(tokens, token))
            return refuse(kernel, parameter, token - 1,
                          "arithmetic on the result of a bit-field's ++ or --, on whose type compilers "
                          "disagree; make that step a statement of its own");
    }
    if (parameter && parameter->kind == SW_PARAMETER_PREAMBLE && !kernel->is_cplusplus)
        for (const sw_token *token = first; !sw_token_closes(token); token = sw_statement_end(token))
            if (declares_variable(token))
                return refuse(kernel, parameter, token, variable);
    return NULL;
}

sw_failure *sw_kernel_check_text(const sw_kernel *kernel)
{
    sw_kernel_tokens tokens;
    if (!sw_tokenize(kernel, &tokens))
        return sw_failure_create(SW_ERROR_MEMORY, NULL, "out of memory");
    sw_failure *failure = NULL;
    for (const sw_parameter *parameter = kernel->parameters; parameter->kind && !failure; parameter++)
        failure = check(kernel, &tokens, parameter);
    if (!failure)
        failure = check(kernel, &tokens, NULL);
    free(tokens.all);
    return failure;
}
