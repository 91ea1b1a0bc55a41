/* Turning a kernel's text into C++ that means to NVRTC what it meant to the host's compiler.
 * codelets/shared/kernel/dialect.cuh defines what the result refers to, and refusals.h keeps out what cannot
 * be turned. */
#ifndef SW_JIT_TRANSLATE_H
#define SW_JIT_TRANSLATE_H

#include "lib/jit/translator.h"

/* `*lacks_memory` becomes true if anything is left out, now or later. Free the tokens either way. */
sw_translator sw_translator_for(FILE *out, const sw_kernel *kernel, bool *lacks_memory);

/* Writes a body or a preamble, a statement to a line, each with its place in the user's file. */
void sw_translate_statements(const sw_translator *translator, const sw_token *first);

void sw_translate_type(const sw_translator *translator, const sw_token *first);

/* Gives the names in NVRTC's log their own spelling again, and its places the form `file:line`. */
void sw_translate_log(char *log);

#endif
