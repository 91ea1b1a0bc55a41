#include "lib/jit/containment.h"

#include "lib/jit/library.h"
#include "lib/jit/syntax.h"

static bool is_in_typedef(const sw_token *token)
{
    for (; token->kind != SW_TOKEN_END && !sw_token_is(token, "; {"); token--) {
        if (sw_token_is(token, "typedef using"))
            return true;
        if (sw_token_closes(token))
            token = token->partner;
    }
    return false;
}

/* Whether a `*` belongs to a cast, or to a type that an argument could have. */
static bool makes_pointer_type(const sw_token *star)
{
    const sw_token *next = star + 1;
    while (sw_token_is(next, "const volatile restrict __restrict __restrict__"))
        next++;
    const sw_token *outer = star->parent;
    while (sw_token_is(outer, "("))
        outer = outer->parent;
    return next->kind == SW_TOKEN_END || sw_token_is(next, ") > >> [") ||
           (!sw_token_is(outer, "[") && (sw_opens_members(outer) || is_in_typedef(star)));
}

/* Any use of an item may bind a reference, whose address leads to its neighbours. And C++ text is not
 * refused for naming what only the host has. */
static bool may_reach_out_in_cplusplus(const sw_token *token)
{
    if (sw_token_is(token, "&"))
        return !sw_ends_operand(token - 1);
    return sw_is_ordinary_name(token) && !token->declaration && !sw_is_predefined(token) &&
           !sw_token_is(token, "std min max static_cast constexpr true false bool and or not");
}

static bool has_effect(const sw_token *token)
{
    return sw_token_is(token, "printf __builtin_printf malloc free asm __asm __asm__");
}

bool sw_is_self_contained(const sw_kernel_tokens *tokens)
{
    for (const sw_token *token = tokens->all; token < tokens->all + tokens->count; token++) {
        if (token->kind == SW_TOKEN_END)
            continue;
        if (has_effect(token) || (sw_token_is(token, "*") && makes_pointer_type(token)) ||
            (tokens->kernel->is_cplusplus && may_reach_out_in_cplusplus(token)))
            return false;
    }
    return true;
}
