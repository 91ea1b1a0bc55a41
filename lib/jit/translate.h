/* Turning a kernel's text into C++ that means to NVRTC what it meant to the host's compiler.
 * codelets/shared/kernel/dialect.cuh defines what the result refers to, and refusals.h keeps out what cannot
 * be turned. */
#ifndef SW_JIT_TRANSLATE_H
#define SW_JIT_TRANSLATE_H

#include "lib/jit/tokens.h"

#include <stdio.h>

/* It goes before every name in C text, so that none is a keyword of C++ or finds one of CUDA's overloads. */
#define SW_C_PREFIX "sw_c_"

typedef struct sw_translator {
    FILE *out;
    bool is_cplusplus;
    sw_kernel_tokens tokens;
} sw_translator;

/* Writes a body or a preamble, a statement to a line, so that a compiler's log can point to one. */
void sw_translate_statements(const sw_translator *translator, const sw_token *first);

void sw_translate_type(const sw_translator *translator, const sw_token *first);

/* Gives the names in NVRTC's log their own spelling again. */
void sw_translate_log(char *log);

#endif
