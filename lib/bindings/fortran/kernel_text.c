#include "lib/bindings/fortran/kernel_text.h"

#include "lib/bindings/fortran/glue.h"
#include "lib/bindings/fortran/kernel_file.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The text is kept whole, and lives as long as the process. */
typedef struct text_kernel {
    sw_fortran_kernel base;
    const char *origin; /* for the compiler's messages */
    const char *text;
    sw_definition definition;
    size_t count;
    sw_declared_parameter parameters[SW_MAX_PARAMETERS];
} text_kernel;

/* What stands for a name in the C kernel, or NULL for the name itself. C lists the fastest index last, and
 * its loops of rank 1 count from 0. */
static const char *index_in_c(sw_kernel_kind kind, sw_piece name)
{
    static const char *const forms[][3] = {[SW_KERNEL_LOOP_1D] = {"(i + 1)"},
                                           [SW_KERNEL_LOOP_2D] = {"j", "i"},
                                           [SW_KERNEL_LOOP_3D] = {"k", NULL, "i"},
                                           [SW_KERNEL_PREDICATE] = {"(i + 1)"},
                                           [SW_KERNEL_SETTER] = {"(i + 1)", "(j + 1)"}};
    return name.length == 1 && *name.start >= 'i' && *name.start <= 'k' ? forms[kind][*name.start - 'i']
                                                                        : NULL;
}

static const char subscripts[] =
    "#define SW_FROM_ONE_1_(x, a) x[(a) - 1]\n"
    "#define SW_FROM_ONE_2_ SW_SHAPED_2_\n"
    "#define SW_FROM_ONE_3_ SW_SHAPED_3_\n"
    "#define SW_SHAPED_1_(x, a) SW_AT(x, a)\n"
    "#define SW_SHAPED_2_(x, a, b) SW_AT(x, b, a)\n"
    "#define SW_SHAPED_3_(x, a, b, c) SW_AT(x, c, b, a)\n"
    "#define SW_ITEM_(form, x, ...) SW_JOIN_(form, SW_COUNT_(__VA_ARGS__))(x, __VA_ARGS__)\n"
    "#define SW_PART_(form, x, part, ...) SW_ITEM_(form, x, __VA_ARGS__)[(part) - 1]\n";

static void write_body(FILE *out, const text_kernel *kernel, const sw_variant_key *key)
{
    fputs(subscripts, out);
    for (size_t at = 0; at < kernel->count; at++) {
        const sw_declared_parameter *p = &kernel->parameters[at];
        if (p->is_array)
            fprintf(out, "#define %.*s(...) %s(%s, %.*s, __VA_ARGS__)\n", p->name.length, p->name.start,
                    p->is_wide ? "SW_PART_" : "SW_ITEM_",
                    key->arguments[at].rank ? "SW_SHAPED_" : "SW_FROM_ONE_", p->name.length, p->name.start);
        else if (p->is_list)
            fprintf(out, "#define %.*s(%ssw_i, sw_k) SW_ITEM(%.*s, (sw_k) - 1, (sw_i) - 1)%s\n",
                    p->name.length, p->name.start, p->is_wide ? "sw_c, " : "", p->name.length, p->name.start,
                    p->is_wide ? "[(sw_c) - 1]" : "");
        else if (p->is_wide)
            fprintf(out, "#define %.*s(sw_c) %.*s[(sw_c) - 1]\n", p->name.length, p->name.start,
                    p->name.length, p->name.start);
    }
    const sw_piece body = kernel->definition.body;
    fprintf(out, "#line %d \"%s\"\n", sw_line_at(kernel->text, body.start), kernel->origin);
    const char *copied = body.start;
    for (sw_piece token = sw_scan(body.start), before = {0}; token.start < body.start + body.length;
         before = token, token = sw_scan_after(sw_skip_members(token))) {
        const char *index = index_in_c(kernel->definition.kind, token);
        if (index && !sw_piece_is(before, ".") && !sw_piece_is(before, "->")) {
            fprintf(out, "%.*s%s", (int)(token.start - copied), copied, index);
            copied = token.start + token.length;
        }
    }
    fwrite(copied, 1, (size_t)(body.start + body.length - copied), out);
}

static sw_status make(const sw_fortran_kernel *self, sw_variant *variant)
{
    const text_kernel *kernel = (const text_kernel *)self;
    const sw_piece parameters = kernel->definition.parameters;
    char *texts = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&texts, &size);
    if (!out)
        return SW_FAIL(SW_ERROR_MEMORY, "kernel %s: out of memory", self->kernel.name);
    fprintf(out, "%.*s%c", parameters.length, parameters.start, '\0');
    write_body(out, kernel, &variant->key);
    fputc('\0', out);
    sw_kernel_file_write_preamble(out, kernel->text, &kernel->definition);
    const bool failed = ferror(out);
    sw_status status = SW_OK;
    if (fclose(out) != 0 || failed) {
        status = SW_FAIL(SW_ERROR_MEMORY, "kernel %s: out of memory", self->kernel.name);
    } else {
        const char *body = strchr(texts, '\0') + 1;
        const char *preamble = strchr(body, '\0') + 1;
        status = sw_kernel_create(&(sw_kernel_source){self->kernel.name, texts, body,
                                                      sw_scan(preamble).length ? preamble : NULL,
                                                      .kind = kernel->definition.kind},
                                  &variant->kernel);
    }
    free(texts);
    return status;
}

