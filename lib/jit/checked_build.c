#include "lib/jit/checked_build.h"

#include "codelets/shared/kernel/audit.h"
#include "codelets/shared/kernel/faults.h"
#include "codelets/shared/kernel/host_checks.h"
#include "codelets/shared/kernel/state.h"
#include "lib/jit/embedded.h"
#include "lib/jit/host_compiler.h"
#include "lib/jit/instrument.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char c_headers[] = "#include <complex.h>\n#undef I\n#undef complex\n";
static const char cplusplus_headers[] = "#include <algorithm>\n#include <cmath>\n#include <cstdint>\n";
static const char common_headers[] =
    "#include <ctype.h>\n#include <inttypes.h>\n#include <math.h>\n#include <stdio.h>\n#include <stdlib.h>\n"
    "#include <string.h>\n#include <uchar.h>\n#include <starweave/kernel.h>\n#define SW_CHECKED_KERNEL\n";

static const char *embedded(const char *path)
{
    const sw_embedded_file *file = sw_embedded_files;
    while (strcmp(file->path, path) != 0)
        file++;
    return file->text;
}

static bool names_parameter(const sw_kernel_tokens *tokens, const sw_token *name)
{
    for (size_t p = 0; tokens->kernel->parameters[p].kind; p++)
        if (tokens->names[p] && sw_tokens_match(tokens->names[p], name))
            return true;
    return sw_token_is(name, "i j k");
}

/* The user's file may not have had all these headers, and so may use their names. */
static void write_renaming(FILE *out, const sw_kernel_tokens *tokens)
{
    for (const sw_declaration *d = tokens->declarations; d < tokens->declarations + tokens->declared; d++)
        if (d->name && !d->scope_end && !d->name->is_in_body && d->kind <= SW_DECLARES_ENUMERATOR &&
            !names_parameter(tokens, d->name))
            fprintf(out, "#define %.*s sw_own_%.*s\n", d->name->length, d->name->text, d->name->length,
                    d->name->text);
}

static void write_parameters(FILE *out, const sw_kernel *kernel)
{
    static const char *const macros[] = {
        [SW_PARAMETER_IN] = "SW_IN", [SW_PARAMETER_OUT] = "SW_OUT", [SW_PARAMETER_INOUT] = "SW_INOUT"};
    for (const sw_parameter *p = kernel->parameters; p->kind; p++) {
        fputs(p == kernel->parameters ? "" : ", ", out);
        if (p->kind == SW_PARAMETER_REDUCE)
            fprintf(out, "SW_REDUCE(%s, %s, %d)", p->text, p->name, p->reduction);
        else if (p->kind == SW_PARAMETER_VALUE)
            fprintf(out, "SW_VALUE(%s, %s)", p->text, p->name);
        else if (sw_parameter_is_array(p))
            fprintf(out, "%s(%s, %s)", macros[p->kind], p->text, p->name);
        else
            fputs(p->kind == SW_PARAMETER_CONTRACT ? "SW_CONTRACT" : "SW_UNCHECKED", out);
    }
}

static void write_watch(FILE *out, const sw_kernel *kernel, int parameter, const sw_array_use *use)
{
    static const char *const own_items[] = {"1, i, 0, 0", "2, i, j, 0", "3, i, j, k"};
    const bool is_loop = kernel->kind <= SW_KERNEL_LOOP_3D;
    const sw_parameter *p = &kernel->parameters[parameter];
    const char *x = p->name;
    fprintf(out, "__typeof__(*%s) *const sw_items_of_%s = %s;\n", x, x, x);
    fprintf(out, "static char sw_spare_of_%s[%zu] __attribute__((aligned(%zu)));\n", x, p->size,
            p->alignment);
    fprintf(out,
            "sw_watch sw_watch_of_%s = {%d, %u, %s, sw_shape_of_%s, (char *)%s, %zu, %d, sw_spare_of_%s};\n",
            x, parameter, SW_FAULT_ARRAY(parameter, kernel->kind == SW_KERNEL_SETTER),
            is_loop ? "sw_position" : "i", x, x, p->size, p->kind != SW_PARAMETER_IN, x);
    if (is_loop && p->kind == SW_PARAMETER_OUT && use->writes == SW_PATTERN_OWN_ITEM && use->uses_shape)
        fprintf(out, "sw_expect_write(&sw_watch_of_%s, %s);\n", x,
                own_items[kernel->kind - SW_KERNEL_LOOP_1D]);
}

static void write_source(FILE *out, const sw_kernel_tokens *tokens, const sw_subscripts *subscripts,
                         const sw_instrumented *checked)
{
    const sw_kernel *kernel = tokens->kernel;
    fprintf(out, "#define _GNU_SOURCE 1\n%s%s", kernel->is_cplusplus ? cplusplus_headers : c_headers,
            common_headers);
    fprintf(out, "%s%s", embedded("codelets/shared/kernel/faults.h"),
            embedded("codelets/shared/kernel/host_checks.h"));
    if (!kernel->is_cplusplus)
        write_renaming(out, tokens);
    for (const sw_parameter *p = kernel->parameters; p->kind; p++)
        if (p->kind == SW_PARAMETER_PREAMBLE)
            fprintf(out, "%s\n", p->text);
    fprintf(out, "%s(sw_checked, (", sw_kernel_macro(kernel->kind));
    write_parameters(out, kernel);
    fputs("), {\n", out);
    for (int p = 0; kernel->parameters[p].kind; p++)
        if (checked->is_watched[p])
            write_watch(out, kernel, p, &subscripts->arrays[p]);
    fputs("sw_watch *const sw_watches[] __attribute__((cleanup(sw_fault_if_strayed))) = {", out);
    for (int p = 0; kernel->parameters[p].kind; p++)
        if (checked->is_watched[p])
            fprintf(out, "&sw_watch_of_%s, ", kernel->parameters[p].name);
    fprintf(out, "0};\n%s\n});\nsw_checked_kernel sw_exported_kernel = {&sw_checked};\n", checked->body);
}

/* NULL without memory. */
static char *source_of(const sw_kernel_tokens *tokens, const sw_subscripts *subscripts)
{
    char *source = NULL;
    size_t size = 0;
    sw_instrumented checked;
    FILE *out = sw_instrument(tokens->kernel, true, &checked) ? open_memstream(&source, &size) : NULL;
    if (out) {
        write_source(out, tokens, subscripts, &checked);
        const bool failed = ferror(out);
        if (fclose(out) != 0 || failed) {
            free(source);
            source = NULL;
        }
    }
    free(checked.body);
    return source;
}

sw_failure *sw_build_checked(const sw_kernel_tokens *tokens, const sw_subscripts *subscripts,
                             void (**host)(void))
{
    char *source = source_of(tokens, subscripts);
    if (!source)
        return sw_failure_create(SW_ERROR_MEMORY, NULL, "out of memory");
    void *exported = NULL;
    const sw_host_source unit = {tokens->kernel->name, source, .is_cplusplus = tokens->kernel->is_cplusplus};
    sw_failure *cause = sw_host_compile(&unit, "sw_exported_kernel", &exported);
    free(source);
    if (cause) {
        sw_failure *failure = sw_failure_create(
            cause->status, NULL, "SW_CHECK=1 compiles a kernel again, with only what a GPU would see, and %s",
            cause->text);
        sw_failure_release(cause);
        return failure;
    }
    sw_checked_kernel *checked = exported;
    checked->note_write = sw_audit_note_write;
    *host = checked->kernel->host;
    return NULL;
}
