#include "lib/jit/headers.h"

#include "lib/jit/declarations.h"
#include "lib/jit/host_compiler.h"
#include "lib/jit/syntax.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char word_characters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";

/* The strings that SW_HEADER() lays out in a row. A kernel from text has empty lists. */
typedef struct header {
    const char *names;  /* "path", NDEBUG, MACRO... */
    const char *values; /* the same, expanded */
    const char *text;
    int path_length; /* with its quotes */
} header;

static header header_of(const sw_parameter *parameter)
{
    header found = {.names = parameter->text};
    found.values = strchr(found.names, '\0') + 1;
    found.text = strchr(found.values, '\0') + 1;
    found.path_length = *found.names ? (int)strcspn(found.names + 1, "\"") + 2 : 0;
    return found;
}

static sw_failure *no_memory(void)
{
    return sw_failure_create(SW_ERROR_MEMORY, NULL, "out of memory");
}

static const char *next_line(const char *line)
{
    line = strchrnul(line, '\n');
    return line + (*line == '\n');
}

static const char *skip_blanks(const char *text)
{
    return text + strspn(text, " \t");
}

/* What follows a directive's name, if the line is one of these; or NULL. */
static const char *operand_of(const char *line, const char *directives)
{
    if (*skip_blanks(line) != '#')
        return NULL;
    line = skip_blanks(skip_blanks(line) + 1);
    const size_t length = strspn(line, word_characters);
    return sw_is_among(line, length, directives) ? skip_blanks(line + length) : NULL;
}

static bool starts_with_word(const char *text, const char *word, size_t length)
{
    return text && strspn(text, word_characters) == length && memcmp(text, word, length) == 0;
}

static size_t item_length(const char *list)
{
    size_t length = 0;
    for (int depth = 0; list[length] && (depth > 0 || list[length] != ','); length++)
        depth += (list[length] == '(') - (list[length] == ')');
    return length;
}

/* A macro that is not defined expands to its own name. */
static void write_macros(FILE *out, const header *file)
{
    const char *value = file->values + file->path_length;
    for (const char *name = file->names + file->path_length; *name && *value;) {
        name = skip_blanks(name + 1);
        value = skip_blanks(value + 1);
        const size_t name_length = item_length(name);
        const size_t value_length = item_length(value);
        if (name_length != value_length || memcmp(name, value, name_length) != 0)
            fprintf(out, "#undef %.*s\n#define %.*s %.*s\n", (int)name_length, name, (int)name_length, name,
                    (int)value_length, value);
        name += name_length;
        value += value_length;
    }
}

/* Whether the macro means here what it did to the user's compiler: it is listed, or a header's own. */
static bool is_known(const sw_kernel *kernel, const char *line, const char *word, size_t length)
{
    if (*word == '_' || (*word >= '0' && *word <= '9') || sw_is_among(word, length, "defined"))
        return true;
    for (const sw_parameter *p = kernel->parameters; p->kind; p++) {
        if (p->kind != SW_PARAMETER_HEADER)
            continue;
        const header file = header_of(p);
        for (const char *name = file.names + file.path_length; (name = strchr(name, ','));)
            if (starts_with_word(name = skip_blanks(name + 1), word, length))
                return true;
        for (const char *before = file.text; *before && before != line; before = next_line(before))
            if (starts_with_word(operand_of(before, "define"), word, length))
                return true;
    }
    const char *guard = operand_of(next_line(line), "define");
    return starts_with_word(guard, word, length) && !strspn(skip_blanks(guard + length), word_characters);
}

static sw_failure *check_condition(const sw_kernel *kernel, const header *file, const char *line, int number)
{
    const char *word = file->path_length ? operand_of(line, "if ifdef ifndef elif") : NULL;
    for (size_t length = 0;
         word && !strchr("\n\"<", *word) && strncmp(word, "/*", 2) != 0 && strncmp(word, "//", 2) != 0;
         word += length ? length : 1) {
        length = strspn(word, word_characters);
        if (length > 0 && !is_known(kernel, line, word, length))
            return sw_failure_create(
                SW_ERROR_COMPILE, NULL,
                "%.*s:%d: kernel %s cannot tell what the macro %.*s was; list it in SW_HEADER",
                file->path_length - 2, file->names + 1, number, kernel->name, (int)length, word);
        word += *word == ' ' && word[1] == '<' && strchr(" =", word[2]);
    }
    return NULL;
}

