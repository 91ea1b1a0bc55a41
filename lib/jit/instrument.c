#include "lib/jit/instrument.h"

#include "lib/jit/syntax.h"
#include "lib/jit/types.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* What starts at a token. */
typedef struct mark {
    const sw_item_site *site;
    const sw_item_site *part_of; /* the token is the bracket of a subscript within this site's item */
    const sw_item_site *write;
    bool ends_lanes; /* the token is the `=` of the end of an SW_FOR's range, which is checked as a whole */
} mark;

typedef struct writer {
    FILE *out;
    const sw_kernel_tokens *tokens;
    const sw_item_sites *sites;
    mark *marks; /* one for each token */
    bool stops_loops;
} writer;

static void write_range(const writer *to, const sw_token *first, const sw_token *end);

static const char *name_of(const writer *to, const sw_item_site *site)
{
    return to->tokens->kernel->parameters[site->parameter].name;
}

static void write_between(const writer *to, const char *before, sw_token_range text, const char *after)
{
    fputs(before, to->out);
    write_range(to, text.first, text.end);
    fputs(after, to->out);
}

static const sw_token *write_site(const writer *to, const sw_item_site *site)
{
    const char *name = name_of(to, site);
    fprintf(to->out, " (%ssw_item", site->is_pointer ? "" : "*");
    if (site->rank)
        fprintf(to->out, "_at%d", site->rank);
    else if (site->use == SW_ITEM_POINTED)
        fputs("_or_end", to->out);
    fprintf(to->out, "(&sw_watch_of_%s, sw_items_of_%s", name, name);
    for (int axis = 0; axis == 0 || axis < site->rank; axis++) {
        fputs(", (", to->out);
        if (site->pointer.first) {
            fprintf(to->out, "(__typeof__(*sw_items_of_%s) *)", name);
            write_between(to, "(", site->pointer, ")");
            fprintf(to->out, " - sw_items_of_%s + ", name);
        }
        write_between(to, site->is_sum ? "(0L " : "(", site->axes[axis], "))");
    }
    fputs("))", to->out);
    return site->text.end;
}

/* A range that would leave an array becomes empty. */
static const sw_token *write_lanes_end(const writer *to, const sw_token *equals)
{
    const sw_token *begin = equals[-1].declaration[-1].name;
    const sw_token *end = sw_expression_end(equals + 1);
    int open = 0;
    fputc('=', to->out);
    for (const sw_item_site *site = to->sites->all; site < to->sites->all + to->sites->count; site++) {
        int32_t offset = 0;
        if (sw_site_lanes_end(to->tokens, site, &offset) == equals - 1) {
            fprintf(to->out, " sw_end_within(&sw_watch_of_%s, %d, %.*s,", name_of(to, site), offset,
                    begin->length, begin->text);
            open++;
        }
    }
    write_range(to, equals + 1, end);
    while (open-- > 0)
        fputc(')', to->out);
    return end;
}

static const sw_token *write_marked(const writer *to, const sw_token *token)
{
    mark *at = &to->marks[token - to->tokens->all];
    const sw_item_site *site = at->write;
    if (site) {
        at->write = NULL;
        fprintf(to->out, " (*sw_written(&sw_watch_of_%s, &", name_of(to, site));
        write_between(to, "(", site->object, ")))");
        return site->object.end;
    }
    if ((site = at->site)) {
        at->site = NULL;
        return write_site(to, site);
    }
    if (at->ends_lanes)
        return write_lanes_end(to, token);
    if (!at->part_of)
        return NULL;
    const char *name = name_of(to, at->part_of);
    fprintf(to->out, "[sw_part(&sw_watch_of_%s, sizeof *sw_items_of_%s / sizeof **sw_items_of_%s, ", name,
            name, name);
    write_between(to, "(", (sw_token_range){token + 1, token->partner}, "))]");
    return sw_token_after(token);
}

/* The threads of an iteration must all come to each SW_FOR, so they leave a loop around one together. */
static bool holds_lanes(const sw_token *keyword)
{
    const sw_token *first = keyword;
    if (sw_token_is(keyword - 1, "}") && keyword[-1].partner && sw_token_is(keyword[-1].partner - 1, "do"))
        first = keyword[-1].partner;
    for (const sw_token *end = sw_statement_end(keyword); first < end; first++)
        if (sw_token_starts_with(first, "sw_lanes_"))
            return true;
    return false;
}

static bool is_given(const sw_token *token)
{
    return token->kind == SW_TOKEN_NUMBER || sw_refers_to(token, SW_DECLARES_ENUMERATOR) ||
           sw_refers_to(token, SW_DECLARES_ARGUMENT);
}

/* `k < n; k++` ends whatever the items are, and a compiler unrolls it only as it is. */
static bool is_counted(const sw_token *condition, const sw_token *step)
{
    return sw_token_starts_with(condition, "sw_") ||
           (condition->kind == SW_TOKEN_NAME && sw_token_is(condition + 1, "< <= > >=") &&
            (sw_token_is(step, "++ --") || sw_token_is(step + 1, "++ --") ||
             (sw_token_is(step + 1, "+= -=") && sw_token_closes(step + 3) && is_given(step + 2))));
}

