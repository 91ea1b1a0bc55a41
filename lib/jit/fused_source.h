/* Writing the source of a fused kernel, out of codelets/fusion/frame.cuh and the members' bodies. */
#ifndef SW_JIT_FUSED_SOURCE_H
#define SW_JIT_FUSED_SOURCE_H

#include "codelets/fusion/recipe.h"
#include "lib/jit/device_source.h"

/* Returns false without memory. Free the unit either way. */
bool sw_fused_unit_write(sw_device_unit *unit, const sw_recipe *recipe);

#endif
