#include "lib/jit/declarations.h"

#include "lib/jit/syntax.h"

#include <stdlib.h>
#include <string.h>

static const char type_words[] =
    "void char short int long float double signed unsigned bool _Bool _Complex __complex__ __signed__ "
    "__int128 "
    "__int128_t __uint128_t __auto_type _Float16 _Float32 _Float32x _Float64 _Float64x _Float128 __float80 "
    "__float128 __builtin_va_list";
static const char other_specifiers[] =
    "const volatile restrict static extern typedef register auto inline constexpr thread_local _Atomic "
    "_Noreturn "
    "_Thread_local __thread __const __restrict __restrict__ __volatile__ __inline __inline__";
static const char typeof_words[] = "typeof __typeof __typeof__ _Atomic decltype";
static const char decorations[] = "__attribute__ __attribute _Alignas alignas";

bool sw_is_ordinary_name(const sw_token *token)
{
    const bool is_label = sw_token_is(token + 1, ":") && sw_token_is(token - 1, "; { } : ) else do ,") &&
                          (sw_token_is(token - 1, "; { } else do") || !token->declaration);
    const bool is_member =
        sw_token_is(token - 1, ". ->") || (sw_token_is(token - 1, ",") && token->parent &&
                                           sw_token_is(token->parent - 1, "__builtin_offsetof"));
    const bool is_in_brackets = sw_token_is(token->parent, "[") && sw_token_is(token->parent - 1, "[");
    return sw_token_is_word(token) && !is_member && !is_in_brackets &&
           !sw_token_is(token - 1, "goto struct union enum __label__") && !sw_names_attribute(token) &&
           !is_label;
}

static bool names_type(const sw_token *token)
{
    if (token->declaration)
        return sw_token_is_word(token) && sw_refers_to(token, SW_DECLARES_TYPEDEF);
    return token->kind == SW_TOKEN_NAME &&
           (token[1].kind == SW_TOKEN_NAME ||
            (token->length > 2 && memcmp(token->text + token->length - 2, "_t", 2) == 0));
}

bool sw_starts_type(const sw_token *token)
{
    if (sw_token_is(token, "__extension__"))
        token++;
    token = sw_skip_attributes(token);
    return sw_token_is(token, type_words) || sw_token_is(token, other_specifiers) ||
           sw_token_is(token, typeof_words) || sw_token_is(token, "struct union enum _Alignas alignas") ||
           names_type(token);
}

static bool opens_cast(const sw_token *token)
{
    return sw_token_is(token, "(") && sw_token_opens(token) && sw_starts_type(token + 1) &&
           !sw_token_is(token - 1, "sizeof alignof _Alignof __alignof __alignof__") &&
           (!sw_token_is_word(token - 1) || sw_token_is(token - 1, "return else do case __extension__"));
}

bool sw_ends_operand(const sw_token *token)
{
    while (sw_token_is(token, "++ --"))
        token--;
    if (sw_token_is(token, ")") && token->partner)
        return !sw_opens_condition(token->partner) && !opens_cast(token->partner);
    if (sw_token_is(token, "}"))
        return !sw_opens_block(token->partner);
    if (token->kind == SW_TOKEN_KEYWORD)
        return token->declaration || sw_token_is(token, "true false nullptr");
    return token->kind != SW_TOKEN_END && (token->kind != SW_TOKEN_PUNCTUATOR || sw_token_is(token, "]"));
}

const sw_token *sw_operand_end(const sw_token *first)
{
    const sw_token *token = first;
    while (sw_token_is(token, "+ - * & ! ~ ++ -- sizeof __extension__ __real__ __imag__ __real __imag") ||
           (opens_cast(token) && !sw_opens_compound_literal(token)))
        token = sw_token_after(token);
    if (sw_opens_compound_literal(token))
        token = sw_token_after(token);
    if (sw_token_closes(token))
        return token;
    for (token = sw_token_after(token); sw_token_is(token, "( [ . -> ++ --"); token = sw_token_after(token))
        token += sw_token_is(token, ". ->") && sw_token_is_word(token + 1);
    return token;
}

const sw_token *sw_expression_end(const sw_token *first)
{
    int open_choices = 0;
    const sw_token *token = first;
    for (; !sw_token_closes(token) && !sw_token_is(token, open_choices ? ";" : "; , :");
         token = sw_token_after(token))
        open_choices += sw_token_is(token, "?") - sw_token_is(token, ":");
    return token;
}

