/* A set of addresses, kept as a search tree of regions that do not overlap. */
#ifndef SW_GRAPH_REGIONS_H
#define SW_GRAPH_REGIONS_H

#include <stdbool.h>
#include <stdint.h>

typedef struct sw_region {
    uintptr_t begin;
    uintptr_t end;
} sw_region;

/* Zeros are the empty set. */
typedef struct sw_regions {
    void *tree;
} sw_regions;

/* False without memory, and then the set is as it was. */
bool sw_regions_add(sw_regions *set, sw_region added);

/* The lowest part of `within` that is in the set. If none is, the empty region at its end. */
sw_region sw_regions_first(const sw_regions *set, sw_region within);

void sw_regions_clear(sw_regions *set);

#endif
