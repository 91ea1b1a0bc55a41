#include "codelets/batch/fusing.h"

bool sw_group_is_compiled(sw_group *group, const sw_members *members, sw_fused_form form, int device)
{
    if (!group->kernels[form])
        group->kernels[form] = sw_fused_kernel_create(&group->layout, members->steps, form);
    return sw_fused_kernel_is_ready(group->kernels[form], device);
}

bool sw_run_is_compiled(const sw_run *run, sw_fused_form form, int device)
{
    bool is_compiled = true;
    uint32_t at = 0;
    SW_FOR_EACH_STEP (next, run) {
        sw_group *group = run->sequence->grouping->steps[at++].starts;
        if (!group || group->trial.is_lost || sw_fused_kernel_is_ready(group->kernels[form], device))
            continue;
        sw_members members;
        sw_members_list(&members, group, next);
        is_compiled &= sw_group_is_compiled(group, &members, form, device);
    }
    run->sequence->grouping->awaits_compiler |= !is_compiled;
    return is_compiled;
}

uint32_t sw_run_launches(const sw_run *run)
{
    const sw_grouping *grouping = run->sequence->grouping;
    uint32_t launches = run->count;
    for (const sw_group *group = grouping ? grouping->groups : NULL; group; group = group->next)
        launches -= group->trial.is_lost ? 0 : group->places * (uint32_t)(group->layout.count - 1);
    return launches;
}

static bool has_events(sw_stopwatch *watch)
{
    for (int i = 0; i < 2; i++)
        if (!watch->events[i] && sw_gpu.create_timed_event(&watch->events[i]))
            watch->events[i] = NULL;
    return watch->events[0] && watch->events[1];
}

sw_turn sw_stopwatch_start(sw_stopwatch *watch, sw_trial *trial, sw_stream stream)
{
    if (watch->work > 0 && sw_gpu.is_pending(watch->events[1]))
        return (sw_turn){.fuses = !trial->is_lost};
    if (watch->work > 0)
        sw_trial_note(trial, (double)sw_gpu.nanoseconds(watch->events[0], watch->events[1]) * 1e-3,
                      watch->work);
    watch->work = 0;
    sw_turn turn = sw_trial_next(trial);
    turn.is_timed = turn.is_timed && has_events(watch) && !sw_gpu.record(watch->events[0], stream);
    return turn;
}

void sw_stopwatch_stop(sw_stopwatch *watch, double work, sw_stream stream)
{
    watch->work = sw_gpu.record(watch->events[1], stream) ? 0 : work;
}
