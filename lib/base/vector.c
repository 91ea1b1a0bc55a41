#include "lib/base/vector.h"

#include <string.h>

bool sw_vector_grow(void *items_address, size_t *room, size_t needed, size_t item_size)
{
    if (needed <= *room)
        return true;
    const size_t larger = needed + needed / 2;
    void *items = NULL;
    memcpy(&items, items_address, sizeof items);
    // cppcheck-suppress memleakOnRealloc ; the caller still holds the old block
    items = reallocarray(items, larger, item_size);
    if (!items)
        return false;
    memcpy(items_address, &items, sizeof items);
    *room = larger;
    return true;
}
