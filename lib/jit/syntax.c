#include "lib/jit/syntax.h"

#include <string.h>

static const char attribute[] = "__attribute__ __attribute";

const sw_token *sw_skip_attributes(const sw_token *token)
{
    while (sw_token_is(token, attribute) && sw_token_opens(token + 1))
        token = sw_token_after(token + 1);
    return token;
}

sw_specifier sw_specifier_at(const sw_token *token)
{
    if (!sw_token_is(token, "struct union enum"))
        return (sw_specifier){0};
    sw_specifier found = {.keyword = token, .end = sw_skip_attributes(token + 1)};
    if (sw_token_is_word(found.end))
        found.tag = found.end++;
    const sw_token *next = found.end;
    if (sw_token_is(token, "enum") && sw_token_is(next, ":"))
        for (next++; sw_token_is_word(next);)
            next++;
    if (sw_token_is(next, "{") && sw_token_opens(next)) {
        found.colon = next == found.end ? NULL : found.end;
        found.brace = next;
        found.end = sw_skip_attributes(sw_token_after(next));
    }
    return found;
}

/* The `struct`, `union` or `enum` that a brace belongs to, or NULL. */
static const sw_token *keyword_of(const sw_token *brace)
{
    for (const sw_token *token = brace - 1;; token--) {
        if (sw_token_is(token, "struct union enum"))
            return sw_specifier_at(token).brace == brace ? token : NULL;
        if (sw_token_is(token, ")") && token->partner && sw_token_is(token->partner - 1, attribute))
            token = token->partner;
        else if (!sw_token_is_word(token) && !sw_token_is(token, ":"))
            return NULL;
    }
}

bool sw_opens_members(const sw_token *token)
{
    return sw_token_is(token, "{") && sw_token_is(keyword_of(token), "struct union");
}

bool sw_is_in_function(const sw_token *token)
{
    while (token->parent)
        token = token->parent;
    // Outside a function, a compound literal comes after a `=`, which no function's definition has.
    if (token->is_in_body || !sw_token_is(token, "{") || keyword_of(token))
        return token->is_in_body;
    for (token--; token->kind != SW_TOKEN_END && !sw_token_is(token, "; } ="); token--)
        if (sw_token_closes(token))
            token = token->partner;
    return !sw_token_is(token, "=");
}

bool sw_opens_condition(const sw_token *token)
{
    return sw_token_is(token, "(") && sw_token_is(token - 1, "if for while switch");
}

bool sw_opens_compound_literal(const sw_token *token)
{
    if (!sw_token_is(token, "(") || !sw_token_opens(token) || sw_token_is(token - 1, "]"))
        return false;
    const sw_token *brace = sw_token_after(token);
    if (!sw_token_is(brace, "{") || !sw_token_opens(brace))
        return false;
    if (sw_token_is_word(token - 1))
        return sw_token_is(token - 1, "return sizeof else do __extension__");
    // As in a function that returns a pointer to a function.
    const bool ends_declarator = !brace->parent && !brace->is_in_body && sw_is_in_function(brace);
    return !ends_declarator;
}

bool sw_opens_block(const sw_token *token)
{
    if (!sw_token_is(token, "{") || !sw_token_opens(token) || keyword_of(token) ||
        sw_token_is(token - 1, "="))
        return false;
    if (sw_token_is(token - 1, ")") && sw_opens_compound_literal(token[-1].partner))
        return false;
    return !sw_token_is(token->parent, "{") || sw_opens_block(token->parent);
}

bool sw_starts_width(const sw_token *token)
{
    if (!sw_token_is(token, ":") || !sw_opens_members(token->parent))
        return false;
    // One after the start of a width belongs to a conditional expression.
    for (token--; !sw_token_is(token, "{ ; , ?"); token--)
        if (sw_token_closes(token))
            token = token->partner;
    return !sw_token_is(token, "?");
}

