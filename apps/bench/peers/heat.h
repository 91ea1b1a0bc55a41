/* `starweave heat` written by hand, with the same subdomains, lists of cells and ghosts. It takes the short
 * cuts that hand-written code would: lists in no particular order, one loop to remove cells and one to add
 * them, and ghosts copied directly. */
#ifndef SW_BENCH_PEERS_HEAT_H
#define SW_BENCH_PEERS_HEAT_H

#include "apps/bench/peers/launches.h"
#include "apps/heat/model.h"

SW_BEGIN_DECLS

enum {
    PLAIN_SUBDOMAINS = 4,
    PLAIN_GRAPH_STEPS = 8
};

/* Its pointers lead into one side's memory. Step s reads the arrays numbered s % 2, and writes the others. */
typedef struct plain_subdomain {
    heat_box box;
    int32_t most_covered;
    uint8_t *material;
    double *temperature[2];
    int32_t *cells[2];
    int32_t *counts; /* of both lists */
} plain_subdomain;

typedef struct plain_heat {
    plain_subdomain subdomains[PLAIN_SUBDOMAINS];
    heat_material *materials;
    heat_ghost *ghosts;
    int32_t ghost_count;
} plain_heat;

void plain_heat_step_cpu(const plain_heat *heat, int now, heat_discs discs, int threads);

/* Launches the step on the GPU side's stream. */
void plain_heat_step_gpu(const plain_heat *heat, int now, heat_discs discs);

typedef struct plain_graph_discs {
    heat_discs at[PLAIN_GRAPH_STEPS];
} plain_graph_discs;

/* Launches PLAIN_GRAPH_STEPS steps, from an even one on, as a CUDA graph with a branch for each subdomain.
 * The first call makes `*graph`. */
void plain_heat_launch_graph(const plain_heat *heat, const plain_graph_discs *discs, peer_graph **graph);

SW_END_DECLS
#endif
