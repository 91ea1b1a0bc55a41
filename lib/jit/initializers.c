#include "lib/jit/initializers.h"

#include "lib/jit/constants.h"
#include "lib/jit/syntax.h"

#include <stdlib.h>

enum {
    MOST_ELEMENTS = 1 << 20
};

typedef struct reader {
    const sw_kernel_tokens *tokens;
    sw_status status;
} reader;

static const sw_token *read_value(reader *from, sw_initializer *object, const sw_token *token);

static bool starts_designator(const sw_token *token)
{
    return sw_token_is(token, ". [") || (token->kind == SW_TOKEN_NAME && sw_token_is(token + 1, ":"));
}

static bool has_designators(const sw_token *brace)
{
    for (const sw_token *token = brace + 1; !sw_token_closes(token); token = sw_token_after(token))
        if (sw_token_is(token - 1, "{ ,") &&
            (starts_designator(token) || (sw_token_is(token, "{") && has_designators(token))))
            return true;
    return false;
}

bool sw_opens_designated(const sw_token *brace)
{
    return sw_token_is(brace, "{") && brace->declaration && has_designators(brace);
}

void sw_initializer_clear(sw_initializer *whole)
{
    for (sw_initializer *part = whole->parts, *next = NULL; part; part = next) {
        next = part->next;
        sw_initializer_clear(part);
        free(part);
    }
    whole->parts = whole->last_part = NULL;
    whole->first = NULL;
}

static const sw_declaration *member_at(const reader *from, sw_type type, int64_t number)
{
    const sw_declaration *member = sw_next_member(from->tokens, type, NULL);
    while (member && number-- > 0)
        member = sw_next_member(from->tokens, type, member);
    return member;
}

static bool has_part(const reader *from, sw_type type, int64_t number)
{
    int32_t size = 0;
    if (type.kind == SW_TYPE_ARRAY)
        return !sw_evaluate_constant(type.bracket + 1, type.bracket->partner, &size) || number < size;
    return type.kind == SW_TYPE_STRUCT && member_at(from, type, number);
}

/* NULL after a failure. */
static sw_initializer *part_of(reader *from, sw_initializer *object, int64_t number)
{
    if (object->first ||
        (object->type.kind == SW_TYPE_UNION && object->parts && object->parts->number != number))
        sw_initializer_clear(object);
    sw_initializer **link =
        object->last_part && object->last_part->number < number ? &object->last_part->next : &object->parts;
    while (*link && (*link)->number < number)
        link = &(*link)->next;
    sw_initializer *part = *link;
    if (part && part->number == number)
        return part;
    part = calloc(1, sizeof *part);
    if (!part) {
        from->status = SW_ERROR_MEMORY;
        return NULL;
    }
    part->number = number;
    part->member = object->type.kind == SW_TYPE_ARRAY ? NULL : member_at(from, object->type, number);
    part->type =
        part->member ? sw_type_of(from->tokens, part->member) : sw_type_inside(from->tokens, object->type);
    part->next = *link;
    *link = part;
    if (!part->next)
        object->last_part = part;
    return part;
}

/* These return the comma or brace after what they have read. */

static const sw_token *read_rest(reader *from, sw_initializer *object, int64_t number, const sw_token *token)
{
    for (; !from->status && sw_token_is(token, ",") && !sw_token_closes(token + 1) &&
           !starts_designator(token + 1) && has_part(from, object->type, number);
         number++)
        token = read_value(from, part_of(from, object, number), token + 1);
    return token;
}

static const sw_token *read_parts(reader *from, sw_initializer *object, const sw_token *token)
{
    return read_rest(from, object, 1, read_value(from, part_of(from, object, 0), token));
}

static const sw_token *fail(reader *from, const sw_token *token)
{
    from->status = from->status ? from->status : SW_ERROR_COMPILE;
    return token;
}