/* Finding declarations. They are noted in one pass, in which names are looked up as they are met. */

static sw_token *writable(sw_kernel_tokens *tokens, const sw_token *token)
{
    return tokens->all + (token - tokens->all);
}

static const sw_declaration *look_up(const sw_kernel_tokens *tokens, const sw_token *name, bool is_tag)
{
    const sw_declaration *found = NULL;
    for (const sw_declaration *d = tokens->declarations; d < tokens->declarations + tokens->declared; d++) {
        if (!d->name || d->name > name || (d->scope_end && d->scope_end <= name) ||
            (is_tag ? d->kind != SW_DECLARES_TAG : d->kind >= SW_DECLARES_MEMBER) ||
            (d->kind == SW_DECLARES_ENUMERATOR && name < d->end) || !sw_tokens_match(d->name, name))
            continue;
        if (!found || d->name > found->name)
            found = d;
    }
    return found;
}

static void resolve(sw_kernel_tokens *tokens, const sw_token *token)
{
    if (!token->declaration && sw_token_is_word(token) && !sw_token_is(token - 1, ". -> goto __label__") &&
        !(sw_token_is(token - 1, ":") && sw_token_is(token - 2, ":") && !token[-1].is_spaced))
        writable(tokens, token)->declaration =
            look_up(tokens, token, sw_token_is(token - 1, "struct union enum"));
}

static const sw_token *scope_end_of(const sw_token *token)
{
    for (const sw_token *open = token->parent; open; open = open->parent) {
        if (sw_opens_block(open))
            return open->partner;
        if (sw_opens_condition(open))
            return sw_statement_end(open - 1);
    }
    return NULL;
}

static const sw_declaration *add(sw_kernel_tokens *tokens, sw_declaration declaration)
{
    sw_declaration *added = &tokens->declarations[tokens->declared++];
    *added = declaration;
    if (added->name)
        writable(tokens, added->name)->declaration = added;
    return added;
}

/* `a::b<c>`, in C++. */
static const sw_token *qualified_name_end(const sw_token *token)
{
    int depth = 0;
    for (token++; !sw_token_closes(token) && !sw_token_is(token, ";"); token = sw_token_after(token)) {
        if (sw_token_is(token, ":") && sw_token_is(token + 1, ":") && sw_token_is_word(token + 2))
            token += 2;
        else if (sw_token_is(token, "<") || (depth > 0 && sw_token_is(token, "> >>")))
            depth += *token->text == '<' ? 1 : -token->length;
        else if (depth <= 0)
            break;
    }
    return token;
}

static bool starts_cplusplus_declaration(const sw_token *token)
{
    if (token->kind != SW_TOKEN_NAME || (token->declaration && !sw_refers_to(token, SW_DECLARES_TYPEDEF)))
        return false;
    token = qualified_name_end(token);
    while (sw_token_is(token, "* & && const"))
        token++;
    return token->kind == SW_TOKEN_NAME && sw_token_is(token + 1, "= ; , : ( { [ )");
}

static const sw_token *specifiers_end(sw_kernel_tokens *tokens, const sw_token *token, bool is_cplusplus)
{
    for (bool has_type = false;;) {
        const sw_specifier specifier = sw_specifier_at(token);
        const bool has_operand = sw_token_is_word(token) && sw_token_is(token + 1, "(");
        if (specifier.keyword) {
            token = specifier.end;
        } else if (has_operand && sw_token_is(token, decorations)) {
            token = sw_token_after(token + 1);
            continue;
        } else if (has_operand && sw_token_is(token, typeof_words)) {
            token = sw_token_after(token + 1);
        } else if (sw_token_is(token, other_specifiers) || sw_token_is(token, "__extension__")) {
            has_type |= is_cplusplus && sw_token_is(token, "auto");
            token++;
            continue;
        } else if (sw_token_is(token, type_words)) {
            token++;
        } else if (!has_type && sw_token_is_word(token)) {
            resolve(tokens, token);
            if (token->declaration && !names_type(token))
                return token;
            token = is_cplusplus ? qualified_name_end(token) : token + 1;
        } else {
            return token;
        }
        has_type = true;
    }
}

