#include "lib/jit/device_source.h"

#include "codelets/shared/kernel/state.h"
#include "lib/jit/translate.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct form {
    const char *role;
    const char *result;
    const char *indexes[5]; /* and then NULL */
    int rank;
} form;

static const form forms[] = {[SW_KERNEL_LOOP_1D] = {"loop", "void", {"i", "sw_position"}, 1},
                             [SW_KERNEL_LOOP_2D] = {"loop", "void", {"i", "j", "sw_position"}, 2},
                             [SW_KERNEL_LOOP_3D] = {"loop", "void", {"i", "j", "k", "sw_position"}, 3},
                             [SW_KERNEL_PREDICATE] = {"predicate", "bool", {"i"}, 1},
                             [SW_KERNEL_SETTER] = {"setter", "void", {"i", "j"}, 1}};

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

static void write_body(const sw_translator *to, const sw_kernel *kernel)
{
    const char *prefix = kernel->is_cplusplus ? "" : SW_C_PREFIX;
    const form *shape = &forms[kernel->kind];
    fprintf(to->out, "static __forceinline__ %s sw_body(", shape->result);
    for (size_t n = 0; shape->indexes[n]; n++)
        fprintf(to->out, "%sint64_t %s%s", n ? ", " : "", prefix, shape->indexes[n]);
    for (const sw_parameter *p = kernel->parameters; p->kind; p++) {
        if (sw_parameter_is_array(p))
            fprintf(to->out, ",\n%s sw_type_of_%s *__restrict__ %s%s, int64_t %ssw_length_of_%s",
                    p->kind == SW_PARAMETER_IN ? "const" : "", p->name, prefix, p->name, prefix, p->name);
        else if (p->kind == SW_PARAMETER_VALUE)
            fprintf(to->out, ",\nsw_passed<sw_type_of_%s>::type %s%s", p->name, prefix, p->name);
    }
    fprintf(to->out, ") {\n#line 1 \"kernel %s\"\n", kernel->name);
    sw_translate_statements(to, to->tokens.body);
    fputs("}\n", to->out);
}

/* The values lie as sw_op_call() puts them. */
static void write_binding(FILE *out, const sw_kernel *kernel)
{
    fprintf(out,
            "#line 1 \"arguments of %s\"\n"
            "struct sw_bound : sw_site {\nusing sw_site::sw_site;\nstatic constexpr int rank = %d;\n",
            kernel->name, forms[kernel->kind].rank);
    int view = 0;
    size_t offset = 0;
    for (const sw_parameter *p = kernel->parameters; p->kind; p++) {
        if (sw_parameter_is_array(p)) {
            fprintf(out, "sw_bound_array<sw_type_of_%s> my_%s{views[%d], count};\n", p->name, p->name,
                    view++);
        } else if (p->kind == SW_PARAMETER_VALUE) {
            offset = sw_align_up(offset, p->alignment);
            fprintf(out, "sw_bound_value<sw_type_of_%s> my_%s{values + %zu};\n", p->name, p->name, offset);
            offset += p->size;
        }
    }
    fputs("template <class... At> __forceinline__ auto operator()(At... at) const {\nreturn sw_body(at...",
          out);
    for (const sw_parameter *p = kernel->parameters; p->kind; p++) {
        if (sw_parameter_takes_argument(p))
            fprintf(out, ", my_%s.get()", p->name);
        if (sw_parameter_is_array(p))
            fprintf(out, ", my_%s.length", p->name);
    }
    fputs(");\n}\n};\n", out);
}

/* Returns false without memory. */
static bool write_kernel(FILE *out, const sw_kernel *kernel)
{
    const char *language = kernel->is_cplusplus ? "sw_cplusplus" : "sw_c";
    const char *role = forms[kernel->kind].role;
    sw_translator translator = {.out = out, .is_cplusplus = kernel->is_cplusplus};
    if (!sw_tokenize(kernel, &translator.tokens))
        return false;
    fprintf(out, "namespace %s::sw_%s_code {", language, role);
    write_types(&translator, kernel);
    write_body(&translator, kernel);
    write_binding(out, kernel);
    fprintf(out, "}\nusing sw_user_%s = %s::sw_%s_code::sw_bound;\n", role, language, role);
    free(translator.tokens.all);
    return true;
}

static bool allows_contraction(const sw_kernel *kernel)
{
    const sw_parameter *p = kernel->parameters;
    while (p->kind && p->kind != SW_PARAMETER_CONTRACT)
        p++;
    return p->kind == SW_PARAMETER_CONTRACT;
}

bool sw_device_unit_write(sw_device_unit *unit, const sw_kernel *kernel, const sw_kernel *second,
                          const char *frame)
{
    *unit = (sw_device_unit){.name = kernel->name};
    if (asprintf(&unit->entry, "sw_kernel_%s", kernel->name) < 0) {
        unit->entry = NULL;
        return false;
    }
    size_t size = 0;
    FILE *out = open_memstream(&unit->source, &size);
    if (!out)
        return false;
    fputs("#include \"codelets/shared/kernel/bound.cuh\"\n#include \"codelets/shared/kernel/dialect.cuh\"\n",
          out);
    unit->contracts = allows_contraction(kernel) && (!second || allows_contraction(second));
    const bool written = write_kernel(out, kernel) && (!second || write_kernel(out, second));
    fprintf(out, "#define SW_ENTRY %s\n#line 1 \"frame\"\n%s", unit->entry, frame);
    const bool complete = written && !ferror(out);
    return fclose(out) == 0 && complete && unit->source;
}

void sw_device_unit_free(sw_device_unit *unit)
{
    free(unit->source);
    free(unit->entry);
}
