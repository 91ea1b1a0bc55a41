#include "lib/graph/regions.h"

#include "codelets/base/step.h"

#include <search.h>
#include <stdlib.h>

/* Regions that overlap are equal. */
static int compare(const void *one, const void *other)
{
    const sw_region *a = one;
    const sw_region *b = other;
    return (a->begin >= b->end) - (a->end <= b->begin);
}

static sw_region *find_any(const sw_regions *set, uintptr_t begin, uintptr_t end)
{
    sw_region *const *found = begin < end ? tfind(&(sw_region){begin, end}, &set->tree, compare) : NULL;
    return found ? *found : NULL;
}

static bool insert(sw_regions *set, sw_region region)
{
    sw_region *copy = malloc(sizeof *copy);
    if (!copy)
        return false;
    *copy = region;
    if (tsearch(copy, &set->tree, compare))
        return true;
    free(copy);
    return false;
}

bool sw_regions_add(sw_regions *set, sw_region added)
{
    sw_region *kept = find_any(set, added.begin, added.end);
    if (!kept)
        return added.begin == added.end || insert(set, added);
    for (sw_region *other; (other = find_any(set, added.begin, kept->begin)) ||
                           (other = find_any(set, kept->end, added.end));) {
        added = (sw_region){sw_min(added.begin, other->begin), sw_max(added.end, other->end)};
        tdelete(other, &set->tree, compare);
        free(other);
    }
    *kept = (sw_region){sw_min(added.begin, kept->begin), sw_max(added.end, kept->end)};
    return true;
}

sw_region sw_regions_first(const sw_regions *set, sw_region within)
{
    sw_region first = {within.end, within.end};
    for (const sw_region *lower; (lower = find_any(set, within.begin, first.begin));)
        first = (sw_region){sw_max(lower->begin, within.begin), sw_min(lower->end, within.end)};
    return first;
}

void sw_regions_clear(sw_regions *set)
{
    tdestroy(set->tree, free);
    set->tree = NULL;
}
