/* Conjugate gradients on a cube whose side is the solver's size. The monitor is the residual's square. */
#ifndef SW_APPS_CG_SIMULATION_H
#define SW_APPS_CG_SIMULATION_H

#include "apps/command/solver.h"

enum {
    CG_LONGEST_SIDE = 430 // keeps the entries under 2^31
};

extern const solver_method cg_method;

#endif