bool sw_ends_in_bit_field(const sw_kernel_tokens *tokens, const sw_token *end)
{
    const sw_token *name = end - 1;
    while (sw_token_is(name, ")") && name->partner && name->partner[-1].kind != SW_TOKEN_NAME)
        name--;
    if (name->kind != SW_TOKEN_NAME || !sw_token_is(name - 1, ". ->"))
        return false;
    for (const sw_token *token = tokens->all; token < tokens->all + tokens->count; token++)
        if (sw_tokens_match(token, name) && sw_starts_width(token + 1))
            return true;
    return false;
}

bool sw_is_in_sizeof(const sw_token *token)
{
    if (!sw_token_is(token, "("))
        token = token->parent;
    for (; sw_token_is(token, "("); token = token->parent)
        if (sw_token_is(token - 1, "sizeof alignof _Alignof __alignof __alignof__"))
            return true;
    return false;
}

bool sw_names_attribute(const sw_token *token)
{
    return sw_token_is_word(token) && token->parent && sw_token_is(token->parent - 1, "(") &&
           sw_token_is(token->parent - 2, attribute);
}

const sw_token *sw_statement_end(const sw_token *first)
{
    // It rules the declarations after it, whereas another pragma is part of its loop.
    if (sw_token_is(first, "_Pragma") && sw_token_opens(first + 1) &&
        strncmp(first[2].text, "\"pack", 5) == 0)
        return sw_token_after(first + 1);
    int open_loops = 0;
    const sw_token *token = first;
    while (!sw_token_closes(token)) {
        open_loops += sw_token_is(token, "do");
        const bool may_end = sw_token_is(token, ";") || sw_opens_block(token);
        token = sw_token_after(token);
        if (may_end && open_loops > 0 && sw_token_is(token, "while"))
            open_loops--;
        else if (may_end && !sw_token_is(token, "else"))
            break;
    }
    return token;
}

bool sw_opens_statement_expression(const sw_token *token)
{
    return sw_token_is(token, "(") && sw_token_is(token + 1, "{") && token->partner &&
           token[1].partner == token->partner - 1;
}

bool sw_is_whole_statement(const sw_token *parenthesis)
{
    const sw_token *before = parenthesis - 1 - sw_token_is(parenthesis - 1, "__extension__");
    return sw_token_is(parenthesis->partner + 1, ";") && !sw_token_is(parenthesis->parent, "(") &&
           !(parenthesis->parent && sw_opens_statement_expression(parenthesis->parent - 1)) &&
           (sw_token_is(before, "; { } else do") ||
            (sw_token_is(before, ")") && sw_opens_condition(before->partner)));
}

bool sw_has_specifier(const sw_token *token, const char *spellings)
{
    while (token[-1].kind == SW_TOKEN_KEYWORD)
        token--;
    while (token->kind == SW_TOKEN_KEYWORD && !sw_token_is(token, spellings))
        token++;
    return token->kind == SW_TOKEN_KEYWORD;
}

bool sw_starts_absent_association(const sw_token *token)
{
    return sw_token_is(token - 1, ",") && token->parent && sw_token_is(token->parent - 1, "_Generic") &&
           (sw_has_specifier(
                token, "_Float16 _Float32 _Float32x _Float64 _Float64x _Float128 __float80 __float128") ||
            (sw_has_specifier(token, "long") && sw_has_specifier(token, "double")));
}

bool sw_is_type_generic_candidate(const sw_token *token)
{
    return sw_token_is_word(token) && sw_token_is(token + 1, ",") && token->parent &&
           sw_token_is(token->parent - 1, "__builtin_tgmath");
}

bool sw_chooses_atomic(const sw_token *token)
{
    return sw_token_is(token, "__builtin_choose_expr") && sw_token_opens(token + 1) &&
           sw_token_is(token[1].partner - 1,
                       "sw_device_atomic_add sw_device_atomic_min sw_device_atomic_max");
}
