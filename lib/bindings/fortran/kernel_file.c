#include "lib/bindings/fortran/kernel_file.h"

#include "lib/jit/text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* With an offset, it stands for a definition while the text is preprocessed. */
static const char marker[] = "sw_defined_at_";

static void make_plain(char *text)
{
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    const size_t mark = strlen(byte_order_mark);
    for (const char *from = text + (strncmp(text, byte_order_mark, mark) == 0 ? mark : 0); *from; from++)
        if (*from != '\r')
            *text++ = *from;
        else if (from[1] != '\n')
            *text++ = '\n';
    *text = '\0';
}

sw_status sw_kernel_file_read(const char *function, const char *path, char **text)
{
    *text = NULL;
    size_t room = 0;
    FILE *file = fopen(path, "re");
    const ssize_t length = file ? getdelim(text, &room, '\0', file) : -1;
    sw_status status = SW_OK;
    if (!file || ferror(file) || !*text)
        status = SW_FAIL(SW_ERROR_IO, "%s: cannot read %s: %s", function, path, strerror(errno));
    else if (length > 0 && (*text)[length - 1] == '\0')
        status = SW_FAIL(SW_ERROR_ARGUMENT, "%s: %s has a zero byte, as UTF-16 does; save it as UTF-8",
                         function, path);
    else if (length > 0)
        make_plain(*text);
    else
        **text = '\0';
    if (file)
        fclose(file);
    return status;
}

/* Up to `end`. The kernels' lines stay, so that the compiler counts right. Those of that name, if there is
 * one, leave markers. */
static void write_without_kernels(FILE *out, const char *text, const char *end, const char *name)
{
    const char *rest = text;
    for (sw_definition next; sw_find_definition(rest, &next) && next.whole.start < end;
         rest = next.whole.start + next.whole.length) {
        fwrite(rest, 1, (size_t)(next.whole.start - rest), out);
        if (name && sw_piece_is(next.name, name))
            fprintf(out, " %s%td ", marker, next.whole.start - text);
        for (int at = 0; at < next.whole.length; at++)
            if (next.whole.start[at] == '\n')
                fputc('\n', out);
    }
    fwrite(rest, 1, (size_t)(end - rest), out);
}

void sw_kernel_file_write_preamble(FILE *out, const char *text, const sw_definition *kernel)
{
    write_without_kernels(out, text, kernel->whole.start, NULL);
    int open = 0;
    for (sw_piece token = sw_scan(text); token.start < kernel->whole.start; token = sw_scan_after(token)) {
        const sw_piece word = sw_piece_is(token, "#") ? sw_scan_after(token) : (sw_piece){0};
        open += sw_piece_is(word, "if") + sw_piece_is(word, "ifdef") + sw_piece_is(word, "ifndef") -
                sw_piece_is(word, "endif");
    }
    while (open-- > 0)
        fputs("\n#endif", out);
}

/* Free the output even after a failure. */
static sw_status preprocess(const char *function, const char *text, const char *name, char **output)
{
    *output = NULL;
    char *marked = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&marked, &size);
    if (out)
        write_without_kernels(out, text, strchr(text, '\0'), name);
    const bool is_written = out && !ferror(out);
    const sw_status status = out && fclose(out) == 0 && is_written
                                 ? sw_preprocess_preamble(function, name, marked, output)
                                 : SW_FAIL(SW_ERROR_MEMORY, "%s: out of memory", function);
    free(marked);
    return status;
}

/* The definition that the next marker in the output stands for, or NULL. */
static const char *next_marked(const char **output, const char *text)
{
    const char *found = strstr(*output, marker);
    if (!found)
        return NULL;
    *output = found + strlen(marker);
    const size_t offset = strtoul(*output, NULL, 10);
    return text + (offset < strlen(text) ? offset : strlen(text));
}

static sw_status check_plain_c(const char *function, const char *origin, const char *text)
{
    for (sw_piece token = sw_scan(text); token.length; token = sw_scan_after(token))
        if (sw_piece_is(token, "SW_PREAMBLE") || sw_piece_is(token, "SW_HEADER"))
            return SW_FAIL(SW_ERROR_ARGUMENT,
                           "%s: %s:%d: a kernel here sees all the text before it, so write plain C and "
                           "#include in place of %.*s",
                           function, origin, sw_line_at(text, token.start), token.length, token.start);
    return SW_OK;
}

sw_status sw_kernel_file_find(const char *function, const char *origin, const char *text, const char *name,
                              sw_definition *found)
{
    SW_TRY(check_plain_c(function, origin, text));
    char *output = NULL;
    const sw_status status = preprocess(function, text, name, &output);
    const char *rest = status == SW_OK ? output : "";
    const char *first = next_marked(&rest, text);
    const char *second = next_marked(&rest, text);
    free(output);
    SW_TRY(status);
    if (second)
        return SW_FAIL(SW_ERROR_ARGUMENT, "%s: %s defines kernel %s twice, in lines %d and %d", function,
                       origin, name, sw_line_at(text, first), sw_line_at(text, second));
    if (!first || !sw_find_definition(first, found))
        return SW_FAIL(SW_ERROR_ARGUMENT,
                       "%s: %s has no SW_KERNEL(%s, (parameters), body) or the like, or an #if leaves it out",
                       function, origin, name);
    return SW_OK;
}
