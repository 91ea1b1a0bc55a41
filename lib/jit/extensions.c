#include "lib/jit/extensions.h"

#include "lib/jit/library.h"
#include "lib/jit/syntax.h"
#include "lib/jit/types.h"

#include <string.h>

static const char assignments[] = "= *= /= %= += -= <<= >>= &= ^= |=";

static bool is_called(const sw_token *token, const char *spellings)
{
    return token->kind == SW_TOKEN_KEYWORD && sw_token_is(token + 1, "(") && sw_token_opens(token + 1) &&
           sw_token_is(token, spellings);
}

static const char *capture_at(const sw_token *token)
{
    return sw_is_in_function(token) ? "([&]" : "([]";
}

/* In C a comparison is an int, a conditional promotes its operands, and a comma makes an array a pointer. */
void sw_write_typed(const sw_translator *to, const sw_token *first, const sw_token *end)
{
    while (sw_token_is(first, "(") && sw_token_after(first) == end && !sw_opens_statement_expression(first))
        first++, end--;
    const sw_token *last = first;
    for (const sw_token *comma; (comma = sw_token_find(last, ",")) < end;)
        last = comma + 1;
    const sw_token *assignment = sw_token_find(last, assignments);
    const bool assigns = assignment < end && assignment < sw_token_find(last, "?");
    const bool promotes =
        !assigns && (sw_token_is(last, "!") || sw_token_find(last, "? < > <= >= == != && ||") < end);
    sw_write_between(to,
                     promotes        ? "sw_promoted(("
                     : last != first ? "sw_decayed(("
                                     : "((",
                     first, end, "))");
}

/* `({ ...; value; })` becomes a lambda, which refusals.c lets nothing jump out of. */
static const sw_token *write_statement_expression(const sw_translator *to, const sw_token *token,
                                                  const sw_token *end)
{
    if (!sw_opens_statement_expression(token))
        return NULL;
    const sw_token *close = token[1].partner;
    if (sw_is_whole_statement(token) && close + 2 < end) {
        to->write(to, token + 1, close + 1);
        return close + 3;
    }
    const sw_token *last = token + 2;
    while (sw_statement_end(last) < close)
        last = sw_statement_end(last);
    while (last->kind == SW_TOKEN_NAME && sw_token_is(last + 1, ":") && !sw_token_is(last + 2, ":"))
        last += 2;
    const bool has_value =
        last < close && !sw_starts_type(last) &&
        !sw_token_is(last, "; { if for while do switch goto return break continue _Pragma");
    fputs("([&] {\n", to->out);
    to->write_statements(to, token + 2, has_value ? last : close);
    if (has_value) {
        fputs("return ", to->out);
        sw_write_typed(to, last, close - 1);
        fputc(';', to->out);
    }
    fputs("}())", to->out);
    return close + 2;
}

static const sw_token *write_typeof(const sw_translator *to, const sw_token *token, const sw_token *end)
{
    (void)end;
    if (!is_called(token, "typeof __typeof __typeof__"))
        return NULL;
    const sw_token *close = token[1].partner;
    if (sw_starts_type(token + 2)) {
        sw_write_between(to, " sw_same<", token + 2, close, "> ");
    } else if (to->is_cplusplus) {
        sw_write_between(to, " sw_unreferenced<decltype((", token + 2, close, "))> ");
    } else {
        fputs(" sw_unreferenced<decltype(", to->out);
        sw_write_typed(to, token + 2, close);
        fputs(")> ", to->out);
    }
    return close + 1;
}

/* Writes the bounds of the ranges among a switch's cases, or only counts them. */
static int write_case_ranges(const sw_translator *to, const sw_token *keyword, bool only_counts)
{
    int count = 0;
    const sw_token *end = sw_statement_end(keyword);
    for (const sw_token *token = keyword + 1; token < end; token++) {
        if (sw_token_is(token, "switch"))
            token = sw_statement_end(token) - 1;
        const sw_token *dots = sw_token_is(token, "case") ? sw_token_find(token, "... :") : NULL;
        count += sw_token_is(dots, "...");
        if (sw_token_is(dots, "...") && !only_counts) {
            sw_write_between(to, ", ", token + 1, dots, ", ");
            to->write(to, dots + 1, sw_expression_end(dots + 1));
        }
    }
    return count;
}

/* A value in a case's range becomes the range's first. */
static const sw_token *write_switch(const sw_translator *to, const sw_token *token, const sw_token *end)
{
    (void)end;
    if (sw_token_is(token, "case")) {
        const sw_token *dots = sw_token_find(token, "... :");
        if (!sw_token_is(dots, "..."))
            return NULL;
        sw_write_between(to, "case ", token + 1, dots, "");
        return sw_expression_end(dots + 1);
    }
    if (!is_called(token, "switch") || write_case_ranges(to, token, true) == 0)
        return NULL;
    sw_write_between(to, "switch (sw_case_of(+(", token + 2, token[1].partner, ")");
    write_case_ranges(to, token, false);
    fputs("))", to->out);
    return sw_token_after(token + 1);
}

