#include "lib/operations/view.h"

#include "codelets/copy/copy.h"
#include "lib/base/closed.h"
#include "lib/runtime/array.h"
#include "lib/runtime/memory_limits.h"
#include "lib/runtime/pending.h"
#include "lib/runtime/recall.h"
#include "lib/runtime/submit.h"

#include <starweave/shape.h>

static bool is_view(const sw_array *array)
{
    return array->kin.whole != array;
}

static const char *noun_of(const sw_array *array)
{
    return is_view(array) ? "the view" : "the whole array";
}

static bool is_changed(const sw_array *view)
{
    return !sw_list_is_empty(&view->kin.changed);
}

static bool is_stale(const sw_array *view)
{
    return view->kin.version != view->kin.whole->kin.version && view->kin.whole->written;
}

/* Whether that access would follow a message, an acquire or a user's function, which may wait for anything.
 */
static bool waits_outside(sw_array *array, uint8_t access)
{
    sw_pending_lock();
    const sw_external external = sw_pending_external(
        (sw_external){0}, &(sw_job_array){.contents = &array->contents, .access = access}, 1);
    sw_pending_unlock();
    return external.id != 0 || sw_recall_concerns_array(array);
}

/* ---- Copies ---- */

static void begin_copy(sw_op *op, sw_queue *queue, const char *name)
{
    sw_op parent = {.queue = queue, .label = {.function = "sw_array_view"}};
    sw_name_copy(parent.label.name, name);
    sw_op_begin_helper(op, &parent, &sw_copy_codelet);
}

/* The whole may be too large for a GPU that has room for its views. */
static sw_status submit_copy(sw_op *op)
{
    SW_TRY(op->status);
    const sw_status status = sw_submit_between_kin(op);
    op->on_host = true;
    return status == SW_ERROR_MEMORY ? sw_submit_between_kin(op) : status;
}

static void add_despite_mark(sw_op *op, sw_array *array, sw_access access, sw_rule rule, uint64_t first)
{
    sw_op_flag(op, sw_op_array(op, noun_of(array), array, access, rule, first), SW_VIEW_KEEPS_MARK);
}

/* The items move even if they are a failed result, since they outlast the clearing of the error. So the mark
 * follows by itself, through a copy of no items. */
static sw_status pass_mark(sw_queue *queue, sw_array *to, sw_array *from)
{
    sw_op op;
    begin_copy(&op, queue, NULL);
    add_despite_mark(&op, to, SW_READ_WRITE, SW_RULE_ANY, 0);
    sw_op_array(&op, noun_of(from), from, SW_READ, SW_RULE_ANY, 0);
    return submit_copy(&op);
}

static sw_status refresh(sw_queue *queue, sw_array *view)
{
    sw_kin *kin = &view->kin;
    sw_op op;
    begin_copy(&op, queue, "whole to view");
    sw_op_array(&op, noun_of(view), view, SW_WRITE, SW_RULE_COUNT, 0);
    add_despite_mark(&op, kin->whole, SW_READ, SW_RULE_RANGE, kin->first);
    SW_TRY(submit_copy(&op));
    SW_TRY(pass_mark(queue, view, kin->whole));
    kin->version = kin->whole->kin.version;
    return SW_OK;
}

static bool overlaps_a_change(const sw_kin *kin)
{
    SW_FOR_EACH (const sw_kin, other, &kin->whole->kin.changed, changed)
        if (kin->overlaps && sw_kin_overlap(kin, other))
            return true;
    return false;
}

/* Comes before the whole waits for one view, so that the others need not wait behind it. */
static sw_status refresh_others(sw_queue *queue, sw_array *whole)
{
    SW_FOR_EACH (sw_array, view, &whole->kin.views, kin.views)
        if (is_stale(view) && !overlaps_a_change(&view->kin) && !waits_outside(view, SW_VIEW_WRITE))
            SW_TRY(refresh(queue, view));
    return SW_OK;
}

static void unlink_view(sw_array *view)
{
    sw_kin *whole = &view->kin.whole->kin;
    sw_list_remove(&view->kin.views);
    view->kin.calls = NULL;
    if (sw_list_is_empty(&whole->views))
        whole->calls = NULL;
}

static void forget_change(sw_array *view)
{
    sw_list_remove(&view->kin.changed);
    if (!view->kin.lingers)
        return;
    unlink_view(view);
    sw_array_discard(view);
}

