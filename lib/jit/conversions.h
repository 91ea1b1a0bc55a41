/* The places where C converts a value to the type of what receives it: assignments, initializers, arguments
 * and results. It converts among pointers, and from complex numbers, where C++ does not. */
#ifndef SW_JIT_CONVERSIONS_H
#define SW_JIT_CONVERSIONS_H

#include "lib/jit/translator.h"

const sw_token *sw_write_conversion(const sw_translator *to, const sw_token *token, const sw_token *end);

/* No fewer items than an array of unknown size takes from the initializer in these braces. */
int64_t sw_most_items(const sw_translator *to, const sw_token *brace);

#endif
