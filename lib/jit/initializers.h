/* Sorting out an initializer with designators, which C++ takes only in order, one deep, and not for arrays.
 */
#ifndef SW_JIT_INITIALIZERS_H
#define SW_JIT_INITIALIZERS_H

#include "lib/jit/types.h"

/* An object's value: an expression, or else its parts in order. Those that are left out are zero. */
typedef struct sw_initializer {
    const sw_token *first; /* of the expression, or NULL */
    const sw_token *end;
    sw_type type;
    int64_t number;               /* among its siblings */
    const sw_declaration *member; /* NULL for an array's element */
    struct sw_initializer *parts;
    struct sw_initializer *last_part;
    struct sw_initializer *next;
} sw_initializer;

/* Whether it is the first brace of an initializer that has designators. */
bool sw_opens_designated(const sw_token *brace);

/* Returns SW_ERROR_COMPILE for a type or subscript that cannot be worked out, or SW_ERROR_MEMORY. Call
 * sw_initializer_clear() either way. */
sw_status sw_initializer_read(const sw_kernel_tokens *tokens, const sw_token *brace, sw_initializer *whole);
void sw_initializer_clear(sw_initializer *whole);

#endif
