/* Turning a kernel's text into what NVRTC accepts. codelets/kernel/dialect.cuh does the part that macros
 * can. */
#ifndef SW_KERNELS_TRANSLATE_H
#define SW_KERNELS_TRANSLATE_H

#include <stdbool.h>
#include <stdio.h>

/* Writes preprocessed code, a statement to a line, so that a compiler's log can point to one. C's NULL and
 * compound literals become their C++ equivalents. */
void sw_translate(FILE *out, const char *code, bool is_cplusplus);

/* Begins or ends a stretch in which C++'s own keywords are ordinary names. */
void sw_translate_keywords(FILE *out, bool begin);

#endif
