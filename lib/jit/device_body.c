#include "lib/jit/device_body.h"

#include "codelets/shared/kernel/state.h"

typedef struct form {
    const char *result;
    const char *indexes[5]; /* and then NULL */
} form;

static const form forms[] = {[SW_KERNEL_LOOP_1D] = {"void", {"i", "sw_position"}},
                             [SW_KERNEL_LOOP_2D] = {"void", {"i", "j", "sw_position"}},
                             [SW_KERNEL_LOOP_3D] = {"void", {"i", "j", "k", "sw_position"}},
                             [SW_KERNEL_PREDICATE] = {"bool", {"i"}},
                             [SW_KERNEL_SETTER] = {"void", {"i", "j"}}};

void sw_device_types_write(const sw_translator *to, const sw_kernel *kernel)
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

void sw_device_body_write(const sw_translator *to, const sw_kernel *kernel)
{
    const char *prefix = kernel->is_cplusplus ? "" : SW_C_PREFIX;
    const form *shape = &forms[kernel->kind];
    fprintf(to->out, "static __forceinline__ %s sw_body(const sw_step *sw_this_step", shape->result);
    for (size_t n = 0; shape->indexes[n]; n++)
        fprintf(to->out, ", int64_t %s%s", prefix, shape->indexes[n]);
    for (const sw_parameter *p = kernel->parameters; p->kind; p++) {
        if (sw_parameter_is_array(p))
            fprintf(to->out,
                    ",\n%s sw_type_of_%s *__restrict__ %s%s, int64_t %ssw_length_of_%s, const sw_shape "
                    "&%ssw_shape_of_%s",
                    p->kind == SW_PARAMETER_IN ? "const" : "", p->name, prefix, p->name, prefix, p->name,
                    prefix, p->name);
        else if (p->kind == SW_PARAMETER_REDUCE)
            fprintf(to->out, ",\nsw_type_of_%s &%s%s", p->name, prefix, p->name);
        else if (p->kind == SW_PARAMETER_VALUE)
            fprintf(to->out, ",\nsw_passed<sw_type_of_%s>::type %s%s", p->name, prefix, p->name);
    }
    fprintf(to->out, ") {\n#line 1 \"kernel %s\"\n", kernel->name);
    sw_translate_statements(to, to->tokens.body);
    fputs("}\n", to->out);
}
