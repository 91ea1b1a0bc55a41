#include "lib/jit/types.h"

#include "codelets/shared/kernel/state.h"
#include "lib/jit/syntax.h"

static sw_type type_of_tag(const sw_kernel_tokens *tokens, sw_specifier specifier)
{
    if (sw_token_is(specifier.keyword, "enum"))
        return (sw_type){.kind = SW_TYPE_NUMBER};
    const sw_declaration *defined = specifier.tag ? specifier.tag->declaration : NULL;
    // A typedef may come before the definition.
    for (size_t d = 0; d < tokens->declared && specifier.tag && !defined; d++)
        if (tokens->declarations[d].kind == SW_DECLARES_TAG &&
            sw_tokens_match(tokens->declarations[d].name, specifier.tag))
            defined = &tokens->declarations[d];
    const sw_token *brace = defined ? sw_specifier_at(defined->specifiers).brace : specifier.brace;
    return (sw_type){.kind = !brace                                    ? SW_TYPE_UNKNOWN
                             : sw_token_is(specifier.keyword, "union") ? SW_TYPE_UNION
                                                                       : SW_TYPE_STRUCT,
                     .bracket = brace};
}

static sw_type type_of_specifiers(const sw_kernel_tokens *tokens, const sw_declaration *d)
{
    for (const sw_token *token = d->specifiers; token < d->specifiers_end; token = sw_token_after(token)) {
        if (sw_token_is(token, "struct union enum"))
            return type_of_tag(tokens, sw_specifier_at(token));
        if (sw_token_is(token, "void"))
            return (sw_type){.kind = SW_TYPE_VOID};
        if (sw_token_is(token, "__auto_type"))
            return (sw_type){0};
        if (sw_token_is(token, "typeof __typeof __typeof__"))
            return token[1].declaration                            ? sw_type_of(tokens, token[1].declaration)
                   : sw_operand_end(token + 2) == token[1].partner ? sw_type_of_operand(tokens, token + 2)
                                                                   : (sw_type){0};
        if (sw_refers_to(token, SW_DECLARES_TYPEDEF))
            return sw_type_of(tokens, token->declaration);
    }
    return (sw_type){.kind = SW_TYPE_NUMBER};
}

sw_type sw_type_inside(const sw_kernel_tokens *tokens, sw_type type)
{
    const sw_declaration *d = type.declaration;
    if (!d)
        return (sw_type){0};
    for (;; type.left--) {
        if (type.right < d->end && sw_token_is(type.right, "[ (")) {
            type.kind = sw_token_is(type.right, "[") ? SW_TYPE_ARRAY : SW_TYPE_FUNCTION;
            type.bracket = type.right;
            type.right = sw_token_after(type.right);
            return type;
        }
        if (type.left < d->declarator)
            return type_of_specifiers(tokens, d);
        if (sw_token_is(type.left, "*"))
            return (sw_type){SW_TYPE_POINTER, NULL, d, type.left - 1, type.right};
        if (sw_token_opens(type.left))
            type.right = sw_token_after(type.left);
        else if (type.left->partner)
            type.left = type.left->partner;
    }
}

sw_type sw_type_of(const sw_kernel_tokens *tokens, const sw_declaration *declaration)
{
    const sw_declaration *d = declaration;
    if (!d || d->kind == SW_DECLARES_ENUMERATOR)
        return (sw_type){.kind = d ? SW_TYPE_NUMBER : SW_TYPE_UNKNOWN};
    const sw_type whole = {SW_TYPE_POINTER, NULL, d, d->middle - 1, d->middle + (d->name == d->middle)};
    const bool is_array =
        d->kind == SW_DECLARES_ARGUMENT && sw_parameter_is_array(&tokens->kernel->parameters[d->number]);
    return is_array ? whole : sw_type_inside(tokens, whole);
}

const sw_declaration *sw_next_member(const sw_kernel_tokens *tokens, sw_type type,
                                     const sw_declaration *after)
{
    for (const sw_declaration *d = after ? after + 1 : tokens->declarations;
         d < tokens->declarations + tokens->declared; d++) {
        if (d->kind != SW_DECLARES_MEMBER || d->specifiers->parent != type.bracket)
            continue;
        const sw_specifier inner = sw_specifier_at(sw_token_find(d->specifiers, "struct union ;"));
        if (d->name || (inner.brace && !inner.tag))
            return d;
    }
    return NULL;
}

const sw_declaration *sw_find_member(const sw_kernel_tokens *tokens, sw_type type, const sw_token *name)
{
    const sw_declaration *member = NULL;
    while (type.kind >= SW_TYPE_STRUCT && (member = sw_next_member(tokens, type, member)))
        if (member->name ? sw_tokens_match(member->name, name)
                         : sw_find_member(tokens, sw_type_of(tokens, member), name) != NULL)
            break;
    return member;
}

sw_type sw_type_of_member(const sw_kernel_tokens *tokens, sw_type type, const sw_token *name)
{
    const sw_declaration *member = sw_find_member(tokens, type, name);
    type = sw_type_of(tokens, member);
    return member && !member->name ? sw_type_of_member(tokens, type, name) : type;
}

sw_type sw_type_of_operand(const sw_kernel_tokens *tokens, const sw_token *name)
{
    sw_type type = sw_type_of(tokens, name->kind == SW_TOKEN_NAME ? name->declaration : NULL);
    for (const sw_token *token = name + 1; type.kind && sw_token_is(token, "[ ( . ->");
         token = sw_token_after(token)) {
        if (sw_token_is(token, "(") && type.kind == SW_TYPE_POINTER)
            type = sw_type_inside(tokens, type);
        if (!sw_token_is(token, "."))
            type = sw_type_inside(tokens, type);
        if (sw_token_is(token, ". ->"))
            type = sw_type_of_member(tokens, type, ++token);
    }
    return type;
}
