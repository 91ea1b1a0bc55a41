#include "lib/operations/view.h"

#include "codelets/copy/copy.h"
#include "lib/base/closed.h"
#include "lib/runtime/array.h"
#include "lib/runtime/pending.h"
#include "lib/runtime/submit.h"

#include <starweave/shape.h>

static bool is_view(const sw_array *array)
{
    return array->kin.whole != array;
}

static bool is_changed(const sw_array *view)
{
    return !sw_list_is_empty(&view->kin.changed);
}

/* A mark that another view has left on the whole must not cost this one its items. */
static void describe_copy(sw_op *op, sw_array *view, bool to_whole)
{
    const sw_kin *kin = &view->kin;
    if (to_whole) {
        sw_op_flag(op,
                   sw_op_array(op, "the whole array", kin->whole, SW_READ_WRITE, SW_RULE_RANGE, kin->first),
                   SW_VIEW_KEEPS_MARK);
        sw_op_array(op, "the view", view, SW_READ, SW_RULE_COUNT, 0);
    } else {
        sw_op_array(op, "the view", view, SW_WRITE, SW_RULE_COUNT, 0);
        sw_op_array(op, "the whole array", kin->whole, SW_READ, SW_RULE_RANGE, kin->first);
    }
}

/* The whole may be too large for a GPU that has room for its views. */
static sw_status copy(sw_queue *queue, sw_array *view, bool to_whole)
{
    sw_op parent = {.queue = queue, .label = {.function = "sw_array_view"}};
    sw_name_copy(parent.label.name, to_whole ? "view to whole" : "whole to view");
    sw_op op;
    sw_op_begin_helper(&op, &parent, &sw_copy_codelet);
    describe_copy(&op, view, to_whole);
    SW_TRY(op.status);
    const sw_status status = sw_submit_between_kin(&op);
    op.on_host = true;
    return status == SW_ERROR_MEMORY ? sw_submit_between_kin(&op) : status;
}

static sw_status write_back(sw_queue *queue, sw_array *view)
{
    SW_TRY(copy(queue, view, true));
    sw_list_remove(&view->kin.changed);
    return SW_OK;
}

/* Those of the changed views that overlap the array, which never overlap each other. */
static sw_status write_back_around(sw_queue *queue, sw_array *array)
{
    sw_link *changed = &array->kin.whole->kin.changed;
    for (sw_link *link = changed->next, *next = link->next; link != changed; link = next, next = link->next) {
        sw_array *view = SW_CONTAINER(link, sw_array, kin.changed);
        if (sw_kin_overlap(&view->kin, &array->kin))
            SW_TRY(write_back(queue, view));
    }
    return SW_OK;
}

static sw_status prepare(sw_queue *queue, sw_array *array, uint8_t access)
{
    sw_kin *kin = &array->kin;
    const bool reads = access & SW_VIEW_READ;
    if (kin->overlaps && (reads || is_view(array)))
        SW_TRY(write_back_around(queue, array));
    if (!reads || kin->version == kin->whole->kin.version || !kin->whole->written)
        return SW_OK;
    SW_TRY(copy(queue, array, false));
    kin->version = kin->whole->kin.version;
    return SW_OK;
}

static void note_write(sw_array *array)
{
    sw_kin *kin = &array->kin;
    sw_kin *whole = &kin->whole->kin;
    if (!is_view(array)) {
        // Any that are still changed have been overwritten.
        while (!sw_list_is_empty(&kin->changed))
            sw_list_remove(kin->changed.next);
        kin->version++;
        return;
    }
    kin->version = whole->version;
    if (!is_changed(array) && kin->count > 0)
        sw_list_append(&whole->changed, &kin->changed);
    if (!kin->overlaps)
        return;
    SW_FOR_EACH (sw_kin, other, &whole->views, views)
        if (sw_kin_overlap(kin, other))
            other->version = 0;
}

