#include "lib/jit/conversions.h"

#include "lib/jit/constants.h"
#include "lib/jit/extensions.h"
#include "lib/jit/initializers.h"
#include "lib/jit/library.h"
#include "lib/jit/syntax.h"

#include <string.h>

/* It errs towards yes, which only makes the text longer. */
static bool may_be_pointer(const sw_translator *to, const sw_token *first, const sw_token *end)
{
    for (const sw_token *token = first; token < end; token++) {
        if (sw_token_is(token, "[") || (sw_token_is(token, "(") && token[-1].kind == SW_TOKEN_NAME)) {
            token = sw_token_after(token) - 1;
            continue;
        }
        const sw_type_kind kind = sw_type_of_operand(&to->tokens, token).kind;
        if (kind == SW_TYPE_POINTER || kind == SW_TYPE_ARRAY || kind == SW_TYPE_FUNCTION ||
            (sw_token_is(token, "&") && !sw_ends_operand(token - 1)) ||
            (sw_token_is(token, "*") && sw_token_is(token + 1, ") const")) ||
            sw_token_is(token, "malloc calloc memchr memcpy memmove memset __builtin_assume_aligned"))
            return true;
    }
    return false;
}

static void write_converted(const sw_translator *to, const sw_token *first, const sw_token *end)
{
    bool may_be_complex = false;
    for (const sw_token *token = first; token < end && to->has_complex; token++)
        may_be_complex |= token->kind == SW_TOKEN_NAME || sw_brings_complex(token);
    if (sw_token_is(first, "{") || !(may_be_complex || may_be_pointer(to, first, end)))
        to->write(to, first, end);
    else
        sw_write_between(to, " sw_converted((", first, end, "))");
}

static const sw_token *write_list(const sw_translator *to, const sw_token *open)
{
    fputc(*open->text, to->out);
    for (const sw_token *first = open + 1; first < open->partner;) {
        const sw_token *comma = sw_token_find(first, ",");
        write_converted(to, first, comma);
        fputs(comma < open->partner ? "," : "", to->out);
        first = comma + 1;
    }
    fputc(*open->partner->text, to->out);
    return open->partner + 1;
}

/* A string that leaves no room for its terminator becomes a list of characters. */
static void write_value(const sw_translator *to, sw_type type, const sw_token *first, const sw_token *end)
{
    int32_t size = 0;
    if (type.kind != SW_TYPE_ARRAY || first + 1 != end || *first->text != '"' ||
        !sw_evaluate_constant(type.bracket + 1, type.bracket->partner, &size) || size > first->length - 2) {
        write_converted(to, first, end);
        return;
    }
    for (int32_t at = 0; at < size; at++) {
        sw_write_between(to, at ? ", sw_character(" : "{sw_character(", first, end, "");
        fprintf(to->out, ", %d)%s", at, at == size - 1 ? "}" : "");
    }
}

static void write_sorted(const sw_translator *to, const sw_initializer *object)
{
    if (object->first) {
        write_value(to, object->type, object->first, object->end);
        return;
    }
    fputc('{', to->out);
    int64_t number = 0;
    for (const sw_initializer *part = object->parts; part; part = part->next, number++) {
        // A union's anonymous member can be chosen only through one of its own.
        if (object->type.kind == SW_TYPE_UNION && part->number > 0 && !part->member->name) {
            for (const sw_initializer *inner = part->parts; inner; inner = inner->next) {
                sw_write_between(to, ".", inner->member->name,
                                 inner->member->name + (inner->member->name != NULL), " = ");
                write_sorted(to, inner);
                fputs(", ", to->out);
            }
            break;
        }
        if (object->type.kind == SW_TYPE_UNION && part->number > 0)
            sw_write_between(to, ".", part->member->name, part->member->name + 1, " = ");
        for (; number < part->number && object->type.kind != SW_TYPE_UNION; number++)
            fputs("{}, ", to->out);
        write_sorted(to, part);
        fputs(", ", to->out);
    }
    fputc('}', to->out);
}

static const sw_token *write_designated(const sw_translator *to, const sw_token *brace)
{
    sw_initializer whole;
    if (sw_initializer_read(&to->tokens, brace, &whole) == SW_OK)
        write_sorted(to, &whole);
    else
        *to->lacks_memory = true;
    sw_initializer_clear(&whole);
    return sw_token_after(brace);
}

int64_t sw_most_items(const sw_translator *to, const sw_token *brace)
{
    int64_t items = 1;
    for (const sw_token *token = brace + 1; !sw_token_closes(token); token = sw_token_after(token))
        items += token->kind == SW_TOKEN_STRING ? token->length : sw_token_is(token, ",");
    if (sw_opens_designated(brace)) {
        sw_initializer whole;
        *to->lacks_memory |= sw_initializer_read(&to->tokens, brace, &whole) != SW_OK;
        items += whole.last_part ? whole.last_part->number : 0;
        sw_initializer_clear(&whole);
    }
    return items;
}

static bool opens_arguments(const sw_translator *to, const sw_token *token)
{
    const sw_declaration *called = token[-1].declaration;
    if (!sw_token_is(token, "(") || !sw_token_opens(token) || token[-1].kind != SW_TOKEN_NAME)
        return false;
    return called
               ? called->name != token - 1 && called->kind != SW_DECLARES_TYPEDEF
               : sw_token_is(token - 2, ". ->") || (to->has_complex && !sw_token_is(token - 1, "printf") &&
                                                    sw_library_has(token[-1].text, (size_t)token[-1].length));
}

static const sw_token *write_assigned(const sw_translator *to, const sw_token *equals, const sw_token *end)
{
    const sw_declaration *d = equals->declaration;
    const sw_token *after = sw_expression_end(equals + 1);
    after = after < end ? after : end;
    fputc('=', to->out);
    if (d && sw_token_find(d->specifiers, "__auto_type ;") < d->specifiers_end)
        sw_write_typed(to, equals + 1, after);
    else
        write_value(to, sw_type_of(&to->tokens, d), equals + 1, after);
    return after;
}

const sw_token *sw_write_conversion(const sw_translator *to, const sw_token *token, const sw_token *end)
{
    if (sw_token_is(token, "="))
        return write_assigned(to, token, end);
    if (sw_token_is(token, "return")) {
        fputs("return ", to->out);
        write_converted(to, token + 1, sw_token_find(token, ";"));
        return sw_token_find(token, ";");
    }
    if (sw_opens_designated(token))
        return write_designated(to, token);
    const bool is_initializer = sw_token_is(token, "{") && sw_token_opens(token) &&
                                !sw_opens_members(token) && !sw_opens_block(token);
    return is_initializer || opens_arguments(to, token) ? write_list(to, token) : NULL;
}
