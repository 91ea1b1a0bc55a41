#include "apps/md/simulation.h"

#include "apps/md/kernels.h"

static size_t bin_count(md_box box)
{
    return (size_t)box.bins * (size_t)box.bins * (size_t)box.bins;
}

static bool is_spread(const md_state *m)
{
    return m->seen != m->positions;
}

static sw_status update_seen(sw_queue *queue, const md_state *m)
{
    return is_spread(m) ? md_slab_update_seen(&m->slab, queue, m->positions) : SW_OK;
}

/* A bin's atoms are in the order of their numbers. So each list has the same order on every device and on any
 * number of ranks, and each force the same bits. */
static sw_status build_lists(sw_queue *queue, const md_state *m)
{
    SW_TRY(sw_for_each(queue, &find_bins, m->positions, SW_ARGS(m->bins, m->positions, &m->box)));
    if (is_spread(m))
        SW_TRY(md_slab_migrate(&m->slab, queue, m->positions, m->velocities, m->bins));
    SW_TRY(update_seen(queue, m));
    SW_TRY(sw_sort_indexes(queue, m->order, is_spread(m) ? m->slab.seen_keys : m->bins, SW_ASCENDING));
    SW_TRY(sw_gather(queue, m->sorted, m->seen, m->order));
    SW_TRY(sw_for(queue, &find_bin_starts, bin_count(m->box) + 1, SW_ARGS(m->bin_starts, m->bins, m->order)));
    return sw_for_each(
        queue, &list_neighbours, m->sorted,
        SW_ARGS(m->counts, m->neighbours, m->sorted, m->order, m->bin_starts, m->velocities, &m->box));
}

static sw_status update_forces(sw_queue *queue, const md_state *m)
{
    return sw_for_each(queue, &find_forces, m->positions,
                       SW_ARGS(m->forces, m->seen, m->counts, m->neighbours, &m->box));
}

static sw_status submit_step(solver *s, size_t step)
{
    md_state *m = s->state;
    SW_TRY(sw_for_each(s->queue, &drift, m->positions, SW_ARGS(m->positions, m->velocities, m->forces)));
    SW_TRY((step + 1) % MD_LIST_STEPS == 0 ? build_lists(s->queue, m) : update_seen(s->queue, m));
    SW_TRY(update_forces(s->queue, m));
    SW_TRY(sw_for_each(s->queue, &kick, m->velocities, SW_ARGS(m->kinetic, m->velocities, m->forces)));
    SW_TRY(ranks_all_reduce(s->queue, m->kinetic, SW_SUM));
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
                       SW_ARGS(m->potential, m->seen, m->counts, m->neighbours, &m->box)));
    SW_TRY(ranks_all_reduce(s->queue, m->potential, SW_SUM));
    return sw_array_read(m->potential, 0, 1, energy);
}

sw_status md_collect(solver *s)
{
    const md_state *m = s->state;
    return is_spread(m) ? md_slab_collect(&m->slab, s->queue, m->velocities) : SW_OK;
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
    SW_TRY(sw_array_release_length(m->positions, (size_t)m->box.atoms));
    SW_TRY(status);
    SW_TRY(sw_array_release_length(m->velocities, (size_t)m->box.atoms));
    if (is_spread(m))
        SW_TRY(md_slab_start(&m->slab, s->queue, m->positions, m->velocities));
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
    if (ranks_count() > 1)
        SW_TRY(md_slab_create(&m->slab, s->runner, m->box));
    m->seen = ranks_count() > 1 ? m->slab.seen : m->positions;
    s->result = m->velocities;
    return sw_array_create(s->runner, SW_F64, 1, 1, &m->potential);
}

const solver_method md_method = {sizeof(md_state), MD_LIST_STEPS, create, start, submit_step, read_monitor};
