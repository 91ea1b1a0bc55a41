#include "lib/jit/subscripts.h"

#include "codelets/shared/kernel/state.h"
#include "lib/jit/syntax.h"
#include "lib/jit/types.h"

#include <stdlib.h>
#include <string.h>

static const char updates[] = "*= /= %= += -= <<= >>= &= ^= |= ++ --";

static int axis_count(const sw_item_site *site)
{
    return site->rank ? site->rank : 1;
}

/* Whether something between `start` and the token, in its own statement and brackets, decides if it is
 * reached. */
static bool follows_condition(const sw_token *start, const sw_token *token)
{
    const bool is_in_for = token->parent && sw_token_is(token->parent - 1, "for");
    int semicolons = 0;
    for (token--; token >= start && !sw_token_opens(token); token--) {
        if (sw_token_is(token, "? && || and or else"))
            return true;
        if (sw_token_is(token, ";") && (!is_in_for || ++semicolons == 2))
            return is_in_for;
        if (sw_token_is(token, "}") && sw_opens_block(token->partner))
            return false;
        if (token->partner) {
            token = token->partner;
            if (sw_opens_condition(token) || sw_token_is(token - 1, "constexpr"))
                return true;
        }
    }
    return false;
}

static bool is_conditional(const sw_token *start, const sw_token *token)
{
    for (; token && token >= start; token = token->parent) {
        const sw_token *open = token->parent && token->parent > start ? token->parent : NULL;
        const bool is_lambda = open && sw_token_is(open, "{") && !sw_token_is(open - 1, "; { } ( = , : do") &&
                               !(sw_token_is(open - 1, ")") && sw_opens_compound_literal(open[-1].partner));
        if (follows_condition(start, token) || is_lambda ||
            (open && sw_token_is(open - 1, "while _Generic __builtin_choose_expr")))
            return true;
    }
    return false;
}

/* From here on, an iteration may have left. One that fails its operation does not count: so does a check. */
static const sw_token *first_exit(const sw_token *start, bool is_in_loop)
{
    const sw_token *token = start;
    for (; token->kind != SW_TOKEN_END; token++) {
        is_in_loop |= sw_token_is(token, "do") && !is_conditional(start, token);
        if (sw_token_is(token, is_in_loop ? "return goto break continue" : "return goto"))
            return sw_token_find(token, ";");
    }
    return token;
}

/* The end of an operand that is not evaluated, if one follows the token. */
static const sw_token *unevaluated_end(const sw_token *token)
{
    if (sw_token_is(token, "sizeof") && !(sw_token_is(token + 1, "(") && sw_starts_type(token + 2)))
        return sw_operand_end(token + 1);
    if (token->kind != SW_TOKEN_KEYWORD && !sw_token_is(token, "decltype"))
        return NULL;
    if (sw_token_is(token, "_Generic") && sw_token_opens(token + 1))
        return sw_token_find(token + 2, ",");
    return sw_token_is(token,
                       "sizeof alignof _Alignof __alignof __alignof__ typeof __typeof __typeof__ decltype "
                       "__builtin_constant_p")
               ? sw_token_after(token + 1)
               : NULL;
}

/* Takes in the parentheses that only group. */
static sw_token_range widened(sw_token_range range)
{
    while (sw_token_is(range.first - 1, "(") && range.first[-1].partner == range.end &&
           !sw_ends_operand(range.first - 2) && !sw_token_is(range.first - 2, ">") &&
           (range.first[-2].kind != SW_TOKEN_KEYWORD || sw_token_is(range.first - 2, "return else do")))
        range = (sw_token_range){range.first - 1, range.end + 1};
    return range;
}

static bool follows_unary(const sw_token *token, const char *spellings)
{
    return sw_token_is(token - 1, spellings) && !sw_ends_operand(token - 2);
}