/* `a ?: b`, from the start of `a`. */
static const sw_token *write_short_choice(const sw_translator *to, const sw_token *token, const sw_token *end)
{
    const bool starts = sw_token_is(token - 1, "( [ { , ; ? : return else do") ||
                        sw_token_is(token - 1, assignments) ||
                        (sw_token_is(token - 1, ")") && sw_opens_condition(token[-1].partner));
    if (!starts || sw_token_is(token, "return else do if for while switch case { , ;"))
        return NULL;
    const sw_token *mark = sw_token_find(token, "? , ; :");
    if (mark >= end || !sw_token_is(mark, "?") || !sw_token_is(mark + 1, ":"))
        return NULL;
    for (const sw_token *before = token; before < mark; before = sw_token_after(before))
        if (sw_token_is(before, assignments))
            return NULL;
    const sw_token *after = sw_expression_end(mark + 2);
    fputs(capture_at(token), to->out);
    sw_write_between(to, " { const auto sw_first = ", token, mark, "; return sw_first ? sw_first : ");
    sw_write_between(to, "", mark + 2, after, "; }())");
    return after;
}

/* `__builtin_sqrt` is the library's `sqrt`. */
static const sw_token *write_library_builtin(const sw_translator *to, const sw_token *token,
                                             const sw_token *end)
{
    (void)end;
    const int prefix = (int)strlen("__builtin_");
    if (!sw_token_starts_with(token, "__builtin_") ||
        !sw_library_has(token->text + prefix, (size_t)(token->length - prefix)) ||
        sw_token_is(token, "__builtin_nan __builtin_nanf"))
        return NULL;
    fprintf(to->out, " ::sw_c::" SW_C_PREFIX "%.*s", token->length - prefix, token->text + prefix);
    return token + 1;
}

static const sw_token *skip_local_labels(const sw_translator *to, const sw_token *token, const sw_token *end)
{
    (void)to, (void)end;
    return sw_token_is(token, "__label__") ? sw_token_find(token, ";") : NULL;
}

static const sw_token *write_value_of(const sw_translator *to, const sw_token *name)
{
    const sw_token *value = name->declaration->end + 1;
    fprintf(to->out, " (decltype(%s%.*s)", to->is_cplusplus ? "" : SW_C_PREFIX, name->length, name->text);
    sw_write_between(to, "(", value, sw_expression_end(value), "))");
    return name + 1;
}

static bool is_plain_constant(const sw_translator *to, const sw_declaration *d)
{
    return d->declarator == d->name && d->end == d->name + 1 && sw_token_is(d->end, "=") &&
           !sw_token_is(d->end + 1, "{") && sw_token_find(d->specifiers, "const ;") < d->specifiers_end &&
           (to->is_cplusplus ? sw_token_find(d->specifiers, "double float ;") < d->specifiers_end
                             : sw_type_of(&to->tokens, d).kind == SW_TYPE_NUMBER);
}

/* GCC lets a static object start from a `const double`. To NVRTC that is no constant, but its value is. */
static const sw_token *write_named_constant(const sw_translator *to, const sw_token *token,
                                            const sw_token *end)
{
    (void)end;
    const sw_declaration *named = token->declaration;
    if (token->kind != SW_TOKEN_NAME || !sw_refers_to(token, SW_DECLARES_OBJECT) || token == named->name ||
        (sw_token_is(token - 1, "&") && !sw_ends_operand(token - 2)) ||
        (sw_token_is(token - 2, ":") && sw_token_is(token - 1, ":")) || !is_plain_constant(to, named) ||
        token < sw_expression_end(named->end + 1))
        return NULL;
    for (const sw_declaration *d = named + 1; d < to->tokens.declarations + to->tokens.declared; d++)
        if (sw_initializes_static(d) && token > d->end && token < sw_expression_end(d->end + 1))
            return write_value_of(to, token);
    return NULL;
}

const sw_token *sw_write_extension(const sw_translator *to, const sw_token *token, const sw_token *end)
{
    static sw_writer *const writers[] = {write_short_choice,  write_statement_expression, write_typeof,
                                         write_switch,        write_library_builtin,      skip_local_labels,
                                         write_named_constant};
    const sw_token *next = NULL;
    for (size_t w = 0; w < sizeof writers / sizeof *writers && !next; w++)
        next = writers[w](to, token, end);
    return next;
}

/* A choice at compile time becomes a lambda that is a template, so that its branches may differ in type. */

