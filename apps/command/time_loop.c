#include "apps/command/time_loop.h"

#include "apps/command/measure.h"
#include "apps/command/ranks.h"

#include <unistd.h>

enum {
    PROGRESS_PARTS = 50
};

/* The values of `step`, in the place from which a recorded step reads them. */
static const void *update_values(const time_loop *loop, size_t step)
{
    void *values = loop->values + step % TIME_LOOP_STEPS * loop->values_size;
    if (loop->get_values)
        loop->get_values(loop->simulation, step, values);
    return values;
}

static sw_status submit_step(const time_loop *loop, size_t step)
{
    const void *values = update_values(loop, step);
    sw_graph *const *halves = loop->halves[step % TIME_LOOP_STEPS];
    SW_TRY(halves[0] ? sw_graph_launch(loop->queue, halves[0])
                     : loop->first_half(loop->simulation, loop->queue, step, values));
    SW_TRY(loop->messages(loop->simulation, loop->queue, step, values));
    return halves[1] ? sw_graph_launch(loop->queue, halves[1])
                     : loop->second_half(loop->simulation, loop->queue, step, values);
}

static sw_status begin_recording(const time_loop *loop, sw_graph **graph)
{
    SW_TRY(sw_graph_begin(loop->queue, graph));
    return sw_graph_parameter(*graph, loop->values, TIME_LOOP_STEPS * loop->values_size);
}

static sw_status record_steps(time_loop *loop)
{
    SW_TRY(begin_recording(loop, &loop->graph));
    for (size_t step = 0; step < TIME_LOOP_STEPS; step++)
        SW_TRY(submit_step(loop, step));
    return sw_graph_end(loop->graph);
}

static sw_status record_halves(time_loop *loop)
{
    time_loop_part *const parts[] = {loop->first_half, loop->second_half};
    for (size_t step = 0; step < TIME_LOOP_STEPS; step++) {
        for (int half = 0; half < 2; half++) {
            SW_TRY(begin_recording(loop, &loop->halves[step][half]));
            SW_TRY(parts[half](loop->simulation, loop->queue, step, update_values(loop, step)));
            SW_TRY(sw_graph_end(loop->halves[step][half]));
        }
    }
    return SW_OK;
}

/* Recording a step compiles its kernels, which would otherwise be timed with the first step. */
static sw_status compile_kernels(const time_loop *loop)
{
    sw_graph *discarded = NULL;
    SW_TRY(sw_graph_begin(loop->queue, &discarded));
    SW_TRY(loop->first_half(loop->simulation, loop->queue, 0, update_values(loop, 0)));
    SW_TRY(loop->second_half(loop->simulation, loop->queue, 0, update_values(loop, 0)));
    return sw_graph_destroy(discarded);
}

sw_status time_loop_prepare(time_loop *loop, app_context *context)
{
    loop->values = app_alloc(context, TIME_LOOP_STEPS * loop->values_size, 1);
    if (!loop->values)
        return SW_ERROR_MEMORY;
    if (!loop->replay)
        return compile_kernels(loop);
    return ranks_count() == 1 ? record_steps(loop) : record_halves(loop);
}

sw_status time_loop_advance(time_loop *loop, size_t steps)
{
    for (const size_t end = loop->step + steps; loop->step < end;) {
        if (loop->graph && loop->step % TIME_LOOP_STEPS == 0 && end - loop->step >= TIME_LOOP_STEPS) {
            for (size_t i = 0; i < TIME_LOOP_STEPS; i++)
                update_values(loop, loop->step++);
            SW_TRY(sw_graph_launch(loop->queue, loop->graph));
        } else {
            SW_TRY(submit_step(loop, loop->step++));
        }
    }
    return SW_OK;
}

/* It waits for the part before the one just submitted, so the workers never run dry. */
static sw_status advance_in_parts(time_loop *loop, size_t steps, sw_event *const events[2])
{
    const size_t most = (steps / PROGRESS_PARTS / TIME_LOOP_STEPS + 1) * TIME_LOOP_STEPS;
    for (size_t done = 0, part = 0; done < steps; done += most, part++) {
        SW_TRY(time_loop_advance(loop, steps - done < most ? steps - done : most));
        SW_TRY(sw_event_record(loop->queue, events[part % 2]));
        SW_TRY(sw_event_wait(events[(part + 1) % 2]));
        app_progress("step", done, steps);
    }
    return SW_OK;
}

static sw_status advance_with_progress(time_loop *loop, size_t steps)
{
    sw_event *events[2] = {NULL, NULL};
    sw_status status = sw_event_create(&events[0]);
    if (status == SW_OK)
        status = sw_event_create(&events[1]);
    if (status == SW_OK)
        status = advance_in_parts(loop, steps, events);
    sw_event_destroy(events[0]);
    sw_event_destroy(events[1]);
    return status;
}

sw_status time_loop_run(time_loop *loop, app_context *context, size_t steps)
{
    double seconds = 0;
    SW_TRY(sw_queue_wait(loop->queue));
    SW_TRY(measure_begin(context, MEASURE_TASKS));
    SW_TRY(isatty(STDERR_FILENO) ? advance_with_progress(loop, steps) : time_loop_advance(loop, steps));
    SW_TRY(measure_end(context, loop->queue, &seconds));
    app_progress("step", steps, steps);
    return measure_report_steps(context, steps, seconds, loop->replay);
}
