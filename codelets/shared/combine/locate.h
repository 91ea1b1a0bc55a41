/* Finding a minimum or maximum and its lowest position, on a CPU. */
#ifndef SW_COMBINE_LOCATE_H
#define SW_COMBINE_LOCATE_H

#include "codelets/shared/combine/combiner.h"

/* Looks at one column of `count` items of this width, from item `first` on. There is at least one. */
sw_place sw_locate(const sw_combiner *combiner, const void *items, size_t width, size_t column, size_t first,
                   size_t count);

#endif