static const sw_token *write_generic(const sw_translator *to, const sw_token *token, const sw_token *end)
{
    (void)end;
    if (!is_called(token, "_Generic"))
        return NULL;
    const sw_token *comma = sw_token_find(token + 2, ",");
    const sw_token *otherwise = NULL;
    fprintf(to->out, "%s<class sw_given>() -> decltype(auto) { ", capture_at(token));
    for (const sw_token *type = comma + 1; type < token[1].partner; type = sw_token_find(type, ",") + 1) {
        const sw_token *colon = sw_token_find(type, ":");
        if (sw_token_is(type, "default")) {
            otherwise = colon + 1;
        } else if (!sw_starts_absent_association(type)) {
            sw_write_between(to, "if constexpr (sw_is_same<sw_given, ", type, colon, ">) ");
            sw_write_between(to, "return (", colon + 1, sw_token_find(colon, ","), "); else ");
        }
    }
    if (otherwise)
        sw_write_between(to, "return (", otherwise, sw_token_find(otherwise, ","), ")");
    fputs("; }.template operator()<decltype(sw_decayed(", to->out);
    sw_write_typed(to, token + 2, comma);
    fputs("))>())", to->out);
    return sw_token_after(token + 1);
}

static const sw_token *write_chosen(const sw_translator *to, const sw_token *token, const sw_token *end)
{
    (void)end;
    if (!is_called(token, "__builtin_choose_expr"))
        return NULL;
    const sw_token *yes = sw_token_find(token + 2, ",") + 1;
    const sw_token *no = sw_token_find(yes, ",") + 1;
    if (sw_chooses_atomic(token)) {
        to->write(to, no, token[1].partner);
        return sw_token_after(token + 1);
    }
    fprintf(to->out, "%s<bool sw_holds>() -> decltype(auto) { ", capture_at(token));
    sw_write_between(to, "if constexpr (sw_holds) return (", yes, no - 1, "); ");
    sw_write_between(to, "else return (", no, token[1].partner, "); }");
    sw_write_between(to, ".template operator()<bool(", token + 2, yes - 1, ")>())");
    return sw_token_after(token + 1);
}

static void write_candidate(const sw_translator *to, const char *name, const char **separator)
{
    if (sw_library_has(name, strlen(name))) {
        fprintf(to->out, "%s::sw_c::" SW_C_PREFIX "%s", *separator, name);
        *separator = ", ";
    }
}

/* <tgmath.h>: GCC lists the functions to choose from, and Clang names their family. */
static const sw_token *write_type_generic(const sw_translator *to, const sw_token *token, const sw_token *end)
{
    (void)end;
    char name[32];
    const char *separator = " sw_type_generic<";
    if (is_called(token, "__builtin_tgmath")) {
        const sw_token *first = token + 2;
        for (; sw_is_type_generic_candidate(first); first += 2) {
            snprintf(name, sizeof name, "%.*s", first->length, first->text);
            write_candidate(to, name, &separator);
        }
        sw_write_between(to, ">(", first, token[1].partner, ")");
        return sw_token_after(token + 1);
    }
    const int prefix = (int)strlen("__tg_");
    if (!sw_token_starts_with(token, "__tg_") || sw_token_is(token, "__tg_promote"))
        return NULL;
    for (int form = 0; form < 4; form++) {
        const int skipped = prefix + (form >= 2 && sw_token_is(token, "__tg_fabs"));
        snprintf(name, sizeof name, "%s%.*s%s", form >= 2 ? "c" : "", token->length - skipped,
                 token->text + skipped, form % 2 ? "" : "f");
        write_candidate(to, name, &separator);
    }
    fputc('>', to->out);
    return token + 1;
}

static const sw_token *write_about_types(const sw_translator *to, const sw_token *token, const sw_token *end)
{
    (void)end;
    if (!is_called(token, "__builtin_types_compatible_p _Alignas alignas"))
        return NULL;
    const sw_token *close = token[1].partner;
    if (sw_token_is(token, "__builtin_types_compatible_p"))
        sw_write_between(to, "(+sw_is_compatible<", token + 2, close, ">)");
    else
        sw_write_between(
            to, sw_starts_type(token + 2) ? "__attribute__((aligned(alignof(" : "__attribute__((aligned((",
            token + 2, close, "))))");
    return close + 1;
}

