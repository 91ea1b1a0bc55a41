#include "apps/command/solver.h"

#include "apps/command/measure.h"
#include "apps/command/ranks.h"

#include <unistd.h>

enum {
    /* Progress needs a wait, which must cost nothing beside the steps before it. */
    STEPS_BETWEEN_WAITS = 100
};

static sw_status record(solver *s)
{
    SW_TRY(sw_graph_begin(s->queue, &s->graph));
    for (size_t step = 0; step < s->method->steps_in_graph; step++)
        SW_TRY(s->method->submit_step(s, step));
    return sw_graph_end(s->graph);
}

sw_status solver_create(solver *s, app_context *context)
{
    s->context = context;
    s->state = app_alloc(context, 1, s->method->state_size);
    if (!s->state)
        return SW_ERROR_MEMORY;
    SW_TRY(app_runner(context, &s->runner));
    SW_TRY(sw_queue_create(s->runner, NULL, &s->queue));
    SW_TRY(s->method->create(s));
    SW_TRY(solver_restart(s));
    if (s->recorded)
        SW_TRY(record(s));
    // A first pass compiles the kernels and touches the memory, which would otherwise be timed.
    SW_TRY(solver_advance(s, s->method->steps_in_graph));
    return solver_restart(s);
}

sw_status solver_restart(solver *s)
{
    s->step = 0;
    SW_TRY(s->method->start(s));
    return sw_queue_wait(s->queue);
}

sw_status solver_advance(solver *s, size_t steps)
{
    const size_t in_graph = s->method->steps_in_graph;
    for (const size_t end = s->step + steps; s->step < end;) {
        const bool whole = s->graph && s->step % in_graph == 0 && end - s->step >= in_graph;
        SW_TRY(whole ? sw_graph_launch(s->queue, s->graph) : s->method->submit_step(s, s->step));
        s->step += whole ? in_graph : 1;
    }
    return SW_OK;
}

static sw_status advance_to_end(solver *s, size_t steps)
{
    const size_t in_graph = s->method->steps_in_graph;
    const bool shows_progress = isatty(STDERR_FILENO);
    while (s->step < steps) {
        SW_TRY(solver_advance(s, steps - s->step < in_graph ? steps - s->step : in_graph));
        if (s->stop_below > 0) {
            double monitor = 0;
            SW_TRY(s->method->read_monitor(s, &monitor));
            if (monitor < s->stop_below)
                break;
        }
        if (shows_progress && s->step % STEPS_BETWEEN_WAITS == 0) {
            SW_TRY(sw_queue_wait(s->queue));
            app_progress("step", s->step, steps);
        }
    }
    app_progress("step", steps, steps);
    return SW_OK;
}

sw_status solver_run(solver *s, app_context *context, size_t steps)
{
    double seconds = 0;
    SW_TRY(solver_create(s, context));
    SW_TRY(measure_begin(context, MEASURE_TASKS));
    SW_TRY(advance_to_end(s, steps));
    SW_TRY(measure_end(context, s->queue, &seconds));
    SW_TRY(app_report(context, "{s:I}", "size", (json_int_t)s->size));
    return measure_report_steps(context, s->step, seconds, s->recorded);
}

static sw_status gather(const solver *s, sw_array *array, sw_array **whole)
{
    sw_array_info info;
    sw_array *indexes = NULL;
    size_t length = 0;
    SW_TRY(sw_array_get_info(array, &info));
    SW_TRY(sw_array_length(array, &length));
    length -= s->margins[0] + s->margins[1];
    SW_TRY(sw_array_create(s->runner, info.scalar, info.width, length, whole));
    SW_TRY(sw_array_create(s->runner, SW_I32, 1, length, &indexes));
    const int32_t first = (int32_t)s->margins[0];
    SW_TRY(sw_iota(s->queue, indexes, &first, NULL));
    SW_TRY(sw_gather(s->queue, *whole, array, indexes));
    SW_TRY(sw_fill(s->queue, indexes, &(int32_t){0}));
    return ranks_migrate(s->queue, whole, 1, indexes);
}

sw_status solver_fetch(const solver *s, sw_array *array, const void **items, uint64_t *checksum)
{
    if (ranks_count() > 1)
        SW_TRY(gather(s, array, &array));
    sw_array_info info;
    size_t length = 0;
    SW_TRY(sw_array_get_info(array, &info));
    SW_TRY(sw_array_length(array, &length));
    void *copy = app_alloc(s->context, length, info.item_size);
    if (!copy)
        return SW_ERROR_MEMORY;
    SW_TRY(sw_array_read(array, 0, length, copy));
    *checksum = checksum_add(*checksum, copy, length * info.item_size);
    *items = copy;
    return SW_OK;
}