static bool is_atomic_target(sw_token_range range)
{
    const sw_token *called = range.first - 2;
    if (!sw_token_is(range.first - 1, "(") || !sw_token_is(range.end, ","))
        return false;
    return (sw_token_is(called, ")") && called->partner && sw_chooses_atomic(called->partner - 1)) ||
           sw_token_is(called, "sw_atomic_add sw_atomic_min sw_atomic_max") ||
           sw_token_starts_with(called, "__atomic_") || sw_token_starts_with(called, "__sync_");
}

/* The end of the terms that are added to what ends here. */
static const sw_token *sum_end(const sw_token *token)
{
    if (sw_token_is(token, "+ -"))
        while (sw_token_is(token, "+ - * / %"))
            token = sw_operand_end(token + 1);
    return token;
}

static int array_named(const sw_kernel_tokens *tokens, const sw_token *name)
{
    const bool is_array = name->kind == SW_TOKEN_NAME && sw_refers_to(name, SW_DECLARES_ARGUMENT) &&
                          sw_parameter_is_array(&tokens->kernel->parameters[name->declaration->number]);
    return is_array ? name->declaration->number : -1;
}

static bool is_assigned_anew(const sw_declaration *d)
{
    for (const sw_token *token = d->end; token->kind != SW_TOKEN_END; token++) {
        const sw_token_range name = widened((sw_token_range){token, token + 1});
        if (token->declaration == d && sw_token_is_word(token) && !sw_token_is(name.end, "[ ->") &&
            (follows_unary(name.first, "&") ||
             (sw_token_is(name.end, "=") && !follows_unary(name.first, "* ++ --"))))
            return true;
    }
    return false;
}

static const sw_token *origin_of(const sw_token *first, const sw_token *end);

/* For one name, or one pair of parentheses. */
static const sw_token *origin_of_primary(const sw_token *first)
{
    return sw_token_is(first, "(") ? origin_of(first + 1, first->partner) : first;
}

/* For `x[n]`. */
static const sw_token *origin_of_item(const sw_token *first, const sw_token *end)
{
    const sw_token *open = sw_token_after(first);
    if (open >= end)
        return sw_token_is(first, "(") && sw_token_opens(first) ? origin_of_item(first + 1, first->partner)
                                                                : NULL;
    return sw_token_is(open, "[") && sw_token_after(open) == end ? origin_of_primary(first) : NULL;
}

/* The `x` of a pointer such as `x`, `x + n` or `&x[n]`, with any parentheses; or NULL. */
static const sw_token *origin_of(const sw_token *first, const sw_token *end)
{
    if (first >= end)
        return NULL;
    const sw_token *terms = sw_operand_end(first);
    if (sum_end(terms) != end)
        return NULL;
    if (sw_token_is(first, "&"))
        return origin_of_item(first + 1, terms);
    return sw_token_after(first) == terms ? origin_of_primary(first) : NULL;
}

/* The array that a name is, or that a local pointer starts in and is only ever stepped through; or -1. */
static int array_behind(const sw_kernel_tokens *tokens, const sw_token *name)
{
    const sw_declaration *d = name->declaration;
    if (name->kind != SW_TOKEN_NAME || !d || d->kind != SW_DECLARES_OBJECT)
        return array_named(tokens, name);
    if (!sw_token_is(d->declarator, "*") || sw_token_is(d->declarator + 1, "*") || d->middle + 1 != d->end ||
        !sw_token_is(d->end, "=") || sw_token_find(d->specifiers, "void ;") < d->specifiers_end)
        return -1;
    const sw_token *origin = origin_of(d->end + 1, sw_expression_end(d->end + 1));
    const int array =
        origin && origin->declaration && origin->declaration < d ? array_behind(tokens, origin) : -1;
    return array >= 0 && !is_assigned_anew(d) ? array : -1;
}

/* Whether the name is the array of an SW_AT, which has its own checks. */
static bool has_shaped_subscript(const sw_token *name)
{
    const sw_token *open = widened((sw_token_range){name, name + 1}).end;
    return sw_token_is(open, "[") && sw_token_is(open + 1, "sw_at1_ sw_at2_ sw_at3_");
}

