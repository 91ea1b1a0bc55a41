#include "lib/bindings/fortran/scanner.h"

#include <ctype.h>
#include <string.h>

static const char *end_of_line(const char *at)
{
    while (*at && *at != '\n')
        at += *at == '\\' && at[1] ? 2 : 1;
    return at;
}

static const char *past_blanks(const char *at)
{
    for (;;) {
        at += strspn(at, " \t\r\n\f\\");
        const char *close = strncmp(at, "/*", 2) == 0 ? strstr(at + 2, "*/") : NULL;
        if (close)
            at = close + 2;
        else if (strncmp(at, "//", 2) == 0)
            at = end_of_line(at);
        else
            return at;
    }
}

sw_piece sw_scan(const char *text)
{
    const char *start = past_blanks(text);
    const char *end = start;
    const bool is_number = isdigit((unsigned char)*start);
    while (isalnum((unsigned char)*end) || *end == '_' || (is_number && *end == '.'))
        end++;
    if (*start == '"' || *start == '\'') {
        for (end++; *end && *end != *start && *end != '\n';)
            end += *end == '\\' && end[1] ? 2 : 1;
        end += *end == *start;
    } else if (end == start && *start) {
        // `n-->i` has no arrow.
        end += *start == '-' && (start[1] == '>' || start[1] == '-') ? 2 : 1;
    }
    return (sw_piece){start, (int)(end - start)};
}

sw_piece sw_scan_after(sw_piece token)
{
    return sw_scan(token.start + token.length);
}

static bool are_equal(sw_piece one, sw_piece other)
{
    return one.start && one.length == other.length && memcmp(one.start, other.start, (size_t)one.length) == 0;
}

bool sw_piece_is(sw_piece piece, const char *text)
{
    return are_equal(piece, (sw_piece){text, (int)strlen(text)});
}

int sw_line_at(const char *text, const char *place)
{
    int line = 1;
    for (; text < place; text++)
        line += *text == '\n';
    return line;
}

/* What closes a brace, or else a parenthesis. It is empty if there is none. */
static sw_piece closing(sw_piece token)
{
    const char *open = sw_piece_is(token, "{") ? "{" : "(";
    const char *close = *open == '{' ? "}" : ")";
    for (int depth = 1; depth > 0 && token.length;) {
        token = sw_scan_after(token);
        depth += sw_piece_is(token, open) - sw_piece_is(token, close);
    }
    return token;
}

sw_piece sw_skip_members(sw_piece token)
{
    if (!sw_piece_is(token, "struct") && !sw_piece_is(token, "union"))
        return token;
    const sw_piece next = sw_scan_after(token);
    const sw_piece brace = sw_piece_is(next, "{") ? next : sw_scan_after(next);
    return sw_piece_is(brace, "{") ? closing(brace) : token;
}

static sw_piece between(sw_piece before, sw_piece after)
{
    return (sw_piece){before.start + before.length, (int)(after.start - before.start) - before.length};
}

static bool read_definition(sw_piece macro, sw_definition *found)
{
    const sw_piece open = sw_scan_after(macro);
    found->name = sw_scan_after(open);
    const sw_piece list = sw_scan_after(sw_scan_after(found->name));
    if (!sw_piece_is(open, "(") || !sw_piece_is(list, "("))
        return false;
    const sw_piece comma = sw_scan_after(closing(list));
    const sw_piece close = closing(open);
    if (!close.length || !sw_piece_is(comma, ","))
        return false;
    const sw_piece last = sw_piece_is(sw_scan_after(close), ";") ? sw_scan_after(close) : close;
    found->parameters = between(list, closing(list));
    found->body = between(comma, close);
    found->whole = (sw_piece){macro.start, (int)(last.start - macro.start) + 1};
    return true;
}

bool sw_find_definition(const char *text, sw_definition *found)
{
    static const char *const macros[] = {[SW_KERNEL_LOOP_1D] = "SW_KERNEL",
                                         [SW_KERNEL_LOOP_2D] = "SW_KERNEL_2D",
                                         [SW_KERNEL_LOOP_3D] = "SW_KERNEL_3D",
                                         [SW_KERNEL_PREDICATE] = "SW_PREDICATE",
                                         [SW_KERNEL_SETTER] = "SW_SETTER"};
    for (sw_piece token = sw_scan(text); token.length; token = sw_scan_after(token))
        for (found->kind = SW_KERNEL_LOOP_1D; found->kind <= SW_KERNEL_SETTER; found->kind++)
            if (sw_piece_is(token, macros[found->kind]) && read_definition(token, found))
                return true;
    return false;
}

size_t sw_read_parameters(sw_piece list, sw_declared_parameter parameters[SW_MAX_PARAMETERS])
{
    const char *end = list.start + list.length;
    size_t count = 0;
    for (sw_piece token = sw_scan(list.start); token.start < end && count < SW_MAX_PARAMETERS;
         token = sw_scan_after(token)) {
        sw_declared_parameter found = {
            .is_array =
                sw_piece_is(token, "SW_IN") || sw_piece_is(token, "SW_OUT") || sw_piece_is(token, "SW_INOUT"),
            .is_list = sw_piece_is(token, "SW_IN_LIST") || sw_piece_is(token, "SW_INOUT_LIST")};
        if (!found.is_array && !found.is_list && !sw_piece_is(token, "SW_VALUE") &&
            !sw_piece_is(token, "SW_REDUCE"))
            continue;
        for (; token.start < end && !sw_piece_is(token, ","); token = sw_scan_after(token))
            found.is_wide |= sw_piece_is(token, "[");
        found.name = sw_scan_after(token);
        parameters[count++] = found;
    }
    return count;
}

bool sw_macro_uses(sw_piece macro, sw_piece variable)
{
    const char *end = end_of_line(macro.start);
    const char *text = macro.start[macro.length] == '(' ? closing(sw_scan_after(macro)).start : macro.start;
    for (sw_piece before = macro, token; (token = sw_scan_after(before)).start < end; before = token)
        if (are_equal(token, variable) && !sw_piece_is(before, ".") && !sw_piece_is(before, "->"))
            return token.start > text;
    return false;
}