static void read_declarator(sw_declaration *d)
{
    const sw_token *token = sw_skip_attributes(d->declarator);
    while (sw_token_is(token, "* & &&") || sw_token_is(token, other_specifiers) ||
           (sw_token_is(token, "(") && (sw_token_is(token + 1, "* & (") ||
                                        (token[1].kind == SW_TOKEN_NAME && sw_token_closes(token + 2)))))
        token = sw_skip_attributes(token + 1);
    d->middle = token;
    d->name = sw_token_is_word(token) && d->kind != SW_DECLARES_NOTHING ? token : NULL;
    d->end = sw_token_find(d->declarator, ", ; = : {");
}

static void declare_parameters(sw_kernel_tokens *tokens, const sw_token *open, const sw_token *scope_end,
                               bool is_cplusplus)
{
    for (const sw_token *first = open + 1; !sw_token_closes(first); first++) {
        sw_declaration d = {.kind = SW_DECLARES_PARAMETER, .specifiers = first, .scope_end = scope_end};
        d.declarator = d.specifiers_end = specifiers_end(tokens, first, is_cplusplus);
        read_declarator(&d);
        add(tokens, d);
        first = sw_token_find(d.end, ",");
        if (sw_token_closes(first))
            break;
    }
}

/* Each name in the brackets of `auto [a, b]`, or those that a lambda's capture gives values. */
static void declare_each(sw_kernel_tokens *tokens, const sw_token *open, const sw_token *scope_end, bool all)
{
    for (const sw_token *name = open + 1; !sw_token_closes(name); name = sw_token_after(name))
        if (name->kind == SW_TOKEN_NAME && !name->declaration && (all || sw_token_is(name + 1, "=")))
            add(tokens, (sw_declaration){.name = name,
                                         .specifiers = name,
                                         .specifiers_end = name,
                                         .declarator = name,
                                         .middle = name,
                                         .end = name + 1,
                                         .scope_end = scope_end});
}

static void declare_list(sw_kernel_tokens *tokens, const sw_token *first, bool is_cplusplus)
{
    sw_declaration d = {.specifiers = first, .scope_end = scope_end_of(first)};
    d.declarator = d.specifiers_end = specifiers_end(tokens, first, is_cplusplus);
    d.kind = sw_opens_members(first->parent)                        ? SW_DECLARES_MEMBER
             : sw_token_find(first, "typedef ;") < d.specifiers_end ? SW_DECLARES_TYPEDEF
                                                                    : SW_DECLARES_OBJECT;
    for (;; d.declarator++) {
        read_declarator(&d);
        const sw_declaration *added = add(tokens, d);
        if (is_cplusplus && sw_token_is(d.middle, "["))
            declare_each(tokens, d.middle, d.scope_end, true);
        if (sw_token_is(d.end, "="))
            writable(tokens, d.end)->declaration = added;
        if (sw_token_is(d.end, "=") && sw_token_is(d.end + 1, "{"))
            writable(tokens, d.end + 1)->declaration = added;
        bool has_body = false;
        for (const sw_token *open = d.middle + 1; open < d.end; open = sw_token_after(open)) {
            if (!sw_token_is(open, "(") || !sw_token_opens(open) || sw_token_is(open - 1, decorations))
                continue;
            has_body = sw_token_is(d.end, "{");
            if (has_body || !is_cplusplus)
                declare_parameters(tokens, open, has_body ? d.end->partner : open->partner, is_cplusplus);
        }
        d.declarator = sw_token_find(d.end, ", ;");
        if (has_body || !sw_token_is(d.declarator, ","))
            return;
    }
}

static void declare_tag(sw_kernel_tokens *tokens, const sw_specifier *type)
{
    sw_declaration d = {.kind = SW_DECLARES_TAG,
                        .name = type->tag,
                        .specifiers = type->keyword,
                        .specifiers_end = type->end,
                        .declarator = type->end,
                        .middle = type->end,
                        .end = type->end,
                        .scope_end = scope_end_of(type->keyword)};
    if (type->tag)
        add(tokens, d);
    d.kind = SW_DECLARES_ENUMERATOR;
    for (d.name = type->brace + 1; sw_token_is(type->keyword, "enum") && d.name < type->brace->partner;
         d.name = d.end + 1) {
        d.end = sw_token_find(d.name, ",");
        add(tokens, d);
    }
}