/* The name with what still makes a pointer into its array: a step, or parentheses that take a subscript. */
static sw_token_range pointer_around(const sw_token *name)
{
    sw_token_range pointer = widened((sw_token_range){name, name + 1});
    if (sw_token_is(pointer.end, "++ --"))
        return widened((sw_token_range){pointer.first, pointer.end + 1});
    if (sw_token_is(pointer.first - 1, "++ --") && !sw_token_is(pointer.end, "[ ->"))
        return widened((sw_token_range){pointer.first - 1, pointer.end});
    for (const sw_token *open = pointer.first - 1; sw_token_is(open, "( &") && !has_shaped_subscript(name);
         open--)
        if (sw_token_opens(open) && sw_token_is(open->partner + 1, "[") &&
            widened((sw_token_range){open + 1, open->partner}).first <= open &&
            origin_of(open + 1, open->partner) == name)
            pointer = (sw_token_range){open, open->partner + 1};
    return pointer;
}

static void read_brackets(sw_item_site *site, const sw_token *open)
{
    const sw_token *call = open + 2;
    site->text.end = sw_token_after(open);
    site->axes[0] = (sw_token_range){open + 1, open->partner};
    if (!sw_token_is(open + 1, "sw_at1_ sw_at2_ sw_at3_") || sw_token_after(call) != open->partner)
        return;
    site->rank = open[1].text[strlen("sw_at")] - '0';
    for (int axis = 0; axis < site->rank; axis++) {
        const sw_token *first = (axis ? site->axes[axis - 1].end : call + 2) + 1;
        site->axes[axis] = (sw_token_range){first, sw_token_find(first, ",")};
    }
}

/* Returns false if the name is only a pointer here. */
static bool read_form(sw_item_site *site, const sw_token *name)
{
    const sw_token_range base = site->text = pointer_around(name);
    if (!sw_refers_to(name, SW_DECLARES_ARGUMENT) ||
        base.end != widened((sw_token_range){name, name + 1}).end)
        site->pointer = base;
    if (sw_token_is(base.end, "[") && sw_token_opens(base.end)) {
        read_brackets(site, base.end);
        return true;
    }
    site->is_sum = true;
    site->axes[0] = (sw_token_range){base.end, base.end};
    if (!sw_token_is(base.end, "-> ++ --") && follows_unary(base.first, "*")) {
        site->text.first--;
        return true;
    }
    if (sw_token_is(base.first - 1, "("))
        site->text.end = site->axes[0].end = sum_end(base.end);
    const bool is_atomic = is_atomic_target(site->text);
    site->text = widened(site->text);
    if (is_atomic || sw_token_is(site->text.end, "->")) {
        site->use = is_atomic ? SW_ITEM_ATOMIC : SW_ITEM_READ;
        return site->is_pointer = true;
    }
    if (!follows_unary(site->text.first, "*") || sw_token_is(site->text.end, "[ ++ --"))
        return false;
    site->text.first--;
    return true;
}

static sw_type item_type(const sw_kernel_tokens *tokens, int parameter)
{
    return sw_type_inside(tokens, sw_type_of(tokens, tokens->names[parameter]->declaration));
}

