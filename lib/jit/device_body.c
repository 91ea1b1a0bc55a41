#include "lib/jit/device_body.h"

#include "codelets/shared/kernel/faults.h"
#include "codelets/shared/kernel/state.h"
#include "lib/jit/instrument.h"
#include "lib/jit/translate.h"

#include <stdlib.h>

typedef struct form {
    const char *result;
    const char *indexes[5]; /* and then NULL */
} form;

static const form forms[] = {[SW_KERNEL_LOOP_1D] = {"void", {"i", "sw_position"}},
                             [SW_KERNEL_LOOP_2D] = {"void", {"i", "j", "sw_position"}},
                             [SW_KERNEL_LOOP_3D] = {"void", {"i", "j", "k", "sw_position"}},
                             [SW_KERNEL_PREDICATE] = {"bool", {"i"}},
                             [SW_KERNEL_SETTER] = {"void", {"i", "j"}}};

static void write_types(const sw_translator *to, const sw_kernel *kernel)
{
    for (const sw_parameter *p = kernel->parameters; p->kind; p++) {
        if (p->kind == SW_PARAMETER_PREAMBLE) {
            fprintf(to->out, "\n#line 1 \"preamble %s\"\n", p->name);
            sw_translate_statements(to, to->tokens.parameters[p - kernel->parameters]);
        }
    }
    fprintf(to->out, "\n#line 1 \"parameters of %s\"\n", kernel->name);
    for (const sw_parameter *p = kernel->parameters; p->kind; p++) {
        if (!sw_parameter_takes_argument(p))
            continue;
        fputs("typedef sw_same<", to->out);
        sw_translate_type(to, to->tokens.parameters[p - kernel->parameters]);
        fprintf(to->out,
                "> sw_type_of_%s;\n"
                "static_assert(sizeof(sw_type_of_%s) == %zu && alignof(sw_type_of_%s) == %zu, "
                "\"the type has another layout on the host\");\n",
                p->name, p->name, p->size, p->name, p->alignment);
    }
}

typedef struct body {
    FILE *out;
    const sw_kernel *kernel;
    const char *prefix;
    sw_instrumented checks;
} body;

static void write_head(const body *to, const char *result, const char *function, bool takes_watches)
{
    const char *c = to->prefix;
    const form *shape = &forms[to->kernel->kind];
    fprintf(to->out, "\nstatic __forceinline__ %s %s(const sw_step *sw_this_step", result, function);
    for (size_t n = 0; shape->indexes[n]; n++)
        fprintf(to->out, ", ::int64_t %s%s", c, shape->indexes[n]);
    for (const sw_parameter *p = to->kernel->parameters; p->kind; p++) {
        const char *x = p->name;
        if (sw_parameter_is_array(p))
            fprintf(to->out,
                    ",\n%s sw_type_of_%s *__restrict__ const %s%s, ::int64_t %ssw_length_of_%s, const "
                    "sw_shape &%ssw_shape_of_%s",
                    p->kind == SW_PARAMETER_IN ? "const" : "", x, c, x, c, x, c, x);
        else if (p->kind == SW_PARAMETER_REDUCE)
            fprintf(to->out, ",\nsw_type_of_%s &%s%s", x, c, x);
        else if (p->kind == SW_PARAMETER_VALUE)
            fprintf(to->out, ",\nsw_passed<sw_type_of_%s>::type %s%s", x, c, x);
        if (takes_watches && to->checks.is_watched[p - to->kernel->parameters])
            fprintf(to->out, ", sw_watch &%ssw_watch_of_%s", c, x);
    }
    fputs(") {\n", to->out);
}

/* Writes the text for each watched array, with the prefix for `$`, its name for `@` and its target for `#`.
 */
static void write_for_watched(const body *to, const char *format)
{
    for (unsigned p = 0; to->kernel->parameters[p].kind; p++) {
        for (const char *at = format; *at && to->checks.is_watched[p]; at++) {
            if (*at == '$')
                fputs(to->prefix, to->out);
            else if (*at == '@')
                fputs(to->kernel->parameters[p].name, to->out);
            else if (*at == '#')
                fprintf(to->out, "%u", SW_FAULT_ARRAY(p, to->kernel->kind == SW_KERNEL_SETTER));
            else
                fputc(*at, to->out);
        }
    }
}

