/* The types of a C kernel's names and simple operands, as far as translating needs them. */
#ifndef SW_JIT_TYPES_H
#define SW_JIT_TYPES_H

#include "lib/jit/declarations.h"

typedef enum sw_type_kind {
    SW_TYPE_UNKNOWN,
    SW_TYPE_VOID,
    SW_TYPE_NUMBER,
    SW_TYPE_POINTER,
    SW_TYPE_ARRAY,
    SW_TYPE_FUNCTION,
    SW_TYPE_STRUCT,
    SW_TYPE_UNION
} sw_type_kind;

typedef struct sw_type {
    sw_type_kind kind;
    const sw_token *bracket; /* before an array's size, or the members */
    /* What remains of a declarator lies from `left` back, and from `right` on. */
    const sw_declaration *declaration;
    const sw_token *left;
    const sw_token *right;
} sw_type;

/* `declaration` may be NULL. */
sw_type sw_type_of(const sw_kernel_tokens *tokens, const sw_declaration *declaration);

/* What a pointer points to, an array holds or a function returns. */
sw_type sw_type_inside(const sw_kernel_tokens *tokens, sw_type type);

/* The type of a name with the subscripts, members and calls after it. */
sw_type sw_type_of_operand(const sw_kernel_tokens *tokens, const sw_token *name);

sw_type sw_type_of_member(const sw_kernel_tokens *tokens, sw_type type, const sw_token *name);

/* The member of a struct or union that follows `after`, or with NULL the first. Unnamed bit-fields are none.
 */
const sw_declaration *sw_next_member(const sw_kernel_tokens *tokens, sw_type type,
                                     const sw_declaration *after);

/* The member of that name, or the anonymous member that holds it, or NULL. */
const sw_declaration *sw_find_member(const sw_kernel_tokens *tokens, sw_type type, const sw_token *name);

#endif