static const sw_declaration *declare_type(sw_kernel_tokens *tokens, sw_declaration d, bool is_cplusplus)
{
    d.declarator = d.specifiers_end = specifiers_end(tokens, d.specifiers, is_cplusplus);
    const sw_token *name = d.name;
    read_declarator(&d);
    d.name = name;
    return add(tokens, d);
}

static bool may_start_declaration(const sw_token *token, bool is_cplusplus)
{
    const sw_token *before = token - 1;
    if (sw_token_is(before, ")") && before->partner && sw_token_is(before->partner - 1, "_Pragma"))
        return true;
    if (sw_token_is(before, "("))
        return sw_token_is(before - 1, is_cplusplus ? "for if while switch" : "for");
    if (sw_token_is(before, "}"))
        return sw_opens_block(before->partner);
    return before->kind == SW_TOKEN_END || sw_token_is(before, ";") ||
           (sw_token_is(before, "{ :") && (sw_opens_block(token->parent) || sw_opens_members(token->parent)));
}

static void declare_lambda(sw_kernel_tokens *tokens, const sw_token *capture)
{
    const sw_token *body = sw_token_find(capture, "{ ;");
    if (!sw_token_is(body, "{"))
        return;
    declare_each(tokens, capture, body->partner, false);
    if (sw_token_is(capture->partner + 1, "("))
        declare_parameters(tokens, capture->partner + 1, body->partner, true);
}

static void read_text(sw_kernel_tokens *tokens, const sw_token *first, bool is_type, bool is_cplusplus)
{
    for (const sw_token *token = first; token->kind != SW_TOKEN_END; token++) {
        resolve(tokens, token);
        const sw_specifier type = sw_specifier_at(token);
        if (type.brace)
            declare_tag(tokens, &type);
        if (is_cplusplus && sw_token_is(token, "[") && sw_token_opens(token) && !sw_ends_operand(token - 1))
            declare_lambda(tokens, token);
        if (may_start_declaration(token, is_cplusplus) && !(is_type && token == first)) {
            if (sw_starts_type(token) || (is_cplusplus && starts_cplusplus_declaration(token)))
                declare_list(tokens, token, is_cplusplus);
        } else if (sw_token_is(token - 1, "(") && sw_token_opens(token - 1) && sw_starts_type(token) &&
                   token[-2].kind != SW_TOKEN_NAME) {
            const sw_declaration *named = declare_type(
                tokens, (sw_declaration){.kind = SW_DECLARES_NOTHING, .specifiers = token}, is_cplusplus);
            writable(tokens, token - 1)->declaration = named;
            if (sw_opens_compound_literal(token - 1))
                writable(tokens, token[-1].partner + 1)->declaration = named;
        }
    }
}

bool sw_kernel_read(const sw_kernel *kernel, sw_kernel_tokens *tokens)
{
    // A token starts or names at most two declarations.
    if (!sw_tokenize(kernel, tokens) ||
        !(tokens->declarations = calloc(2 * tokens->count, sizeof *tokens->declarations)))
        return false;
    for (int p = 0; kernel->parameters[p].kind; p++)
        if (kernel->parameters[p].kind == SW_PARAMETER_PREAMBLE)
            read_text(tokens, tokens->parameters[p], false, kernel->is_cplusplus);
    for (int p = 0; kernel->parameters[p].kind; p++) {
        if (!tokens->names[p])
            continue;
        read_text(tokens, tokens->parameters[p], true, kernel->is_cplusplus);
        declare_type(tokens,
                     (sw_declaration){.kind = SW_DECLARES_ARGUMENT,
                                      .number = p,
                                      .name = tokens->names[p],
                                      .specifiers = tokens->parameters[p]},
                     kernel->is_cplusplus);
    }
    for (const sw_token *name = tokens->indexes; name->kind != SW_TOKEN_END; name++)
        add(tokens, (sw_declaration){.kind = SW_DECLARES_INDEX,
                                     .number = (int)(name - tokens->indexes),
                                     .name = name,
                                     .specifiers = name,
                                     .specifiers_end = name,
                                     .declarator = name,
                                     .middle = name,
                                     .end = name + 1});
    read_text(tokens, tokens->body, false, kernel->is_cplusplus);
    return true;
}

void sw_kernel_tokens_free(sw_kernel_tokens *tokens)
{
    free(tokens->declarations);
    free(tokens->all);
}
