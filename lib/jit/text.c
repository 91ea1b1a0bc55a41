/* Kernels from text. The text goes through the same macros as a C program's, so that one reading of it
 * serves the CPU and the GPU. */
#include "lib/jit/text.h"

#include "lib/jit/host_compiler.h"
#include "lib/jit/kernel.h"

#include <ctype.h>
#include <pthread.h>
#include <search.h>
#include <stdio.h>

enum {
    LONGEST_NAME = SW_NAME_SIZE - 1
};

typedef struct made_kernel {
    char *source;
    char name[SW_NAME_SIZE];
    sw_kernel kernel;
} made_kernel;

static const char usual_headers[] = "#include <float.h>\n#include <limits.h>\n#include <math.h>\n"
                                    "#include <stdlib.h>\n#include <starweave/kernel.h>\n";

static pthread_mutex_t making = PTHREAD_MUTEX_INITIALIZER;
static void *made_kernels; /* a tree of tsearch() */

static bool is_identifier(const char *name)
{
    const size_t length = strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_");
    return length > 0 && length <= LONGEST_NAME && !name[length] && !isdigit((unsigned char)*name);
}

static bool has_include(const char *text)
{
    for (const char *hash = text; (hash = strchr(hash, '#')); hash++)
        if (strncmp(hash + 1 + strspn(hash + 1, " \t"), "include", strlen("include")) == 0)
            return true;
    return false;
}

/* As SW_HEADER() lays one out. */
static void write_header(FILE *out, const char *preamble)
{
    fprintf(out, "#line 1 \"preamble\"\n%s\nstatic const char sw_header_text[] = \"\\0\\0\"\"", preamble);
    for (const char *at = preamble; *at; at++)
        fprintf(out, "\\%03o", (unsigned char)*at);
    fputs("\";\n", out);
}

/* NULL without memory. */
static char *write_source(const sw_kernel_source *text)
{
    const char *preamble = text->preamble ? text->preamble : "";
    // An #include cannot stand in a macro's argument.
    const bool is_header = has_include(preamble);
    char *source = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&source, &size);
    if (!out)
        return NULL;
    fputs(usual_headers, out);
    if (is_header)
        write_header(out, preamble);
    else
        fprintf(out, "SW_PREAMBLE(text,\n#line 1 \"preamble\"\n%s\n);\n", preamble);
    const char *uses = is_header ? "SW_INCLUDE(text), " : "SW_USES(text), ";
    fprintf(out,
            "#line 1 \"parameters\"\n%s(sw_text, (%s%s\n),\n"
            "{\n#line 1 \"body\"\n%s\n});\n"
            "const sw_kernel *const sw_exported_kernel = &sw_text;\n",
            sw_kernel_macro(text->kind), *preamble ? uses : "", text->parameters ? text->parameters : "",
            text->body);
    const bool failed = ferror(out);
    if (fclose(out) == 0 && !failed)
        return source;
    free(source);
    return NULL;
}

sw_status sw_preprocess_preamble(const char *function, const char *name, const char *text, char **output)
{
    *output = NULL;
    char *source = NULL;
    if (asprintf(&source, "%s#line 1 \"preamble\"\n%s\n", usual_headers, text) < 0)
        return SW_FAIL(SW_ERROR_MEMORY, "%s: out of memory", function);
    sw_failure *failure = sw_host_preprocess(
        &(sw_host_source){name, source, .reads_files = sw_includes_own_file(text)}, output);
    free(source);
    return sw_failure_return(function, failure);
}

static int compare_kernels(const void *left, const void *right)
{
    const made_kernel *a = left;
    const made_kernel *b = right;
    const int order = strcmp(a->name, b->name);
    return order ? order : strcmp(a->source, b->source);
}

static sw_failure *make(made_kernel *made)
{
    void *exported = NULL;
    sw_failure *failure = sw_host_compile(
        &(sw_host_source){made->name, made->source, .reads_files = sw_includes_own_file(made->source)},
        "sw_exported_kernel", &exported);
    if (failure)
        return failure;
    made->kernel = **(const sw_kernel **)exported;
    made->kernel.name = made->name;
    made->kernel.file = NULL;
    made->kernel.line = 0;
    return NULL;
}

/* Takes over `source`. */
static sw_failure *find_or_make(const char *name, char *source, const sw_kernel **kernel)
{
    made_kernel *made = malloc(sizeof *made);
    made_kernel *const *found = NULL;
    if (made) {
        made->source = source;
        memcpy(made->name, name, strlen(name) + 1);
        found = tsearch(made, &made_kernels, compare_kernels);
    }
    const bool is_new = found && *found == made;
    sw_failure *failure = !found   ? sw_failure_create(SW_ERROR_MEMORY, NULL, "out of memory")
                          : is_new ? make(made)
                                   : NULL;
    if (found && !failure)
        *kernel = &(*found)->kernel;
    if (is_new && failure)
        tdelete(made, &made_kernels, compare_kernels);
    if (!is_new || failure) {
        free(made);
        free(source);
    }
    return failure;
}

sw_status sw_kernel_create(const sw_kernel_source *source, const sw_kernel **kernel)
{
    SW_REQUIRE(kernel);
    *kernel = NULL;
    SW_REQUIRE(source);
    SW_REQUIRE(source->body);
    SW_TRY(sw_check_reserved(__func__, source->reserved, sizeof source->reserved));
    const char *name = source->name && *source->name ? source->name : "kernel";
    if (!is_identifier(name))
        return SW_FAIL(SW_ERROR_ARGUMENT,
                       "%s: the name \"%s\" is not a C identifier of at most %d characters", __func__, name,
                       LONGEST_NAME);
    if ((unsigned)source->kind > SW_KERNEL_SETTER)
        return SW_FAIL(SW_ERROR_ARGUMENT, "%s: unknown kind %d", __func__, (int)source->kind);
    char *text = write_source(source);
    if (!text)
        return SW_FAIL(SW_ERROR_MEMORY, "%s: out of memory", __func__);

    pthread_mutex_lock(&making);
    const sw_kernel *made = NULL;
    sw_failure *failure = find_or_make(name, text, &made);
    pthread_mutex_unlock(&making);
    if (!failure)
        failure = sw_kernel_adopt(made);
    *kernel = failure ? NULL : made;
    return sw_failure_return(__func__, failure);
}
