/* md among several ranks. Each has the atoms in some layers of bins, and sees those in the layers beside
 * them. */
#ifndef SW_APPS_MD_SLAB_H
#define SW_APPS_MD_SLAB_H

#include "apps/command/ranks.h"
#include "apps/md/model.h"

/* The layer at one end of a slab. */
typedef struct md_face {
    int rank; /* that has the layer beyond */
    sw_array *atoms;
    sw_array *positions[2], *keys[2]; /* that go out, and that come in */
} md_face;

typedef struct md_slab {
    md_box box;
    ranks_share layers;
    sw_array *keys; /* of the rank's own atoms: the bin, above the atom's number in the whole box */
    sw_array *owners;
    md_face faces[2];
    sw_array *seen, *seen_keys; /* its own atoms, and then its ghosts */
} md_slab;

sw_status md_slab_create(md_slab *slab, sw_runner *runner, md_box box);

/* Numbers the first atoms, and leaves them all to rank 0. */
sw_status md_slab_start(const md_slab *slab, sw_queue *queue, sw_array *positions, sw_array *velocities);

/* Sends each atom to the rank that has its bin, and chooses the ghosts. `bins` becomes those of the seen
 * atoms.
 */
sw_status md_slab_migrate(const md_slab *slab, sw_queue *queue, sw_array *positions, sw_array *velocities,
                          sw_array *bins);

sw_status md_slab_update_seen(const md_slab *slab, sw_queue *queue, sw_array *positions);

/* Gives rank 0 all velocities, in their first order. */
sw_status md_slab_collect(const md_slab *slab, sw_queue *queue, sw_array *velocities);

#endif