/* Follows the item's members and subscripts to what is done with it. A pointer in an item ends the way. */
static void read_use(const sw_kernel_tokens *tokens, sw_item_site *site)
{
    sw_type type = item_type(tokens, site->parameter);
    sw_token_range whole = widened(site->text);
    const sw_token *item_end = whole.end;
    for (; type.kind != SW_TYPE_POINTER && sw_token_is(whole.end, "[ . ->"); whole = widened(whole)) {
        const bool is_member = !sw_token_is(whole.end, "[");
        type = is_member ? sw_type_of_member(tokens, type, whole.end + 1) : sw_type_inside(tokens, type);
        whole.end = is_member ? whole.end + 2 : sw_token_after(whole.end);
    }
    site->object = whole;
    if (site->use == SW_ITEM_ATOMIC || sw_token_is(whole.end, "[ ->"))
        return;
    if (follows_unary(whole.first, "&"))
        site->use = is_atomic_target((sw_token_range){whole.first - 1, whole.end}) ? SW_ITEM_ATOMIC
                    : whole.end == item_end                                        ? SW_ITEM_POINTED
                                                                                   : SW_ITEM_EXPOSED;
    else if (type.kind == SW_TYPE_ARRAY || type.kind == SW_TYPE_UNKNOWN ||
             sw_token_is(whole.first - 1, "__real__ __real __imag__ __imag"))
        site->use = SW_ITEM_EXPOSED;
    else if (type.kind == SW_TYPE_POINTER && follows_unary(whole.first, "*"))
        site->use = SW_ITEM_READ;
    else if (sw_token_is(whole.end, "="))
        site->use = SW_ITEM_ASSIGNED;
    else if (sw_token_is(whole.end, updates) || sw_token_is(whole.first - 1, "++ --"))
        site->use = SW_ITEM_UPDATED;
}

static void read_terms(sw_item_site *site)
{
    for (int axis = 0; axis < axis_count(site); axis++) {
        const sw_token_range text = site->axes[axis];
        site->terms[axis] = (sw_term){SW_NO_INDEX, 0};
        if (site->pointer.first ||
            (text.first < text.end && !sw_evaluate(text.first, text.end, &site->terms[axis])))
            site->terms[axis] = (sw_term){SW_UNKNOWN_INDEX, 0};
    }
}

static sw_pattern pattern_of(const sw_kernel *kernel, const sw_item_site *site)
{
    const int rank = kernel->kind <= SW_KERNEL_LOOP_3D ? (int)(kernel->kind - SW_KERNEL_LOOP_1D) + 1 : 1;
    bool is_own = axis_count(site) == rank;
    bool is_constant = true;
    for (int axis = 0; axis < axis_count(site); axis++) {
        const sw_term term = site->terms[axis];
        if (term.index == SW_UNKNOWN_INDEX)
            return SW_PATTERN_OTHER;
        is_own &= term.index == axis && term.offset == 0;
        is_constant &= term.index == SW_NO_INDEX;
    }
    if (site->rank == 0 && site->terms[0].index == rank && site->terms[0].offset == 0)
        return SW_PATTERN_POSITION;
    return is_own ? SW_PATTERN_OWN_ITEM : is_constant ? SW_PATTERN_CONSTANT : SW_PATTERN_OFFSET;
}

static void join(sw_pattern *all, sw_pattern one)
{
    const bool differ = *all != SW_PATTERN_NONE && *all != one;
    *all = *all == SW_PATTERN_OTHER || one == SW_PATTERN_OTHER ? SW_PATTERN_OTHER
           : differ                                            ? SW_PATTERN_OFFSET
                                                               : one;
}

static void note_escape(const sw_kernel *kernel, sw_array_use *array, int parameter)
{
    array->escapes = true;
    array->reads = SW_PATTERN_OTHER;
    if (kernel->parameters[parameter].kind != SW_PARAMETER_IN)
        array->writes = SW_PATTERN_OTHER;
}

