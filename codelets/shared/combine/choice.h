/* From the public scalars and reductions to what kernels are told of them. */
#ifndef SW_COMBINE_CHOICE_H
#define SW_COMBINE_CHOICE_H

#include "codelets/shared/combine/combiner.h"

#include <starweave/reduce_types.h>

/* These read the view's `scalar` and `scalar_size` only. */
sw_ranking sw_ranking_of(const sw_view *view, bool descending);
sw_combiner sw_combiner_of(const sw_view *view, sw_reduction reduction);

#endif
