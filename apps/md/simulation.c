#include "apps/md/simulation.h"

#include "apps/md/kernels.h"

static size_t bin_count(md_box box)
{
    return (size_t)box.bins * (size_t)box.bins * (size_t)box.bins;
}

/* The sort is stable, so each list has the same order on every device, and each force the same bits. */
static sw_status build_lists(sw_queue *queue, const md_state *m)
{
    SW_TRY(sw_for_each(queue, &find_bins, m->positions, SW_ARGS(m->bins, m->positions, &m->box)));
    SW_TRY(sw_sort_indexes(queue, m->order, m->bins, SW_ASCENDING));
    SW_TRY(sw_gather(queue, m->sorted, m->positions, m->order));
    SW_TRY(sw_for(queue, &find_bin_starts, bin_count(m->box) + 1, SW_ARGS(m->bin_starts, m->bins, m->order)));
    return sw_for_each(queue, &list_neighbours, m->positions,
                       SW_ARGS(m->counts, m->neighbours, m->sorted, m->order, m->bin_starts, &m->box));
}

static sw_status update_forces(sw_queue *queue, const md_state *m)
{
    return sw_for_each(queue, &find_forces, m->positions,
                       SW_ARGS(m->forces, m->positions, m->counts, m->neighbours, &m->box));
}

static sw_status submit_step(solver *s, size_t step)
{
    md_state *m = s->state;
    SW_TRY(sw_for_each(s->queue, &drift, m->positions, SW_ARGS(m->positions, m->velocities, m->forces)));
    if ((step + 1) % MD_LIST_STEPS == 0)
        SW_TRY(build_lists(s->queue, m));
    SW_TRY(update_forces(s->queue, m));
    SW_TRY(sw_for_each(s->queue, &kick, m->velocities, SW_ARGS(m->kinetic, m->velocities, m->forces)));
    return s->recorded ? SW_OK : sw_array_read(m->kinetic, 0, 1, &m->kinetic_on_host);
}

static sw_status read_monitor(solver *s, double *kinetic)
{
    const md_state *m = s->state;
    *kinetic = m->kinetic_on_host;
    return s->recorded ? sw_array_read(m->kinetic, 0, 1, kinetic) : SW_OK;
}

sw_status md_read_potential(solver *s, double *energy)
{
    const md_state *m = s->state;
    SW_TRY(sw_for_each(s->queue, &sum_potential, m->positions,
                       SW_ARGS(m->potential, m->positions, m->counts, m->neighbours, &m->box)));
    return sw_array_read(m->potential, 0, 1, energy);
}

static sw_status start(solver *s)
{
    const md_state *m = s->state;
    void *positions = NULL;
    void *velocities = NULL;
    SW_TRY(sw_array_acquire(m->positions, SW_WRITE, &positions, NULL));
    const sw_status status = sw_array_acquire(m->velocities, SW_WRITE, &velocities, NULL);
    if (status == SW_OK)
        md_first_state(s->size, positions, velocities);
    SW_TRY(sw_array_release(m->positions));
    SW_TRY(status);
    SW_TRY(sw_array_release(m->velocities));
    SW_TRY(build_lists(s->queue, m));
    return update_forces(s->queue, m);
}

static sw_status create(solver *s)
{
    md_state *m = s->state;
    m->box = md_box_of(s->size);
    const size_t atoms = (size_t)m->box.atoms;
    SW_TRY(sw_array_create(s->runner, SW_F64, 4, atoms, &m->positions));
    SW_TRY(sw_array_create(s->runner, SW_F64, 4, atoms, &m->sorted));
    SW_TRY(sw_array_create(s->runner, SW_F64, 3, atoms, &m->velocities));
    SW_TRY(sw_array_create(s->runner, SW_F64, 3, atoms, &m->forces));
    SW_TRY(sw_array_create(s->runner, SW_I32, 1, atoms, &m->bins));
    SW_TRY(sw_array_create(s->runner, SW_I32, 1, atoms, &m->order));
    SW_TRY(sw_array_create(s->runner, SW_I32, 1, bin_count(m->box) + 1, &m->bin_starts));
    SW_TRY(sw_array_create(s->runner, SW_I32, 1, atoms, &m->counts));
    SW_TRY(sw_array_create(s->runner, SW_I32, 1, atoms * MD_MOST_NEIGHBOURS, &m->neighbours));
    SW_TRY(sw_array_create(s->runner, SW_F64, 1, 1, &m->kinetic));
    s->result = m->velocities;
    return sw_array_create(s->runner, SW_F64, 1, 1, &m->potential);
}

const solver_method md_method = {sizeof(md_state), MD_LIST_STEPS, create, start, submit_step, read_monitor};
