/* Which tasks must follow which, by StarPU's rule of sequential consistency: a reader follows the latest
 * writer, and a writer follows the readers since then. A "task" is whatever the caller numbers: a step, a
 * graph's node or a line of a trace. */
#ifndef SW_BASE_DEPENDENCIES_H
#define SW_BASE_DEPENDENCIES_H

#include <stdbool.h>
#include <stddef.h>

/* One task's use of one array. */
typedef struct sw_data_use {
    size_t task;
    bool reads;
    bool writes;
    const struct sw_data_use *previous; /* of the same array */
    const struct sw_data_use *writer;   /* the latest of those before it that writes */
} sw_data_use;

/* Appends a use to those of its array, which end with `*latest` or are none. */
static inline void sw_data_use_append(const sw_data_use **latest, sw_data_use *use)
{
    use->previous = *latest;
    use->writer = *latest && !(*latest)->writes ? (*latest)->writer : *latest;
    *latest = use;
}

/* The uses by other tasks that `use` must follow: the first for a NULL `before`, then the next, and at last
 * NULL. One that only overwrites needs no edge from a writer whose readers it follows. */
static inline const sw_data_use *sw_next_dependency(const sw_data_use *use, const sw_data_use *before)
{
    do {
        if (!before)
            before = use->writes ? use->previous : use->writer;
        else
            before =
                before->writes || (before->previous == use->writer && !use->reads) ? NULL : before->previous;
    } while (before && before->task == use->task);
    return before;
}

#endif
