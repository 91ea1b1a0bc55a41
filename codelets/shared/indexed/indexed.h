/* What gather, scatter and indexed fill share: moving items between consecutive positions and listed ones.
 * View 0 is the index list, or the list of pairs. The arrays that it points into are the last views. */
#ifndef SW_CODELETS_INDEXED_H
#define SW_CODELETS_INDEXED_H

#include "codelets/base/launch.h"
#include "codelets/base/team.h"

typedef enum sw_direction {
    SW_GATHERING,
    SW_SCATTERING,
    SW_FILLING
} sw_direction;

typedef struct sw_index_list {
    const void *entries;
    uint32_t base;
    bool wide;
    bool paired;
} sw_index_list;

SW_INLINE sw_index_list sw_index_list_of(const sw_step *step)
{
    const sw_view *view = sw_views(step);
    const sw_index_list list = {view->data, sw_index_base(view), view->scalar_size == 8,
                                view->item_size != view->scalar_size};
    return list;
}

/* The view of array 0. */
SW_INLINE uint32_t sw_first_target(sw_direction direction)
{
    return direction == SW_FILLING ? 1 : 2;
}

/* The size of the items moved. With pairs there may be no array at all, and then nothing moves. */
SW_INLINE uint32_t sw_moved_item_size(const sw_step *step)
{
    return step->view_count > 1 ? sw_views(step)[1].item_size : 1;
}

/* Where a position points. */
typedef struct sw_target {
    uint64_t array;
    uint64_t index;
} sw_target;

SW_INLINE sw_target sw_target_at(const sw_index_list *list, uint64_t position)
{
    sw_target target = {0, 0};
    if (list->paired)
        target.array = sw_index_load(list->entries, list->wide, list->base, 2 * position);
    target.index =
        sw_index_load(list->entries, list->wide, list->base, list->paired ? 2 * position + 1 : position);
    return target;
}

SW_INLINE bool sw_target_exists(const sw_step *step, uint32_t first, sw_target target)
{
    const sw_view *views = sw_views(step);
    return target.array < step->view_count - first &&
           target.index < sw_index_limit(views, views[first + target.array].length);
}

#ifndef SW_DEVICE_COMPILER

/* The least and greatest of some loaded indexes, and whether they strictly ascend. */
typedef struct sw_index_span {
    uint64_t least;
    uint64_t greatest;
    bool ascends;
} sw_index_span;

/* Of positions [begin, end), which must not be empty, in a list that is not of pairs. */
sw_index_span sw_index_span_of(const sw_index_list *list, size_t begin, size_t end);

typedef struct sw_mover {
    const sw_step *step;
    sw_direction direction;
    sw_index_list list;
    uint64_t limit; /* that valid indexes are below; for pairs, whatever their array */
    char *dense;    /* the consecutive items, or the one item of a fill */
    size_t item_size;
    bool streams;
} sw_mover;

sw_mover sw_mover_of(const sw_step *step, const sw_team *team, sw_direction direction);

/* Moves positions [begin, end) in order, and reports those that point nowhere. */
void sw_mover_chunk(void *context, size_t begin, size_t end);

/* The same for those among them whose index is in [low, high). All must be valid, and none a pair. */
void sw_mover_owned(const sw_mover *mover, size_t begin, size_t end, uint64_t low, uint64_t high);

/* Moves every position, on the whole team and so in no order. */
void sw_mover_run(sw_mover *mover, sw_team *team);

/* The `work` of all three: the items, their indexes, and an allowance for scattered access. */
double sw_indexed_work(const sw_step *step, sw_side side);
double sw_indexed_work_for(const sw_step *step, sw_side side, size_t item_size);

#endif
#endif
