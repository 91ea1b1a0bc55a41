/* The part of the C library, and the built-in functions, that a GPU has. codelets/shared/kernel/library.cuh,
 * complex.cuh and builtins.cuh define them. */
#ifndef SW_JIT_LIBRARY_H
#define SW_JIT_LIBRARY_H

#include "lib/jit/declarations.h"

/* Whether the C library has this function or type there. */
bool sw_library_has(const char *name, size_t length);

/* Whether a word that the kernel does not declare means something there. */
bool sw_is_predefined(const sw_token *word);

/* Whether it gives a value to an object that lasts as long as the program. */
bool sw_initializes_static(const sw_declaration *d);

/* Whether it declares a static constant whose value needs a function of the library, as `sqrt(2.0)` does. GCC
 * works that out when it compiles, and NVRTC does not. */
bool sw_is_computed_constant(const sw_declaration *d);

bool sw_is_imaginary(const sw_token *token);

/* Whether the token needs complex.cuh, which other kernels are spared the time for. */
bool sw_brings_complex(const sw_token *token);

#endif
