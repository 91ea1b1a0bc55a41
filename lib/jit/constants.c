#include "lib/jit/constants.h"

#include "lib/jit/syntax.h"

#include <stdlib.h>
#include <string.h>

enum {
    DEEPEST = 256
};

/* Every part stays within an int, and an unsigned part is never negative, so no type changes a value. */
typedef struct value {
    bool is_known;
    bool is_unsigned;
    int index;
    int64_t offset;
} value;

static value evaluate(const sw_token *first, const sw_token *end, int depth);

static value checked(value result)
{
    const bool wraps = result.is_unsigned && result.index == SW_NO_INDEX && result.offset < 0;
    result.is_known &= !wraps && result.offset > INT32_MIN && result.offset < INT32_MAX;
    return result;
}

static value of_number(const sw_token *token)
{
    char *suffix = NULL;
    const int64_t number = strtoll(token->text, &suffix, 0);
    const size_t rest = (size_t)(token->text + token->length - suffix);
    return (value){strspn(suffix, "uUlL") >= rest, strcspn(suffix, "uU") < rest, SW_NO_INDEX, number};
}

static value of_enumerator(const sw_declaration *d, int depth)
{
    int64_t steps = 0;
    for (; !sw_token_is(d->name + 1, "=") && sw_token_is(d->name - 1, ","); d--)
        steps++;
    value result = sw_token_is(d->name + 1, "=") ? evaluate(d->name + 2, d->end, depth)
                                                 : (value){true, false, SW_NO_INDEX, 0};
    result.offset += steps;
    return result;
}

static value of_name(const sw_token *token, int depth)
{
    const sw_declaration *d = token->declaration;
    if (sw_refers_to(token, SW_DECLARES_INDEX))
        return (value){true, false, d->number, 0};
    return sw_refers_to(token, SW_DECLARES_ENUMERATOR) ? of_enumerator(d, depth) : (value){0};
}

static value of_operand(const sw_token *first, const sw_token *end, int depth)
{
    if (sw_token_is(first, "+ - ~")) {
        value result = evaluate(first + 1, end, depth);
        result.is_known &= *first->text == '+' || result.index == SW_NO_INDEX;
        result.offset = *first->text == '-'   ? -result.offset
                        : *first->text == '~' ? ~result.offset
                                              : result.offset;
        return result;
    }
    if (sw_token_is(first, "(") && first->partner == first + 2 &&
        sw_token_is(first + 1, "int64_t long ptrdiff_t"))
        return evaluate(first + 3, end, depth);
    if (sw_token_after(first) != end)
        return (value){0};
    if (sw_token_is(first, "("))
        return evaluate(first + 1, end - 1, depth);
    if (first->kind == SW_TOKEN_CHARACTER && first->length == 3)
        return (value){first->text[1] > 0, false, SW_NO_INDEX, first->text[1]};
    return first->kind == SW_TOKEN_NUMBER ? of_number(first) : of_name(first, depth);
}

static value combine(value a, char operation, value b)
{
    const bool is_sum = operation == '+' && (a.index == SW_NO_INDEX || b.index == SW_NO_INDEX);
    const bool is_plain = b.index == SW_NO_INDEX && (operation == '-' || a.index == SW_NO_INDEX);
    const bool needs_signs = !strchr("+-*", operation);
    if (!a.is_known || !b.is_known || !(is_sum || is_plain) ||
        (needs_signs && (a.offset < 0 || b.offset < 0)) || (strchr("/%", operation) && b.offset == 0) ||
        (strchr("<>", operation) && b.offset > 30))
        return (value){0};
    const int64_t x = a.offset;
    const int64_t y = b.offset;
    const int64_t result = operation == '+'   ? x + y
                           : operation == '-' ? x - y
                           : operation == '*' ? x * y
                           : operation == '/' ? x / y
                           : operation == '%' ? x % y
                           : operation == '<' ? x << y
                           : operation == '>' ? x >> y
                           : operation == '&' ? x & y
                                              : x | y;
    return (value){true, a.is_unsigned || b.is_unsigned, a.index == SW_NO_INDEX ? b.index : a.index, result};
}

static value evaluate(const sw_token *first, const sw_token *end, int depth)
{
    static const char *const loosest_first[] = {"|", "&", "<< >>", "+ -", "* / %"};
    if (first >= end || ++depth > DEEPEST)
        return (value){0};
    for (size_t level = 0; level < sizeof loosest_first / sizeof *loosest_first; level++) {
        const sw_token *last = NULL;
        for (const sw_token *token = sw_token_after(first); token < end; token = sw_token_after(token))
            if (sw_token_is(token, loosest_first[level]) && sw_ends_operand(token - 1))
                last = token;
        if (last)
            return checked(
                combine(evaluate(first, last, depth), *last->text, evaluate(last + 1, end, depth)));
    }
    return checked(of_operand(first, end, depth));
}

bool sw_evaluate(const sw_token *first, const sw_token *end, sw_term *term)
{
    const value result = evaluate(first, end, 0);
    *term = (sw_term){result.index, (int32_t)result.offset};
    return result.is_known;
}

bool sw_evaluate_constant(const sw_token *first, const sw_token *end, int32_t *number)
{
    sw_term term;
    const bool is_known = sw_evaluate(first, end, &term) && term.index == SW_NO_INDEX;
    *number = term.offset;
    return is_known;
}