static sw_status adapt(const char *function, sw_fortran_kernel *self, sw_fortran_call *call)
{
    (void)function;
    const text_kernel *kernel = (const text_kernel *)self;
    sw_variant_key key = {0};
    for (size_t at = 0; at < kernel->count && at < call->count; at++) {
        sw_range shape = {0};
        if (call->arguments[at].array)
            SW_TRY(sw_array_get_shape(call->arguments[at].array, &shape));
        key.arguments[at].rank = shape.rank == 1 && shape.begin[0] != 1;
    }
    const sw_variant *variant = NULL;
    SW_TRY(sw_fortran_variant(self, &key, &variant));
    call->kernel = variant->kernel;
    if (call->range && call->range->rank == 1 && call->range->begin[0] < call->range->end[0]) {
        if (call->range->begin[0] == INT64_MIN)
            return SW_FAIL(SW_ERROR_ARGUMENT, "%s: the range's lower bound is out of range", function);
        call->range->begin[0]--;
        call->range->end[0]--;
    }
    return SW_OK;
}

/* Indexes are rewritten before macros are expanded, so a macro that named one would get C's. */
static sw_status check_macros(const char *function, const text_kernel *kernel)
{
    for (sw_piece token = sw_scan(kernel->text); token.length; token = sw_scan_after(token)) {
        if (!sw_piece_is(token, "#") || !sw_piece_is(sw_scan_after(token), "define"))
            continue;
        const sw_piece macro = sw_scan_after(sw_scan_after(token));
        for (const char *index = "ijk"; *index; index++)
            if (index_in_c(kernel->definition.kind, (sw_piece){index, 1}) &&
                sw_macro_uses(macro, (sw_piece){index, 1}))
                return SW_FAIL(SW_ERROR_COMPILE,
                               "%s: %s:%d: macro %.*s names the index %c; make that a parameter", function,
                               kernel->origin, sw_line_at(kernel->text, macro.start), macro.length,
                               macro.start, *index);
    }
    return SW_OK;
}

static sw_status describe(const char *function, text_kernel *made, const char *name)
{
    SW_TRY(sw_kernel_file_find(function, made->origin, made->text, name, &made->definition));
    made->count = sw_read_parameters(made->definition.parameters, made->parameters);
    return check_macros(function, made);
}

static bool are_same(const sw_fortran_kernel *one, const sw_fortran_kernel *other)
{
    return ((const text_kernel *)one)->text == ((const text_kernel *)other)->text &&
           one->kernel.name == other->kernel.name;
}

static sw_status create(const char *function, const char *origin, const char *text, const char *name,
                        const sw_kernel **kernel)
{
    text_kernel described = {{{.name = sw_fortran_intern(name)}, adapt, .make = make},
                             sw_fortran_intern(origin),
                             .text = sw_fortran_intern(text)};
    name = described.base.kernel.name;
    if (!name || !described.origin || !described.text)
        return SW_FAIL(SW_ERROR_MEMORY, "%s: out of memory", function);
    SW_TRY(describe(function, &described, name));
    // The handle itself is the plainest variant, for sw_kernel_compile().
    sw_variant plain = {0};
    SW_TRY(make(&described.base, &plain));
    described.base.kernel = *plain.kernel;
    described.base.kernel.name = name;
    described.base.kernel.dialect |= SW_DIALECT_FORTRAN;

    text_kernel *made = malloc(sizeof *made);
    if (!made)
        return SW_FAIL(SW_ERROR_MEMORY, "%s: out of memory", function);
    *made = described;
    const sw_fortran_kernel *kept = sw_fortran_keep(&made->base, are_same);
    *kernel = &kept->kernel;
    if (kept != &made->base)
        free(made);
    return SW_OK;
}

sw_status sw_fortran_kernel_parse(const char *text, const char *name, const sw_kernel **kernel)
{
    *kernel = NULL;
    return create("sw_kernel_parse", "text", text, name, kernel);
}

sw_status sw_fortran_kernel_load(const char *path, const char *name, const sw_kernel **kernel)
{
    *kernel = NULL;
    char *text = NULL;
    sw_status status = sw_kernel_file_read("sw_kernel_load", path, &text);
    if (status == SW_OK)
        status = create("sw_kernel_load", strpbrk(path, "\"\\\n") ? "the file" : path, text, name, kernel);
    free(text);
    return status;
}
