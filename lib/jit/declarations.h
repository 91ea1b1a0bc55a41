/* What each name in a kernel's text refers to, and as much of its type as the declarators show. In C++ text
 * it finds the declarations that could hide a name, and no types. */
#ifndef SW_JIT_DECLARATIONS_H
#define SW_JIT_DECLARATIONS_H

#include "lib/jit/tokens.h"

typedef enum sw_declaration_kind {
    SW_DECLARES_OBJECT, /* or a function */
    SW_DECLARES_PARAMETER,
    SW_DECLARES_TYPEDEF,
    SW_DECLARES_ENUMERATOR,
    SW_DECLARES_INDEX,    /* of the kernel */
    SW_DECLARES_ARGUMENT, /* a parameter of the kernel */
    SW_DECLARES_MEMBER,
    SW_DECLARES_TAG,
    SW_DECLARES_NOTHING /* the type in a cast, a compound literal or `sizeof` */
} sw_declaration_kind;

typedef struct sw_declaration {
    sw_declaration_kind kind;
    int number;           /* of an index, or of an argument's parameter */
    const sw_token *name; /* or NULL */
    const sw_token *specifiers;
    const sw_token *specifiers_end;
    const sw_token *declarator;
    const sw_token *middle;    /* where the declarator has its name, or would have it */
    const sw_token *end;       /* of the declarator */
    const sw_token *scope_end; /* NULL at file scope */
} sw_declaration;

/* Tokenizes the kernel, and sets the `declaration` of names, of the `=` and brace of an initializer, and of
 * the parenthesis before a type. Returns false without memory. Call sw_kernel_tokens_free() either way. */
bool sw_kernel_read(const sw_kernel *kernel, sw_kernel_tokens *tokens);
void sw_kernel_tokens_free(sw_kernel_tokens *tokens);

static inline bool sw_refers_to(const sw_token *token, sw_declaration_kind kind)
{
    return token->declaration && token->declaration->kind == kind;
}

/* Whether a type's name, or a declaration, starts here. */
bool sw_starts_type(const sw_token *token);

/* Whether it is a name that no `.`, `->`, `goto` or tag's keyword comes before, and no label or attribute. */
bool sw_is_ordinary_name(const sw_token *token);

/* Whether an expression ends with it, so that an operator after it is binary or postfix. */
bool sw_ends_operand(const sw_token *token);

/* The end of the unary expression or cast that starts here. */
const sw_token *sw_operand_end(const sw_token *first);

/* The end of the assignment expression that starts here. */
const sw_token *sw_expression_end(const sw_token *first);

#endif
