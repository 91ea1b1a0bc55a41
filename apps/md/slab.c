#include "apps/md/slab.h"

// clang-format off
SW_KERNEL(find_owners,
          (SW_OUT(int32_t, owners), SW_INOUT(int64_t, keys), SW_IN(int32_t, bins), SW_VALUE(int32_t, layers),
           SW_VALUE(int, ranks)),
{
    keys[i] = (int64_t)bins[i] << 32 | (keys[i] & 0xffffffff);
    owners[i] = bins[i] / (layers * layers) * ranks / layers;
});

SW_KERNEL(take_half, (SW_OUT(int32_t, halves), SW_IN(int64_t, keys), SW_VALUE(int, shift)),
          { halves[i] = (int32_t)(keys[i] >> shift); });
// clang-format on

sw_status md_slab_create(md_slab *slab, sw_runner *runner, md_box box)
{
    const size_t atoms = (size_t)box.atoms;
    const size_t layers = (size_t)box.bins;
    *slab = (md_slab){.box = box, .layers = ranks_own_share(layers)};
    slab->faces[0].rank = ranks_owner((slab->layers.first + layers - 1) % layers, layers);
    slab->faces[1].rank = ranks_owner((slab->layers.first + slab->layers.count) % layers, layers);
    for (md_face *face = slab->faces; face < slab->faces + 2; face++) {
        SW_TRY(sw_array_create(runner, SW_I32, 1, atoms, &face->atoms));
        for (int way = 0; way < 2; way++) {
            SW_TRY(sw_array_create(runner, SW_F64, 4, atoms, &face->positions[way]));
            SW_TRY(sw_array_create(runner, SW_I64, 1, atoms, &face->keys[way]));
        }
    }
    SW_TRY(sw_array_create(runner, SW_I64, 1, atoms, &slab->keys));
    SW_TRY(sw_array_create(runner, SW_I32, 1, atoms, &slab->owners));
    SW_TRY(sw_array_create(runner, SW_F64, 4, atoms, &slab->seen));
    return sw_array_create(runner, SW_I64, 1, atoms, &slab->seen_keys);
}

sw_status md_slab_start(const md_slab *slab, sw_queue *queue, sw_array *positions, sw_array *velocities)
{
    const size_t length = ranks_self() == 0 ? (size_t)slab->box.atoms : 0;
    SW_TRY(sw_set_length(queue, positions, length));
    SW_TRY(sw_set_length(queue, velocities, length));
    SW_TRY(sw_set_length(queue, slab->keys, length));
    return sw_iota(queue, slab->keys, NULL, NULL);
}

/* `seen` gets the items of `own`, and then those of the ghosts. */
static sw_status add_ghosts(const md_slab *slab, sw_queue *queue, sw_array *seen, sw_array *own)
{
    SW_TRY(sw_copy(queue, seen, own));
    for (const md_face *face = slab->faces; face < slab->faces + 2 && slab->layers.count > 0; face++) {
        sw_array *const *buffers = own == slab->keys ? face->keys : face->positions;
        SW_TRY(sw_gather(queue, buffers[0], own, face->atoms));
        SW_TRY(ranks_swap(queue, buffers[1], buffers[0], face->rank));
        SW_TRY(sw_append(queue, seen, buffers[1]));
    }
    return SW_OK;
}

static int64_t first_key(const md_slab *slab, size_t layer)
{
    return (int64_t)layer * slab->box.bins * slab->box.bins << 32;
}

sw_status md_slab_migrate(const md_slab *slab, sw_queue *queue, sw_array *positions, sw_array *velocities,
                          sw_array *bins)
{
    static const int bin_shift = 32;
    const int ranks = ranks_count();
    SW_TRY(sw_for_each(queue, &find_owners, bins,
                       SW_ARGS(slab->owners, slab->keys, bins, &slab->box.bins, &ranks)));
    SW_TRY(ranks_migrate(queue, (sw_array *[]){positions, velocities, slab->keys}, 3, slab->owners));

    // One rank may lie beyond both faces of a single layer, and must see it only once.
    const size_t last = slab->layers.first + slab->layers.count - 1;
    const bool is_seen_twice = slab->layers.count == 1 && slab->faces[0].rank == slab->faces[1].rank;
    const int64_t after_first = first_key(slab, slab->layers.first + 1);
    const int64_t start_of_last = first_key(slab, last + is_seen_twice);
    SW_TRY(sw_filter_indexes(queue, slab->faces[0].atoms, sw_where(slab->keys, SW_LT, &after_first)));
    SW_TRY(sw_filter_indexes(queue, slab->faces[1].atoms, sw_where(slab->keys, SW_GE, &start_of_last)));
    SW_TRY(add_ghosts(slab, queue, slab->seen_keys, slab->keys));
    return sw_for_each(queue, &take_half, slab->seen_keys, SW_ARGS(bins, slab->seen_keys, &bin_shift));
}

sw_status md_slab_update_seen(const md_slab *slab, sw_queue *queue, sw_array *positions)
{
    return add_ghosts(slab, queue, slab->seen, positions);
}

sw_status md_slab_collect(const md_slab *slab, sw_queue *queue, sw_array *velocities)
{
    static const int number_shift = 0;
    size_t length = 0;
    SW_TRY(sw_array_length(velocities, &length));
    SW_TRY(sw_set_length(queue, slab->owners, length));
    SW_TRY(sw_fill(queue, slab->owners, &(int32_t){0}));
    SW_TRY(ranks_migrate(queue, (sw_array *[]){velocities, slab->keys}, 2, slab->owners));
    SW_TRY(sw_for_each(queue, &take_half, slab->keys, SW_ARGS(slab->owners, slab->keys, &number_shift)));
    return sw_scatter(queue, velocities, velocities, slab->owners);
}
