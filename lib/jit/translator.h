/* What the parts of the translation share. */
#ifndef SW_JIT_TRANSLATOR_H
#define SW_JIT_TRANSLATOR_H

#include "lib/jit/declarations.h"

#include <stdio.h>

/* It goes before every name in C text, so that none is a keyword of C++ or finds one of CUDA's overloads. */
#define SW_C_PREFIX "sw_c_"

typedef struct sw_translator sw_translator;
struct sw_translator {
    FILE *out;
    bool is_cplusplus;
    bool has_complex;
    sw_kernel_tokens tokens;
    bool *lacks_memory;
    /* Constructs nest, so each writer hands the parts of its own back. */
    void (*write)(const sw_translator *to, const sw_token *first, const sw_token *end);
    void (*write_statements)(const sw_translator *to, const sw_token *first, const sw_token *end);
};

/* Writes the construct that starts at `token` and lies before `end`, and returns its end, or else NULL. */
typedef const sw_token *sw_writer(const sw_translator *to, const sw_token *token, const sw_token *end);

static inline void sw_write_between(const sw_translator *to, const char *before, const sw_token *first,
                                    const sw_token *end, const char *after)
{
    fputs(before, to->out);
    to->write(to, first, end);
    fputs(after, to->out);
}

#endif
