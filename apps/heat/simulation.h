/* The heat problem as Starweave's arrays and operations. */
#ifndef SW_APPS_HEAT_SIMULATION_H
#define SW_APPS_HEAT_SIMULATION_H

#include "apps/command/time_loop.h"
#include "apps/heat/exchange.h"

typedef struct heat_simulation {
    time_loop loop;
    heat_size size;
    sw_array *materials;
    heat_exchange exchange;

    /* This rank's subdomains: `count` of them, from number `first` on. */
    size_t first, count;
    struct heat_subdomain *subdomains;
    sw_array **temperatures[2]; /* step s reads list s % 2, and writes the other */
} heat_simulation;

/* A plate of air at the ambient temperature, which `simulation->loop` advances. It must not be moved, and
 * ends with the context's runner. */
sw_status heat_simulation_create(heat_simulation *simulation, app_context *context, const heat_size *size,
                                 bool replay);

/* Every rank calls this. It gives rank 0 the whole plate's temperatures, row by row, and the others NULL. */
sw_status heat_simulation_collect(const heat_simulation *simulation, app_context *context,
                                  const double **plate);

#endif
