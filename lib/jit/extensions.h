/* The constructs of C11 and GNU C that NVRTC's C++ lacks. */
#ifndef SW_JIT_EXTENSIONS_H
#define SW_JIT_EXTENSIONS_H

#include "lib/jit/translator.h"

/* Those that GNU C++ has too, and those of C alone. */
const sw_token *sw_write_extension(const sw_translator *to, const sw_token *token, const sw_token *end);
const sw_token *sw_write_c_extension(const sw_translator *to, const sw_token *token, const sw_token *end);

/* Writes an expression with the type that C gives it. */
void sw_write_typed(const sw_translator *to, const sw_token *first, const sw_token *end);

#endif
