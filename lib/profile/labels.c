#include "lib/profile/labels.h"

#include <search.h>
#include <string.h>

typedef struct sw_label_node {
    sw_label_texts label; /* first, so that a bare label can be the key of a search */
    uint32_t number;
    char texts[];
} node;

static int compare(const void *one, const void *other)
{
    const sw_label_texts *a = one;
    const sw_label_texts *b = other;
    if (a->line != b->line)
        return a->line < b->line ? -1 : 1;
    int order = strcmp(a->name, b->name);
    if (order == 0)
        order = strcmp(a->function, b->function);
    return order ? order : strcmp(a->file, b->file);
}

static const char *keep(char **space, const char *text)
{
    const char *copy = *space;
    *space = stpcpy(*space, text) + 1;
    return copy;
}

uint32_t sw_labels_add(sw_labels *labels, const sw_label_texts *label, size_t limit)
{
    const node *const *found = tfind(label, &labels->tree, compare);
    if (found)
        return (*found)->number;
    if (labels->nodes.count >= limit || !SW_VECTOR_RESERVE(labels->nodes, 1))
        return SW_NO_LABEL;

    const size_t bytes =
        sizeof(node) + strlen(label->function) + strlen(label->name) + strlen(label->file) + 3;
    node *added = malloc(bytes);
    if (!added)
        return SW_NO_LABEL;
    char *space = added->texts;
    added->label.function = keep(&space, label->function);
    added->label.name = keep(&space, label->name);
    added->label.file = keep(&space, label->file);
    added->label.line = label->line;
    added->number = (uint32_t)labels->nodes.count;
    if (!tsearch(added, &labels->tree, compare)) {
        free(added);
        return SW_NO_LABEL;
    }
    labels->nodes.items[labels->nodes.count++] = added;
    labels->bytes += bytes;
    return added->number;
}

const sw_label_texts *sw_labels_get(const sw_labels *labels, uint32_t number)
{
    return &labels->nodes.items[number]->label;
}

const char *sw_labels_keep(sw_labels *labels, const char *text)
{
    const uint32_t number = sw_labels_add(labels, &(sw_label_texts){text, "", "", 0}, SW_NO_LABEL);
    return number == SW_NO_LABEL ? NULL : sw_labels_get(labels, number)->function;
}

void sw_labels_free(sw_labels *labels)
{
    tdestroy(labels->tree, free);
    free(labels->nodes.items);
    *labels = (sw_labels){0};
}