static const sw_token *read_designated(reader *from, sw_initializer *object, const sw_token *token)
{
    if (!object || !starts_designator(token))
        return read_value(from, object, token + sw_token_is(token, "="));
    int32_t number = 0;
    int32_t last = 0;
    const sw_token *after = token;
    if (sw_token_is(token, "[")) {
        const sw_token *dots = sw_token_find(token + 1, "...");
        if (object->type.kind != SW_TYPE_ARRAY || !sw_evaluate_constant(token + 1, dots, &number) ||
            !sw_evaluate_constant(dots == token->partner ? token + 1 : dots + 1, token->partner, &last) ||
            last >= MOST_ELEMENTS)
            return fail(from, token);
        after = sw_token_after(token);
    } else {
        const sw_declaration *member =
            sw_find_member(from->tokens, object->type, token + sw_token_is(token, "."));
        if (!member)
            return fail(from, token);
        while (member_at(from, object->type, number) != member)
            last = ++number;
        after += member->name ? 2 : 0;
    }
    for (; number <= last && !from->status; number++)
        token = read_designated(from, part_of(from, object, number), after);
    return read_rest(from, object, number, token);
}

static void read_list(reader *from, sw_initializer *object, const sw_token *brace)
{
    const sw_token *token = brace + 1;
    if (!sw_token_closes(token) && !starts_designator(token))
        token = read_parts(from, object, token);
    while (!from->status && !sw_token_closes(token += sw_token_is(token, ",")))
        token = starts_designator(token) ? read_designated(from, object, token) : sw_token_find(token, ",");
}

static sw_type type_of_value(const reader *from, const sw_token *first)
{
    if (first->kind == SW_TOKEN_NAME && first->declaration)
        return sw_type_of_operand(from->tokens, first);
    if (sw_token_is(first, "("))
        return sw_type_of(from->tokens, first->declaration);
    return (sw_type){.kind = sw_token_is(first, "*") ? SW_TYPE_UNKNOWN : SW_TYPE_NUMBER};
}

/* Otherwise the braces around the object's parts have been left out. */
static bool gives_whole(const reader *from, sw_type type, const sw_token *first, const sw_token *end)
{
    if (type.kind == SW_TYPE_ARRAY)
        return first->kind == SW_TOKEN_STRING && sw_type_inside(from->tokens, type).kind == SW_TYPE_NUMBER;
    if (type.kind < SW_TYPE_STRUCT)
        return true;
    while (sw_token_is(first, "(") && sw_token_after(first) == end && !sw_token_is(first + 1, "{"))
        first++, end--;
    const sw_token *choice = sw_token_find(first, "? ,");
    if (choice < end && sw_token_is(choice, "?"))
        return gives_whole(from, type, choice + 1, sw_expression_end(choice + 1));
    if (sw_operand_end(first) != end)
        return false;
    const sw_type given = type_of_value(from, first);
    return given.kind == SW_TYPE_UNKNOWN || given.bracket == type.bracket;
}

static const sw_token *read_value(reader *from, sw_initializer *object, const sw_token *token)
{
    const sw_token *end = sw_expression_end(token);
    if (!object)
        return end;
    const bool is_braced = sw_token_is(token, "{");
    const bool has_parts = object->type.kind == SW_TYPE_ARRAY || object->type.kind >= SW_TYPE_STRUCT;
    if (!is_braced && !gives_whole(from, object->type, token, end))
        return read_parts(from, object, token);
    sw_initializer_clear(object);
    if (is_braced && has_designators(token)) {
        if (!has_parts)
            return fail(from, end);
        read_list(from, object, token);
    } else if (is_braced && has_parts && token[1].kind != SW_TOKEN_STRING) {
        read_list(from, object, token);
    } else {
        object->first = token;
        object->end = end;
    }
    return end;
}

sw_status sw_initializer_read(const sw_kernel_tokens *tokens, const sw_token *brace, sw_initializer *whole)
{
    reader from = {tokens, SW_OK};
    *whole = (sw_initializer){.type = sw_type_of(tokens, brace->declaration)};
    read_value(&from, whole, brace);
    return from.status;
}
