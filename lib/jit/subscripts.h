/* Finding the places where a kernel's body takes an item of one of its arrays. */
#ifndef SW_JIT_SUBSCRIPTS_H
#define SW_JIT_SUBSCRIPTS_H

#include "lib/jit/constants.h"

typedef enum sw_item_use {
    SW_ITEM_READ,
    SW_ITEM_ASSIGNED,
    SW_ITEM_UPDATED,
    SW_ITEM_ATOMIC,
    SW_ITEM_EXPOSED, /* a pointer into the item is made */
    SW_ITEM_POINTED  /* `&x[n]`, which may be the array's end */
} sw_item_use;

typedef struct sw_token_range {
    const sw_token *first;
    const sw_token *end;
} sw_token_range;

/* `x[e]`, `SW_AT(x, e...)`, `*x`, `*(x + e)`, the `x` of `x->m`, or an atomic function's `x + e`. A local
 * pointer that can only point into `x` may stand for it, as may `p++` of such a one, or `(x + e)`. */
typedef struct sw_item_site {
    int parameter;
    int rank; /* of the SW_AT, or 0 */
    sw_item_use use;
    bool is_pointer; /* the text gives the item's address */
    bool is_sum;     /* the subscript is empty, or starts with its sign */
    bool is_guarded; /* an iteration may pass it by */
    sw_token_range text;
    sw_token_range pointer; /* that stands for the array, or NULLs */
    sw_token_range object;  /* the text with the members and subscripts that lead into the item */
    sw_token_range axes[3];
    sw_term terms[3]; /* with SW_UNKNOWN_INDEX if it is none */
} sw_item_site;

typedef struct sw_item_sites {
    sw_item_site *all; /* in the order of the arrays' names in the text */
    size_t count;
    sw_subscripts summary;
} sw_item_sites;

/* Returns false without memory. Free `all` and `summary.spans` either way. */
bool sw_find_sites(const sw_kernel_tokens *tokens, sw_item_sites *sites);

/* Whether what is checked once for the whole loop keeps the site within its array. */
bool sw_site_is_settled(const sw_kernel *kernel, const sw_subscripts *summary, const sw_item_site *site);

/* If every iteration of an SW_FOR makes the site, at `offset` from its variable, the name that the macro
 * declares for the end of its range; or else NULL. */
const sw_token *sw_site_lanes_end(const sw_kernel_tokens *tokens, const sw_item_site *site, int32_t *offset);

#endif
