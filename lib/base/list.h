/* A circular, doubly linked list whose links lie inside its members. */
#ifndef SW_BASE_LIST_H
#define SW_BASE_LIST_H

#include <stdbool.h>
#include <stddef.h>

typedef struct sw_link {
    struct sw_link *previous;
    struct sw_link *next;
} sw_link;

#define SW_CONTAINER(pointer, type, member) ((type *)((char *)(pointer)-offsetof(type, member)))

static inline void sw_list_init(sw_link *list)
{
    list->previous = list->next = list;
}

static inline bool sw_list_is_empty(const sw_link *list)
{
    return list->next == list;
}

static inline void sw_list_append(sw_link *list, sw_link *link)
{
    *link = (sw_link){.previous = list->previous, .next = list};
    list->previous->next = link;
    list->previous = link;
}

static inline void sw_list_remove(sw_link *link)
{
    link->previous->next = link->next;
    link->next->previous = link->previous;
    sw_list_init(link);
}

/* The list must not be empty. */
static inline sw_link *sw_list_take_first(sw_link *list)
{
    sw_link *first = list->next;
    list->next = first->next;
    first->next->previous = list;
    sw_list_init(first);
    return first;
}

#endif