static sw_status leave(const char *function, sw_array *array)
{
    sw_kin *whole = &array->kin.whole->kin;
    if (!is_view(array))
        return SW_FAIL(SW_ERROR_STATE, "%s: the array has views; destroy them first", function);
    if (is_changed(array))
        SW_TRY(write_back(array->runner->housekeeping, array));
    sw_list_remove(&array->kin.views);
    array->kin.calls = NULL;
    if (sw_list_is_empty(&whole->views))
        whole->calls = NULL;
    return SW_OK;
}

static void start(sw_array *array, sw_array *whole, uint64_t first, uint64_t count)
{
    static const sw_kin_calls calls = {prepare, note_write, leave};
    sw_kin *kin = &array->kin;
    kin->whole = whole;
    kin->first = first;
    kin->count = count;
    kin->version = kin->overlaps = array == whole;
    sw_list_init(&kin->views);
    sw_list_init(&kin->changed);
    kin->calls = &calls;
}

/* Order lock. */
static void join(sw_array *view, sw_array *array, uint64_t length, uint64_t first, uint64_t count)
{
    if (!array->kin.calls)
        start(array, array, 0, length);
    sw_array *whole = array->kin.whole;
    start(view, whole, array->kin.first + first, count);
    SW_FOR_EACH (sw_kin, other, &whole->kin.views, views)
        if (sw_kin_overlap(&view->kin, other))
            view->kin.overlaps = other->overlaps = true;
    sw_list_append(&whole->kin.views, &view->kin.views);
}

static sw_status check_whole(const char *function, const sw_array *array)
{
    sw_order_lock();
    const bool is_exposed = array->exposed;
    const bool returns = sw_array_returns_at_waits(array);
    sw_order_unlock();
    if (is_exposed)
        return SW_FAIL(SW_ERROR_STATE,
                       "%s: the array is shared with StarPU code, which would not see its views", function);
    if (returns)
        return SW_FAIL(
            SW_ERROR_STATE,
            "%s: a wait would not bring a view's items to wrapped memory; call sw_array_set_resident first",
            function);
    return SW_OK;
}

static sw_status find_length(sw_array *array, const sw_range *shape, size_t *length)
{
    *length = 1;
    for (int axis = 0; axis < shape->rank; axis++)
        *length *= (size_t)(shape->end[axis] - shape->begin[axis]);
    return shape->rank ? SW_OK : sw_array_length(array, length);
}

sw_status sw_array_view(sw_array *array, size_t first, size_t count, sw_array **view)
{
    SW_REQUIRE(view);
    *view = NULL;
    SW_REQUIRE(array);
    SW_REQUIRE_OPEN(SW_CALL_USES);
    SW_TRY(check_whole(__func__, array));
    sw_range shape;
    size_t length = 0;
    SW_TRY(sw_array_get_shape(array, &shape));
    SW_TRY(find_length(array, &shape, &length));
    if (count > length || first > length - count)
        return SW_FAIL(SW_ERROR_LENGTH,
                       "%s: the range has %zu items from item %zu on, but the array has length %zu", __func__,
                       count, first, length);

    sw_array *created = NULL;
    SW_TRY(sw_array_new(__func__, array->runner, &(sw_array_source){0}, array->scalar, array->width, count,
                        &created));
    created->index_base = array->index_base;
    sw_status status = sw_array_set_shape(created, sw_range_1d(0, (int64_t)count));
    if (status == SW_OK && shape.rank == 0)
        status = sw_array_set_shape(array, sw_range_1d(0, (int64_t)length));
    if (status != SW_OK) {
        sw_array_discard(created);
        return status;
    }
    sw_order_lock();
    join(created, array, length, first, count);
    sw_order_unlock();
    *view = created;
    return SW_OK;
}

sw_status sw_views_complete_wrapped(sw_runner *runner)
{
    sw_status status = SW_OK;
    sw_order_lock();
    SW_FOR_EACH (sw_array, array, &runner->arrays, in_runner)
        if (status == SW_OK && array->is_wrapped && array->kin.calls)
            status = write_back_around(runner->housekeeping, array);
    sw_order_unlock();
    return status;
}
