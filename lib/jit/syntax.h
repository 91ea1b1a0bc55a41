/* As much of C's syntax as can be told from tokens alone, without knowing which names are types. */
#ifndef SW_JIT_SYNTAX_H
#define SW_JIT_SYNTAX_H

#include "lib/jit/tokens.h"

/* `struct`, `union` or `enum`, and what belongs to it. What it lacks is NULL. */
typedef struct sw_specifier {
    const sw_token *keyword;
    const sw_token *tag;
    const sw_token *colon; /* before an enumeration's fixed type */
    const sw_token *brace;
    const sw_token *end; /* after the attributes that follow the braces */
} sw_specifier;

/* All NULL if none starts here. */
sw_specifier sw_specifier_at(const sw_token *token);

/* The first token from here on that is not part of an attribute. */
const sw_token *sw_skip_attributes(const sw_token *token);

/* Whether it is the brace before the members of a struct or union. It may be NULL. */
bool sw_opens_members(const sw_token *token);

/* Whether it is the brace of a compound statement. */
bool sw_opens_block(const sw_token *token);

/* Whether it is the first parenthesis of `(type){`. */
bool sw_opens_compound_literal(const sw_token *token);

/* Whether it is the parenthesis of `if`, `for`, `while` or `switch`. */
bool sw_opens_condition(const sw_token *token);

/* Whether it is the colon before a bit-field's width. */
bool sw_starts_width(const sw_token *token);

/* Whether the tokens before `end` are `.name` or `->name`, perhaps in parentheses, and some struct of the
 * kernel has a bit-field of that name. */
bool sw_ends_in_bit_field(const sw_kernel_tokens *tokens, const sw_token *end);

bool sw_is_in_function(const sw_token *token);

/* Whether it is, or lies in, the parentheses of `sizeof` or `_Alignof`, with no other brackets between. */
bool sw_is_in_sizeof(const sw_token *token);

/* Whether it is the name of an attribute, in `__attribute__((name))`. */
bool sw_names_attribute(const sw_token *token);

/* The token after the statement or declaration that starts here, with any `else`, or the `while` of a `do`.
 */
const sw_token *sw_statement_end(const sw_token *first);

/* Whether it is the parenthesis of `({`. */
bool sw_opens_statement_expression(const sw_token *token);

/* Whether these parentheses are a statement, whose value nothing takes. */
bool sw_is_whole_statement(const sw_token *parenthesis);

/* Whether one of these is among the keywords that stand together with the token. */
bool sw_has_specifier(const sw_token *token, const char *spellings);

/* Whether a case of _Generic starts here whose type no value on a GPU has. */
bool sw_starts_absent_association(const sw_token *token);

/* Whether it is one of the functions that GCC's <tgmath.h> chooses from. */
bool sw_is_type_generic_candidate(const sw_token *token);

/* Whether it is the __builtin_choose_expr of <starweave/kernel_atomic.h>, whose last operand is for GPUs. */
bool sw_chooses_atomic(const sw_token *token);

#endif