static void note_use(const sw_kernel *kernel, sw_array_use *array, const sw_item_site *site)
{
    // In C++ any use of an item may bind a reference to it.
    const bool may_bind = kernel->is_cplusplus && site->use == SW_ITEM_READ &&
                          kernel->parameters[site->parameter].kind != SW_PARAMETER_IN;
    sw_pattern pattern = pattern_of(kernel, site);
    // One `x[i]` and one SW_AT(x, i) are different items if the shape starts elsewhere than at 0.
    if ((site->rank ? array->uses_length : array->uses_shape) && pattern < SW_PATTERN_CONSTANT)
        pattern = SW_PATTERN_OFFSET;
    array->uses_shape |= site->rank > 0;
    array->uses_length |= site->rank == 0;
    array->escapes |= may_bind;
    array->always_writes |=
        site->use == SW_ITEM_ASSIGNED && !site->is_guarded && site->object.end == widened(site->text).end;
    if (site->use >= SW_ITEM_EXPOSED)
        note_escape(kernel, array, site->parameter);
    if (site->use != SW_ITEM_ASSIGNED)
        join(&array->reads, pattern);
    if (may_bind || (site->use > SW_ITEM_READ && site->use < SW_ITEM_EXPOSED))
        join(&array->writes, pattern);
}

static sw_subscript_span *find_span(const sw_subscripts *summary, const sw_item_site *site, int axis)
{
    for (sw_subscript_span *span = summary->spans; span < summary->spans + summary->span_count; span++)
        if (span->parameter == site->parameter && span->rank == site->rank && span->axis == axis &&
            span->index == site->terms[axis].index)
            return span;
    return NULL;
}

static void note_spans(sw_subscripts *summary, const sw_item_site *site)
{
    for (int axis = 0; axis < axis_count(site); axis++) {
        const sw_term term = site->terms[axis];
        sw_subscript_span *span = find_span(summary, site, axis);
        if (!span && (site->rank > 0 || term.index != SW_UNKNOWN_INDEX))
            summary->spans[summary->span_count++] =
                (sw_subscript_span){(uint8_t)site->parameter, (uint8_t)site->rank, (uint8_t)axis,
                                    (int8_t)term.index,       term.offset,         term.offset};
        if (span && term.offset < span->lowest)
            span->lowest = term.offset;
        if (span && term.offset > span->highest)
            span->highest = term.offset;
    }
}

bool sw_site_is_settled(const sw_kernel *kernel, const sw_subscripts *summary, const sw_item_site *site)
{
    // Which positions a filter keeps shows only as it runs, but it calls a setter only while there is room.
    if (kernel->kind == SW_KERNEL_SETTER)
        return kernel->parameters[site->parameter].kind == SW_PARAMETER_OUT &&
               pattern_of(kernel, site) == SW_PATTERN_POSITION;
    for (int axis = 0; axis < axis_count(site); axis++) {
        const sw_subscript_span *span = find_span(summary, site, axis);
        const sw_term term = site->terms[axis];
        if (!span || term.index == SW_UNKNOWN_INDEX || term.offset < span->lowest ||
            term.offset > span->highest || abs(term.offset) >= SW_LONGEST_REACH)
            return false;
    }
    return true;
}

static bool is_changed(const sw_declaration *d, const sw_token *first, const sw_token *end)
{
    for (const sw_token *token = first; token < end; token++) {
        const sw_token_range name = widened((sw_token_range){token, token + 1});
        if (token->declaration == d &&
            (sw_token_is(name.end, "=") || sw_token_is(name.end, updates) ||
             sw_token_is(name.first - 1, "++ --") || follows_unary(name.first, "&")))
            return true;
    }
    return false;
}

/* In C++ a call or a reference could change a variable that stands anywhere but first in an array's
 * subscript.
 */
static bool only_subscripts(const sw_kernel_tokens *tokens, const sw_declaration *d, const sw_token *first,
                            const sw_token *end)
{
    for (const sw_token *token = first; token < end; token++) {
        if (token->declaration != d)
            continue;
        const bool has_offset = sw_token_is(token + 1, "+ -") && token[2].kind == SW_TOKEN_NUMBER;
        if (!sw_token_is(token - 1, "[") || array_behind(tokens, token - 2) < 0 ||
            !sw_token_is(token + (has_offset ? 3 : 1), "]"))
            return false;
    }
    return true;
}

