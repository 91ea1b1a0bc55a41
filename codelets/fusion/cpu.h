/* A CPU runs the members' own compiled loops in turn on one tile after another, which stays in its cache. */
#ifndef SW_FUSION_CPU_H
#define SW_FUSION_CPU_H

#include "codelets/fusion/analysis.h"

typedef struct sw_tiling sw_tiling;

/* NULL without memory. The layout must outlive it. */
sw_tiling *sw_tiling_create(const sw_fusion_layout *layout, const sw_fusion_candidate *candidates);
void sw_tiling_destroy(sw_tiling *tiling);

/* Each step's outcome must start as zeros. */
void sw_tiling_run(sw_tiling *tiling, const sw_step *const *steps, sw_team *team);

#endif
