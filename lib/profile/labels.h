/* A table that numbers the distinct labels of operations, and owns copies of their texts. */
#ifndef SW_PROFILE_LABELS_H
#define SW_PROFILE_LABELS_H

#include "lib/base/vector.h"

#include <stdint.h>

#define SW_NO_LABEL UINT32_MAX

/* A text that is absent is "". */
typedef struct sw_label_texts {
    const char *function;
    const char *name;
    const char *file;
    int line;
} sw_label_texts;

/* It starts as zeros. */
typedef struct sw_labels {
    SW_VECTOR(const struct sw_label_node *) nodes;
    void *tree;
    size_t bytes;
} sw_labels;

/* The label's number, counted from 0 in order of arrival. SW_NO_LABEL if it is new, and either the table
 * has `limit` labels or memory has run out. */
uint32_t sw_labels_add(sw_labels *labels, const sw_label_texts *label, size_t limit);

const sw_label_texts *sw_labels_get(const sw_labels *labels, uint32_t number);

/* A copy of a bare text, which the table owns. NULL without memory. */
const char *sw_labels_keep(sw_labels *labels, const char *text);

void sw_labels_free(sw_labels *labels);

/* What to call an operation where there is room for one word. */
static inline const char *sw_label_title(const sw_label_texts *label)
{
    return *label->name ? label->name : label->function;
}

#endif