/* What a header includes need not be on this machine. If the kernel uses any of it, that shows later. */
static sw_failure *write_header(FILE *out, const sw_kernel *kernel, const header *file)
{
    write_macros(out, file);
    fprintf(out,
            "#include <float.h>\n#include <limits.h>\n#include <math.h>\n#include "
            "<starweave/kernel.h>\n#line 1 %.*s\n",
            file->path_length ? file->path_length : -1, file->path_length ? file->names : "\"preamble\"");
    sw_failure *failure = NULL;
    int number = 1;
    for (const char *line = file->text; *line && !failure; line = next_line(line), number++) {
        const char *included = operand_of(line, "include");
        const int length = included && strchr("\"<", *included) ? (int)strcspn(included + 1, "\">\n") + 2 : 0;
        if (length > 0)
            fprintf(out, "#if __has_include(%.*s)\n#include %.*s\n#endif\n#line %d\n", length, included,
                    length, included, number);
        const char *rest = length > 0 ? included + length : line;
        fprintf(out, "%.*s\n", (int)strcspn(rest, "\n"), rest);
        failure = check_condition(kernel, file, line, number);
    }
    return failure;
}

/* Drops the system's headers and the library's, and the directives other than `# line "file"`. */
static void keep_own_lines(char *text)
{
    char *kept = text;
    int skipped_depth = 0;
    for (char *line = text, *next = NULL; *line; line = next) {
        next = line + (next_line(line) - line);
        const size_t length = (size_t)(next - line);
        const bool is_marker = line[0] == '#' && line[1] == ' ';
        const char *flags = is_marker ? memrchr(line, '"', length) : NULL;
        if (flags && strncmp(flags, "\" 1", 3) == 0)
            skipped_depth += skipped_depth > 0 || strncmp(flags, "\" 1 3", 5) == 0 ||
                             memmem(line, length, "/starweave/", strlen("/starweave/")) ==
                                 (char *)memrchr(line, '/', length) - strlen("/starweave");
        else if (flags && strncmp(flags, "\" 2", 3) == 0)
            skipped_depth -= skipped_depth > 0;
        if (skipped_depth > 0)
            continue;
        if (*line == '#' && !is_marker && strncmp(line, "#pragma pack", strlen("#pragma pack")) != 0) {
            *kept++ = '\n';
            continue;
        }
        kept = (char *)memmove(kept, line, length) + length;
    }
    *kept = '\0';
}

/* `#pragma pack(1)` becomes `_Pragma("pack(1)")`, as in a macro's text. NULL without memory. */
static char *with_pragma_operators(char *text)
{
    for (char *line = NULL; text && (line = strstr(text, "#pragma pack"));) {
        char *old = text;
        const char *pragma = line + strlen("#pragma ");
        if (asprintf(&text, "%.*s_Pragma(\"%.*s\")%s", (int)(line - old), old, (int)strcspn(pragma, "\n"),
                     pragma, strchrnul(pragma, '\n')) < 0)
            text = NULL;
        free(old);
    }
    return text;
}

typedef struct pruning {
    sw_kernel_tokens tokens;
    const sw_token *first; /* of the headers */
    const sw_token *end;
    const sw_token **statements; /* for each of their tokens, the start of its statement until that is kept */
} pruning;