static const sw_token *write_complex(const sw_translator *to, const sw_token *token, const sw_token *end)
{
    (void)end;
    if (sw_token_is(token, "__real__ __real __imag__ __imag")) {
        const sw_token *after = sw_operand_end(token + 1);
        sw_write_between(to, token->text[2] == 'r' ? " sw_real_part(" : " sw_imaginary_part(", token + 1,
                         after, ")");
        return after;
    }
    if (sw_is_imaginary(token)) {
        fputs(" sw_imaginary(", to->out);
        for (int at = 0; at < token->length; at++)
            if (!strchr("iIjJ", token->text[at]))
                fputc(token->text[at], to->out);
        fputc(')', to->out);
        return token + 1;
    }
    if (sw_token_is(token, "_Complex __complex__")) {
        fputs(sw_has_specifier(token, "float double") ? "" : " sw_complex<double> ", to->out);
        return token + 1;
    }
    if (!sw_token_is(token, "float double") || !sw_has_specifier(token, "_Complex __complex__"))
        return NULL;
    fprintf(to->out, " sw_complex<%.*s> ", token->length, token->text);
    return token + 1;
}

/* A parameter's first size means nothing. */
static const sw_token *write_idle_size(const sw_translator *to, const sw_token *token, const sw_token *end)
{
    (void)end;
    const sw_declaration *d = token[-1].declaration;
    if (!sw_token_is(token, "[") || !sw_token_opens(token) || !d || d->name != token - 1 ||
        d->kind != SW_DECLARES_PARAMETER)
        return NULL;
    fputs("[]", to->out);
    return sw_token_after(token);
}

/* GCC counts in bytes from a `void *`, and lets a _Bool be stepped. */
static const sw_token *write_stepped(const sw_translator *to, const sw_token *token, const sw_token *end)
{
    (void)end;
    if (token->kind != SW_TOKEN_NAME || !token->declaration || sw_token_is(token + 1, "[ ( . ->") ||
        !(sw_token_is(token + 1, "+ - += -= ++ --") || sw_token_is(token - 1, "+ - ++ --")))
        return NULL;
    const sw_declaration *d = token->declaration;
    const sw_type type = sw_type_of(&to->tokens, d);
    const bool is_bytes =
        type.kind == SW_TYPE_POINTER && sw_type_inside(&to->tokens, type).kind == SW_TYPE_VOID;
    const bool is_flag = type.kind == SW_TYPE_NUMBER &&
                         sw_token_find(d->specifiers, "_Bool bool ;") < d->specifiers_end &&
                         (sw_token_is(token - 1, "++ --") || sw_token_is(token + 1, "++ --"));
    if (!is_bytes && !is_flag)
        return NULL;
    fprintf(to->out, " sw_steppable(" SW_C_PREFIX "%.*s)", token->length, token->text);
    return token + 1;
}

/* C++ casts no pointer to a narrow integer, and counts nothing from a `void *`. */
static const sw_token *write_cast(const sw_translator *to, const sw_token *token, const sw_token *end)
{
    if (!sw_token_is(token, "(") || !sw_refers_to(token, SW_DECLARES_NOTHING) || token->partner + 1 >= end ||
        sw_ends_operand(token->partner) || sw_opens_compound_literal(token))
        return NULL;
    const sw_token *operand = token->partner + 1;
    const sw_type type = sw_type_of(&to->tokens, token->declaration);
    const sw_type_kind given =
        sw_token_is(operand, "&") ? SW_TYPE_POINTER : sw_type_of_operand(&to->tokens, operand).kind;
    if (type.kind == SW_TYPE_NUMBER && (given == SW_TYPE_POINTER || given == SW_TYPE_ARRAY))
        sw_write_between(to, "(", token + 1, token->partner, ")(::uintptr_t)");
    else if (type.kind == SW_TYPE_POINTER && sw_type_inside(&to->tokens, type).kind == SW_TYPE_VOID &&
             sw_token_is(sw_operand_end(operand), "+ -"))
        fputs("(char *)", to->out);
    else
        return NULL;
    return operand;
}

/* Its value is written wherever it is used. */
static const sw_token *write_computed_constant(const sw_translator *to, const sw_token *token,
                                               const sw_token *end)
{
    (void)end;
    const sw_declaration *d = token->declaration;
    if (!sw_is_computed_constant(d) || token == d->name)
        return NULL;
    if (token != d->end)
        return write_value_of(to, token);
    fputs("= {}", to->out);
    return sw_expression_end(d->end + 1);
}

static const sw_token *skip_storage_class(const sw_translator *to, const sw_token *token, const sw_token *end)
{
    (void)to, (void)end;
    return sw_token_is(token, "auto register _Noreturn") ? token + 1 : NULL;
}

const sw_token *sw_write_c_extension(const sw_translator *to, const sw_token *token, const sw_token *end)
{
    static sw_writer *const writers[] = {
        write_generic,   write_chosen,  write_type_generic, write_about_types,       write_complex,
        write_idle_size, write_stepped, write_cast,         write_computed_constant, skip_storage_class};
    const sw_token *next = NULL;
    for (size_t w = 0; w < sizeof writers / sizeof *writers && !next; w++)
        next = writers[w](to, token, end);
    return next;
}
