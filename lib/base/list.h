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

/* The member that holds `link` at that offset, or NULL for the list's own link. */
static inline void *sw_list_member(const sw_link *list, sw_link *link, size_t offset)
{
    return link == list ? NULL : (char *)link - offset;
}

/* A loop over the members, first to last. One that removes `item` must then leave the loop. */
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are a type and names
#define SW_FOR_EACH(type, item, list, member)                                                                \
    for (type *item = sw_list_member(list, (list)->next, offsetof(type, member)); item;                      \
         item = sw_list_member(list, item->member.next, offsetof(type, member)))
// NOLINTEND(bugprone-macro-parentheses)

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