static void write_iteration(const body *to, const sw_translator *translator)
{
    const sw_kernel *kernel = to->kernel;
    write_head(to, forms[kernel->kind].result, to->checks.any_watched ? "sw_watched_body" : "sw_body", true);
    write_for_watched(to, "auto *const $sw_items_of_@ = $@;\n");
    fputs("#undef sw_has_strayed\n#define sw_has_strayed() (false", to->out);
    write_for_watched(to, " | $sw_watch_of_@.has_strayed()");
    fputs(")\n", to->out);
    // A filter's threads cannot stop, so its bodies return.
    if (kernel->kind > SW_KERNEL_LOOP_3D)
        fprintf(to->out, "#define %ssw_fail_(code) return sw_fail_(code), %s()\n", to->prefix,
                forms[kernel->kind].result);
    fprintf(to->out, "#line 1 \"kernel %s\"\n", kernel->name);
    sw_translate_statements(translator, translator->tokens.body);
    fputs("}\n", to->out);
    if (kernel->kind > SW_KERNEL_LOOP_3D)
        fprintf(to->out, "#undef %ssw_fail_\n#define sw_c_sw_fail_ sw_fail_\n", to->prefix);
}

/* Runs the iteration, and then reports its stray subscript. One that has any returns false. */
static void write_watching(const body *to)
{
    const sw_kernel *kernel = to->kernel;
    const bool is_predicate = kernel->kind == SW_KERNEL_PREDICATE;
    const char *c = to->prefix;
    write_head(to, "bool", "sw_body", false);
    write_for_watched(to, "sw_watch $sw_watch_of_@($sw_length_of_@, $sw_shape_of_@);\n");
    fprintf(to->out, "%ssw_watched_body(sw_this_step", is_predicate ? "const bool sw_keeps = " : "");
    for (size_t n = 0; forms[kernel->kind].indexes[n]; n++)
        fprintf(to->out, ", %s%s", c, forms[kernel->kind].indexes[n]);
    for (const sw_parameter *p = kernel->parameters; p->kind; p++) {
        const char *x = p->name;
        const bool is_watched = to->checks.is_watched[p - kernel->parameters];
        const bool needs_item = is_watched && p->kind == SW_PARAMETER_IN && kernel->kind > SW_KERNEL_LOOP_3D;
        if (sw_parameter_takes_argument(p))
            fprintf(to->out, ", %s%s%s", needs_item ? "sw_or_spare(" : "", c, x);
        if (needs_item)
            fprintf(to->out, ", %ssw_length_of_%s)", c, x);
        if (sw_parameter_is_array(p))
            fprintf(to->out, ", %ssw_length_of_%s, %ssw_shape_of_%s", c, x, c, x);
        if (is_watched)
            fprintf(to->out, ", %ssw_watch_of_%s", c, x);
    }
    fputs(");\nif (__builtin_expect(sw_any_lane(sw_has_strayed()), false)) {\nsw_stray sw_found;\n", to->out);
    write_for_watched(to, "sw_found.look_at($sw_watch_of_@, #);\n");
    fprintf(to->out, "sw_found.report(sw_this_step, %s%s);\nreturn false;\n}\nreturn %s;\n}\n", c,
            kernel->kind > SW_KERNEL_LOOP_3D ? "i" : "sw_position", is_predicate ? "sw_keeps" : "true");
}

bool sw_device_body_write(FILE *out, const sw_kernel *kernel, const char *name_space)
{
    const sw_kernel_state *state = sw_state_of(kernel);
    sw_kernel text = *state->text;
    body to = {out, &text, kernel->is_cplusplus ? "" : SW_C_PREFIX, {0}};
    const bool is_checked = state->checks_all || !sw_kernel_lists(kernel, SW_PARAMETER_UNCHECKED);
    bool lacks_memory = is_checked && !sw_instrument(&text, false, &to.checks);
    if (to.checks.any_watched && !lacks_memory)
        text.body = to.checks.body;
    sw_translator translator = sw_translator_for(out, &text, &lacks_memory);
    if (!lacks_memory) {
        fputs(translator.has_complex ? "#include \"codelets/shared/kernel/complex.cuh\"\n" : "", out);
        fputs(to.checks.any_watched ? "#include \"codelets/shared/kernel/checks.cuh\"\n" : "", out);
        fprintf(out, "namespace %s {", name_space);
        write_types(&translator, &text);
        write_iteration(&to, &translator);
        if (to.checks.any_watched)
            write_watching(&to);
    }
    sw_kernel_tokens_free(&translator.tokens);
    free(to.checks.body);
    return !lacks_memory;
}
