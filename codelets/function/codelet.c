#include "codelets/function/function.h"

#include "codelets/base/length_rules.h"

#include <omp.h>

static bool lacks_state(const sw_functions *functions)
{
    return functions->states && !functions->states->of[starpu_worker_get_id()].is_made;
}

static int make_state(sw_worker_states *states, sw_task_context context)
{
    const int worker = starpu_worker_get_id();
    context.user_data = states->user_data;
    const int failure = states->construct(&context, &states->of[worker].state);
    states->of[worker].is_made = failure == 0;
    return failure;
}

static void call(sw_task_function *function, const sw_step *step, sw_task_context context)
{
    const sw_functions *functions = sw_values(step);
    if (lacks_state(functions) && (step->outcome->failure = make_state(functions->states, context)))
        return;
    context.state = functions->states ? functions->states->of[starpu_worker_get_id()].state : NULL;
    sw_span spans[step->view_count + 1];
    for (uint32_t v = 0; v < step->view_count; v++) {
        const sw_view *view = &sw_views(step)[v];
        spans[v] = (sw_span){view->data, sw_rule_length(view, step->count, 0), view->item_size};
    }
    context.arrays = spans;
    context.array_count = step->view_count;
    context.value = functions->has_value ? functions + 1 : NULL;
    context.user_data = functions->user_data;
    step->outcome->failure = function(&context);
}

static void do_nothing(void *context, int rank, int size)
{
    (void)context, (void)rank, (void)size;
}

static void run_cpu(const sw_step *step, sw_team *team)
{
    const sw_functions *functions = sw_values(step);
    if (functions->uses_openmp) {
        // The function's regions reuse the threads that this one leaves bound to their cores.
        sw_team_run(team, team->size, do_nothing, NULL);
        omp_set_num_threads(team->size);
    }
    sw_task_team shared = {.team = team};
    call(functions->cpu, step, (sw_task_context){.threads = team->size, .device = -1, .team = &shared});
}

static void run_gpu(const sw_step *step, sw_launch *launch)
{
    const sw_functions *functions = sw_values(step);
    launch->unrepresentative |= lacks_state(functions);
    call(functions->gpu, step, (sw_task_context){.device = launch->device, .stream = launch->stream});
}

static double work(const sw_step *step, sw_side side)
{
    (void)side;
    double bytes = 0;
    for (const sw_view *view = sw_views(step); view < sw_views(step) + step->view_count; view++)
        bytes += (double)sw_rule_length(view, step->count, 0) * view->item_size;
    return bytes;
}

SW_CODELET(function, .cpu = run_cpu, .gpu = run_gpu, .work = work, .stands_alone = true);
