/* A growing array of records. It starts as zeros. */
#ifndef SW_BASE_VECTOR_H
#define SW_BASE_VECTOR_H

#include "lib/base/error.h"

#include <stdbool.h>
#include <stdlib.h>

#define SW_VECTOR(type)                                                                                      \
    struct {                                                                                                 \
        type *items;                                                                                         \
        size_t count;                                                                                        \
        size_t room;                                                                                         \
    }

/* Makes room for `more` records. False without memory, and then nothing has changed. */
#define SW_VECTOR_RESERVE(vector, more)                                                                      \
    sw_vector_grow(&(vector).items, &(vector).room, (vector).count + (more), sizeof *(vector).items)

/* Appends one record, or gives false likewise. */
#define SW_VECTOR_PUSH(vector, ...)                                                                          \
    (SW_VECTOR_RESERVE(vector, 1) && ((vector).items[(vector).count] = __VA_ARGS__, ++(vector).count))

#define SW_VECTOR_BYTES(vector) ((vector).count * sizeof *(vector).items)

bool sw_vector_grow(void *items_address, size_t *room, size_t needed, size_t item_size)
    SW_PRIVATE(vector_grow);

#endif