static bool jumps_back(const sw_token *keyword)
{
    for (const sw_token *token = keyword; token->kind != SW_TOKEN_END; token--)
        if (sw_token_is(token + 1, ":") && sw_tokens_match(token, keyword + 1))
            return true;
    return false;
}

/* An iteration goes on after a stray subscript, with another item. A search might then never end. */
static const sw_token *write_loop(const writer *to, const sw_token *token)
{
    if (sw_token_is(token, "goto") && jumps_back(token)) {
        fputs(" if (sw_any_lane(sw_has_strayed())); else goto", to->out);
        return token + 1;
    }
    if (!sw_token_is(token, "while for") || !sw_token_opens(token + 1))
        return NULL;
    const bool is_for = sw_token_is(token, "for");
    const sw_token *first = is_for ? sw_token_find(token + 2, ";") + 1 : token + 2;
    if (first > token[1].partner || sw_starts_type(first))
        return NULL;
    const sw_token *end = sw_token_find(first, ";");
    if (is_for ? is_counted(first, end + 1) : sw_token_is(first, "0") && first + 1 == end)
        return NULL;
    write_between(to, is_for ? " for (" : " while (", (sw_token_range){token + 2, first},
                  holds_lanes(token) ? " !sw_any_lane(sw_has_strayed())" : " !sw_has_strayed()");
    if (first < end)
        write_between(to, " && (", (sw_token_range){first, end}, ")");
    return end;
}

static void write_range(const writer *to, const sw_token *first, const sw_token *end)
{
    for (const sw_token *token = first; token < end;) {
        const sw_token *next = write_marked(to, token);
        if (!next && to->stops_loops)
            next = write_loop(to, token);
        if (!next)
            fprintf(to->out, "%s%.*s", token->is_spaced ? " " : "", token->length, token->text);
        token = next ? next : token + 1;
    }
}

/* The bracket of a subscript into an item that is an array, unless that is surely within it. */
static const sw_token *doubtful_part(const sw_kernel_tokens *tokens, const sw_item_site *site)
{
    const sw_type item =
        sw_type_inside(tokens, sw_type_of(tokens, tokens->names[site->parameter]->declaration));
    const sw_token *open = site->text.end;
    while (open < site->object.end && sw_token_is(open, ")"))
        open++;
    if (item.kind != SW_TYPE_ARRAY || open >= site->object.end || !sw_token_is(open, "["))
        return NULL;
    int32_t at = 0;
    int32_t size = 0;
    const bool is_within = sw_evaluate_constant(open + 1, open->partner, &at) && at >= 0 &&
                           sw_evaluate_constant(item.bracket + 1, item.bracket->partner, &size) && at < size;
    return is_within || site->use == SW_ITEM_EXPOSED ? NULL : open;
}

static void mark_sites(const writer *to, const sw_item_sites *sites, bool notes_writes,
                       sw_instrumented *result)
{
    const sw_kernel_tokens *tokens = to->tokens;
    for (const sw_item_site *site = sites->all; site < sites->all + sites->count; site++) {
        const sw_token *part = doubtful_part(tokens, site);
        const bool is_checked = !sw_site_is_settled(tokens->kernel, &sites->summary, site);
        const bool is_noted = notes_writes &&
                              (site->use == SW_ITEM_ASSIGNED || site->use == SW_ITEM_UPDATED) &&
                              !sw_ends_in_bit_field(tokens, site->object.end);
        const sw_token *lanes_end = sw_site_lanes_end(tokens, site, &(int32_t){0});
        if (lanes_end)
            to->marks[lanes_end + 1 - tokens->all].ends_lanes = true;
        else if (is_checked)
            to->marks[site->text.first - tokens->all].site = site;
        if (part)
            to->marks[part - tokens->all].part_of = site;
        if (is_noted)
            to->marks[site->object.first - tokens->all].write = site;
        result->is_watched[site->parameter] |= is_checked || part || is_noted;
        result->any_watched |= result->is_watched[site->parameter];
    }
}

bool sw_instrument(const sw_kernel *kernel, bool notes_writes, sw_instrumented *result)
{
    *result = (sw_instrumented){0};
    sw_kernel_tokens tokens;
    sw_item_sites sites = {0};
    size_t size = 0;
    writer to = {.tokens = &tokens, .sites = &sites};
    bool complete = sw_kernel_read(kernel, &tokens) && sw_find_sites(&tokens, &sites) &&
                    (to.marks = calloc(tokens.count, sizeof *to.marks)) &&
                    (to.out = open_memstream(&result->body, &size));
    if (complete) {
        mark_sites(&to, &sites, notes_writes, result);
        to.stops_loops = result->any_watched;
        write_range(&to, tokens.body, sw_token_find(tokens.body, ""));
        complete = !ferror(to.out);
        complete &= fclose(to.out) == 0 && result->body;
    }
    free(to.marks);
    free(sites.all);
    free(sites.summary.spans);
    sw_kernel_tokens_free(&tokens);
    return complete;
}