const sw_token *sw_site_lanes_end(const sw_kernel_tokens *tokens, const sw_item_site *site, int32_t *offset)
{
    *offset = 0;
    if (site->rank || site->pointer.first || site->is_sum || site->use == SW_ITEM_POINTED)
        return NULL;
    // Fortran's subscripts become `(k) - 1`.
    const sw_token *start = site->axes[0].first;
    const bool is_enclosed = sw_token_is(start, "(") && start->partner == start + 2;
    const sw_token *k = start + is_enclosed;
    const sw_token *rest = k + 1 + is_enclosed;
    const sw_token *end = site->axes[0].end;
    if (!sw_refers_to(k, SW_DECLARES_OBJECT) ||
        !sw_token_starts_with(k->declaration->specifiers + 1, "sw_turn_of_") ||
        (rest < end &&
         !(sw_token_is(rest, "+ -") && rest + 2 == end && sw_evaluate_constant(rest, end, offset))))
        return NULL;
    const sw_token *statement = sw_token_after(k->declaration->specifiers->parent);
    const sw_token *after = sw_statement_end(statement);
    if (k > first_exit(statement, true) || is_conditional(statement, k) ||
        is_changed(k->declaration, statement, after) ||
        (tokens->kernel->is_cplusplus && !only_subscripts(tokens, k->declaration, statement, after)))
        return NULL;
    const sw_token *name = k->declaration->name;
    while (name->kind != SW_TOKEN_END &&
           !(sw_token_starts_with(name, "sw_end_of_") && sw_token_is(name + 1, "=")))
        name--;
    return name->kind == SW_TOKEN_END ? NULL : name;
}

/* Whether it only gives a local pointer its value, or an address to be prefetched. */
static bool needs_no_item(const sw_kernel_tokens *tokens, const sw_token *name)
{
    const sw_token *before = name - 1;
    while (sw_token_is(before, "( &"))
        before--;
    if (sw_token_is(before, "__builtin_prefetch") && sw_token_opens(before + 1))
        return origin_of(before + 2, sw_token_find(before + 2, ",")) == name;
    const sw_declaration *d = sw_token_is(before, "=") ? before->declaration : NULL;
    return d && d->name && array_behind(tokens, d->name) >= 0 && !has_shaped_subscript(name);
}

bool sw_find_sites(const sw_kernel_tokens *tokens, sw_item_sites *sites)
{
    size_t most = 1;
    for (const sw_token *token = tokens->body; token->kind != SW_TOKEN_END; token++)
        most += array_behind(tokens, token) >= 0;
    *sites = (sw_item_sites){
        calloc(most, sizeof *sites->all), 0, {.spans = calloc(3 * most, sizeof(sw_subscript_span))}};
    if (!sites->all || !sites->summary.spans)
        return false;
    const sw_term unknown = {SW_UNKNOWN_INDEX, 0};
    const sw_token *exit = first_exit(tokens->body, false);
    for (const sw_token *token = tokens->body; token->kind != SW_TOKEN_END; token++) {
        for (const sw_token *end = NULL; (end = unevaluated_end(token));)
            token = end;
        if (token->kind == SW_TOKEN_END)
            break;
        sw_item_site site = {.parameter = array_behind(tokens, token)};
        if (site.parameter < 0 || token->declaration->name == token)
            continue;
        sw_array_use *array = &sites->summary.arrays[site.parameter];
        if (needs_no_item(tokens, token) || !read_form(&site, token)) {
            note_escape(tokens->kernel, array, site.parameter);
            continue;
        }
        site.is_guarded = token > exit || is_conditional(tokens->body, token);
        read_use(tokens, &site);
        read_terms(&site);
        note_use(tokens->kernel, array, &site);
        if (!site.is_guarded && site.use != SW_ITEM_POINTED)
            note_spans(&sites->summary, &site);
        else if (site.rank > 0)
            note_spans(&sites->summary,
                       &(sw_item_site){site.parameter, site.rank, .terms = {unknown, unknown, unknown}});
        sites->all[sites->count++] = site;
    }
    return true;
}
