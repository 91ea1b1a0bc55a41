/* The particle problem.
 *
 * Particles fly about a square box, and bounce off its walls. The box is a grid of cells, filled with a gas
 * that is densest in the middle. In one step a particle leaves some energy in its cell, and moves on by less
 * than a cell. One that has no energy left is absorbed.
 *
 * Energies are whole numbers, so their sums are exact and do not depend on how the particles are batched.
 */
#ifndef SW_APPS_PARTICLES_MODEL_H
#define SW_APPS_PARTICLES_MODEL_H

#include <starweave.h>

// clang-format off
SW_PREAMBLE(particle_physics,
    /* In cells, and cells per step. */
    typedef struct particle {
        float x, y, vx, vy, energy;
    } particle;

    enum {
        PARTICLE_X = 0,
        PARTICLE_ENERGY = 4,
        PARTICLE_WIDTH = 5
    };

    /* A particle that would pass a wall turns round instead. */
    static inline void particle_fly(float *position, float *velocity, float side)
    {
        const float next = *position + *velocity;
        if (next >= 0 && next < side)
            *position = next;
        else
            *velocity = -*velocity;
    }

    /* Advances a particle in a box of `side` x `side` cells, and returns the energy that it left behind. */
    static inline float particle_advance(particle *p, float side)
    {
        const float dx = p->x - side / 2;
        const float dy = p->y - side / 2;
        const float stopping = dx * dx + dy * dy < side * side / 16 ? 12 : 1;
        const float loss = stopping < p->energy ? stopping : p->energy;
        p->energy -= loss;
        particle_fly(&p->x, &p->vx, side);
        particle_fly(&p->y, &p->vy, side);
        return loss;
    }
);
// clang-format on

typedef struct particles_size {
    size_t count;   /* at the start */
    size_t side;    /* of the grid, in cells */
    size_t batches; /* each has the particles in a slab of the grid's columns */
} particles_size;

#define PARTICLES_DEFAULT_SIZE                                                                               \
    {                                                                                                        \
        .count = 200000, .side = 128, .batches = 4                                                           \
    }

/* What a run leaves, in a form that does not depend on the particles' order. */
typedef struct particles_result {
    uint64_t *grid; /* the energy left in each cell, column by column */
    size_t survivors;
    uint64_t fingerprint; /* of the survivors */
} particles_result;

/* Particle number `number` at the start. */
particle particle_born(const particles_size *size, size_t number);
float particle_first_x(const particles_size *size, size_t number);

void particles_add_survivors(particles_result *result, const particle *survivors, size_t count);

uint64_t particles_checksum(const particles_size *size, const particles_result *result);

#endif
