/* The problem of `starweave md`: a face-centred cubic crystal of Lennard-Jones atoms melts in a periodic box.
 * All quantities are in reduced units. */
#ifndef SW_APPS_MD_MODEL_H
#define SW_APPS_MD_MODEL_H

#include <starweave.h>

SW_BEGIN_DECLS

#define MD_LATTICE 1.6795961913825073 /* a unit cell's side, for a density of 0.8442 */
#define MD_TEMPERATURE 1.44
#define MD_TIME_STEP 0.005
#define MD_CUTOFF 2.5
#define MD_REACH 2.8 /* of a neighbour list: the cutoff and a skin */
/* Adding this and taking it off again rounds to a whole number, with no branch and on any vector unit. */
#define MD_ROUNDER 0x1.8p52

// clang-format off
SW_PREAMBLE(md_types,
    enum {
        MD_LIST_STEPS = 20, /* for which a list is kept */
        MD_MOST_NEIGHBOURS = 112,
        MD_LIST_IS_FULL = 1 /* the code with which a kernel fails */
    };

    typedef struct md_vector {
        double x, y, z;
    } md_vector;

    /* Padded and aligned, so that a GPU gathers one with two loads from one sector. */
    typedef struct __attribute__((aligned(16))) md_point {
        double x, y, z, padding;
    } md_point;

    typedef struct md_box {
        double side, inverse_side;
        int32_t atoms;
        int32_t bins; /* along a side; each is at least MD_REACH wide */
    } md_box;
);
// clang-format on

/* The box of `cells` unit cells along each side, of four atoms each. */
md_box md_box_of(size_t cells);

/* The crystal, and random velocities with no momentum at MD_TEMPERATURE. */
void md_first_state(size_t cells, md_point *positions, md_vector *velocities);

SW_END_DECLS
#endif