static void keep_what_is_named(const pruning *work, const sw_token *first, const sw_token *end)
{
    const sw_kernel_tokens *tokens = &work->tokens;
    for (const sw_token *token = first; token < end; token++) {
        for (const sw_declaration *d = tokens->declarations;
             sw_token_is_word(token) && d < tokens->declarations + tokens->declared; d++) {
            const bool is_hidden = token->declaration &&
                                   (token->declaration->scope_end || token->declaration->name >= work->end);
            if (!d->name || d->name < work->first || d->name >= work->end || d->scope_end ||
                d->kind == SW_DECLARES_MEMBER || is_hidden || !work->statements[d->name - work->first] ||
                !sw_tokens_match(d->name, token))
                continue;
            const sw_token *start = work->statements[d->name - work->first];
            const sw_token *after = sw_statement_end(start);
            memset((void *)&work->statements[start - work->first], 0,
                   (size_t)(after - start) * sizeof *work->statements);
            keep_what_is_named(work, start, after);
        }
    }
}

/* A header that serves the whole program may have much that a GPU cannot run. Returns false without memory.
 */
static bool blank_what_is_unused(sw_expanded_kernel *expanded, int parameter)
{
    pruning work = {0};
    if (sw_kernel_read(&expanded->kernel, &work.tokens)) {
        work.first = work.tokens.parameters[parameter];
        work.end = sw_token_find(work.first, "");
        work.statements =
            (const sw_token **)calloc((size_t)(work.end - work.first) + 1, sizeof *work.statements);
    }
    for (const sw_token *start = work.first, *after = NULL; work.statements && start < work.end;
         start = after) {
        after = sw_statement_end(start);
        for (const sw_token *token = start; token < after && !sw_token_is(start, "_Pragma"); token++)
            work.statements[token - work.first] = start;
    }
    const bool complete = work.statements != NULL;
    if (complete) {
        keep_what_is_named(&work, work.tokens.all, work.first);
        keep_what_is_named(&work, work.end, work.tokens.all + work.tokens.count);
    }
    for (const sw_token *token = work.first; complete && token < work.end; token++)
        if (work.statements[token - work.first] && token->text >= expanded->text &&
            token->text < strchr(token->text, '\0'))
            memset(expanded->text + (token->text - expanded->text), ' ', (size_t)token->length);
    free((void *)work.statements);
    sw_kernel_tokens_free(&work.tokens);
    return complete;
}

static sw_failure *preprocess(const sw_kernel *kernel, char **text)
{
    char *source = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&source, &size);
    if (!out)
        return no_memory();
    sw_failure *failure = NULL;
    bool reads_files = false;
    for (const sw_parameter *p = kernel->parameters; p->kind && !failure; p++) {
        if (p->kind == SW_PARAMETER_HEADER) {
            const header file = header_of(p);
            reads_files |= file.path_length == 0 && sw_includes_own_file(file.text);
            failure = write_header(out, kernel, &file);
        }
    }
    const bool failed = ferror(out);
    if ((fclose(out) != 0 || failed || !source) && !failure)
        failure = no_memory();
    if (!failure)
        failure = sw_host_preprocess(
            &(sw_host_source){kernel->name, source, kernel->is_cplusplus, reads_files}, text);
    free(source);
    return failure;
}

sw_failure *sw_expand_headers(const sw_kernel *kernel, sw_expanded_kernel *expanded)
{
    *expanded = (sw_expanded_kernel){.kernel = *kernel};
    expanded->kernel.parameters = expanded->parameters;
    sw_failure *failure = preprocess(kernel, &expanded->text);
    if (failure)
        return failure;
    keep_own_lines(expanded->text);
    if (!(expanded->text = with_pragma_operators(expanded->text)))
        return no_memory();
    int first = -1;
    for (int p = 0; kernel->parameters[p].kind; p++) {
        sw_parameter *parameter = &expanded->parameters[p];
        *parameter = kernel->parameters[p];
        if (parameter->kind != SW_PARAMETER_HEADER)
            continue;
        parameter->kind = SW_PARAMETER_PREAMBLE;
        parameter->text = first < 0 ? expanded->text : "";
        first = first < 0 ? p : first;
    }
    return first < 0 || kernel->is_cplusplus || blank_what_is_unused(expanded, first) ? NULL : no_memory();
}