static sw_status write_back(sw_queue *queue, sw_array *view)
{
    const sw_kin *kin = &view->kin;
    if (waits_outside(view, SW_VIEW_READ))
        SW_TRY(refresh_others(queue, kin->whole));
    sw_op op;
    begin_copy(&op, queue, "view to whole");
    add_despite_mark(&op, kin->whole, SW_READ_WRITE, SW_RULE_RANGE, kin->first);
    add_despite_mark(&op, view, SW_READ, SW_RULE_COUNT, 0);
    SW_TRY(submit_copy(&op));
    kin->whole->wrapping.has_taken_views = true;
    SW_TRY(pass_mark(queue, kin->whole, view));
    forget_change(view);
    return SW_OK;
}

/* ---- Uses ---- */

static bool covers(const sw_kin *outer, const sw_kin *inner)
{
    return outer != inner && outer->first <= inner->first &&
           inner->first + inner->count <= outer->first + outer->count;
}

/* Those of the changed views that overlap the array, which never overlap each other. */
static sw_status write_back_around(sw_queue *queue, sw_array *array, bool is_overwritten)
{
    sw_link *changed = &array->kin.whole->kin.changed;
    for (sw_link *link = changed->next, *next = link->next; link != changed; link = next, next = link->next) {
        sw_array *view = SW_CONTAINER(link, sw_array, kin.changed);
        if (sw_kin_overlap(&view->kin, &array->kin) && !(is_overwritten && covers(&array->kin, &view->kin)))
            SW_TRY(write_back(queue, view));
    }
    return SW_OK;
}

static sw_status prepare(sw_queue *queue, sw_array *array, uint8_t access)
{
    const bool reads = access & SW_VIEW_READ;
    if (array->kin.overlaps)
        SW_TRY(write_back_around(queue, array, !reads));
    return reads && is_stale(array) ? refresh(queue, array) : SW_OK;
}

static void forget_covered(const sw_kin *kin)
{
    sw_link *changed = &kin->whole->kin.changed;
    for (sw_link *link = changed->next, *next = link->next; link != changed; link = next, next = link->next)
        if (covers(kin, SW_CONTAINER(link, sw_kin, changed)))
            forget_change(SW_CONTAINER(link, sw_array, kin.changed));
}

static void note_write(sw_array *array)
{
    sw_kin *kin = &array->kin;
    sw_kin *whole = &kin->whole->kin;
    if (kin->overlaps)
        forget_covered(kin);
    if (!is_view(array)) {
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

/* ---- Lifetimes ---- */

/* A destroyed view's items are not written back at once if that would hold up the whole, or give memory to a
 * whole that may never be used. */
static bool should_linger(sw_array *view)
{
    const uint64_t most_parts = 1024;
    const sw_array *whole = view->kin.whole;
    return (!whole->written && view->kin.count * most_parts >= whole->kin.count) ||
           waits_outside(view, SW_VIEW_READ);
}

static bool has_live_views(const sw_array *whole)
{
    SW_FOR_EACH (const sw_kin, view, &whole->kin.views, views)
        if (!view->lingers)
            return true;
    return false;
}

static sw_status dissolve(sw_array *array)
{
    return is_view(array) || has_live_views(array)
               ? SW_OK
               : write_back_around(array->runner->housekeeping, array, false);
}

static sw_status write_back_lingering(sw_array *whole)
{
    sw_link *changed = &whole->kin.changed;
    for (sw_link *link = changed->next, *next = link->next; link != changed; link = next, next = link->next) {
        sw_array *view = SW_CONTAINER(link, sw_array, kin.changed);
        if (view->kin.lingers && !should_linger(view))
            SW_TRY(write_back(whole->runner->housekeeping, view));
    }
    return SW_OK;
}

static sw_status leave_as_whole(const char *function, sw_array *whole)
{
    if (has_live_views(whole))
        return SW_FAIL(SW_ERROR_STATE, "%s: the array has views; destroy them first", function);
    if (whole->is_wrapped)
        return dissolve(whole);
    note_write(whole);
    return SW_OK;
}

static sw_status leave(const char *function, sw_array *array, bool *lingers)
{
    if (!is_view(array))
        return leave_as_whole(function, array);
    SW_TRY(write_back_lingering(array->kin.whole));
    if (is_changed(array) && should_linger(array)) {
        *lingers = array->kin.lingers = true;
        sw_limits_recount(sw_array_charge(array, array->capacity), 0);
        return SW_OK;
    }
    if (is_changed(array))
        SW_TRY(write_back(array->runner->housekeeping, array));
    unlink_view(array);
    return SW_OK;
}

static void start(sw_array *array, sw_array *whole, uint64_t first, uint64_t count)
{
    static const sw_kin_calls calls = {prepare, note_write, leave, dissolve};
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
            status = write_back_around(runner->housekeeping, array, false);
    sw_order_unlock();
    return status;
}
