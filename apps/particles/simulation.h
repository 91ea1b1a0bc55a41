/* The particle problem as Starweave's arrays and operations. */
#ifndef SW_APPS_PARTICLES_SIMULATION_H
#define SW_APPS_PARTICLES_SIMULATION_H

#include "apps/command/time_loop.h"
#include "apps/particles/model.h"

typedef struct particles_simulation {
    time_loop loop;
    particles_size size;
    /* This rank's batches: `count` of them, from number `first` on. */
    size_t first, count;
    struct batch *batches;
    sw_array *migrants, *owners, *arrivals; /* between ranks */
} particles_simulation;

/* The first particles, which `simulation->loop` advances. It must not be moved, and ends with the context's
 * runner. */
sw_status particles_simulation_create(particles_simulation *simulation, app_context *context,
                                      const particles_size *size, bool replay);

/* Every rank calls this. It gives rank 0 the result, and the others one with no grid. */
sw_status particles_simulation_collect(const particles_simulation *simulation, app_context *context,
                                       particles_result *result);

#endif
