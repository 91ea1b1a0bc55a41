/* Launching a group on a GPU: planning its table, and keeping its graph up to date. */
#include "codelets/batch/capture.h"

void sw_instance_destroy(sw_instance *instance)
{
    if (!instance)
        return;
    if (instance->graph)
        sw_gpu_graphs.destroy(instance->graph);
    (void)sw_gpu.free(SW_CURRENT_GPU, SW_MEMORY_PINNED, instance);
}

static uint32_t **dependant_lists(const sw_instance *instance, const sw_group *group)
{
    return (uint32_t **)(instance->pinned + group->table_bytes + group->outcome_bytes);
}

static size_t dependant_count(const sw_group *group)
{
    size_t count = group->step_count;
    for (uint32_t i = 0; i < group->step_count; i++)
        for (size_t word = 0; word < SW_GROUP_MOST_STEPS / 64; word++)
            count += __builtin_popcountll(group->members[i].reads.bits[word]);
    return count;
}

static void list_dependants(sw_instance *instance, const sw_group *group, char *table)
{
    uint32_t **lists = dependant_lists(instance, group);
    uint32_t count = 0;
    for (uint32_t failing = 0; failing < group->step_count; failing++) {
        instance->first_dependant[failing] = count;
        for (uint32_t later = failing + 1; later < group->step_count; later++)
            if (sw_step_set_has(&group->members[later].reads, failing))
                lists[count++] = &((sw_step *)(table + group->members[later].offset))->halt;
        lists[count++] = NULL;
    }
}

static sw_instance *create_instance(const sw_job *job)
{
    const sw_group *group = job->group;
    const size_t head =
        sw_align_up(sizeof(sw_instance) + job->slot_count * sizeof(void *), SW_TABLE_ALIGNMENT);
    const size_t bytes =
        head + group->table_bytes + group->outcome_bytes + dependant_count(group) * sizeof(uint32_t *);
    void *block = NULL;
    if (sw_gpu.allocate(SW_CURRENT_GPU, SW_MEMORY_PINNED, bytes, &block))
        return NULL;
    sw_instance *instance = memset(block, 0, bytes);
    instance->pinned = (char *)block + head;
    for (uint32_t i = 0; i < group->step_count; i++)
        if (group->members[i].sources)
            memcpy(instance->pinned + group->members[i].offset +
                       sw_align_up(job->steps[i].step->size, SW_TABLE_ALIGNMENT),
                   group->members[i].sources, job->steps[i].step->view_count * sizeof(sw_source));
    return instance;
}

/* Plans a step as if it succeeded, and returns the facts of its index list. */
static uint8_t plan_step(sw_step *step, const sw_member *member, sw_slot *slots)
{
    sw_step_begin(step, slots);
    // The lengths that a late step has here are placeholders, so their verdict does not count.
    if (member->sources && step->halt != SW_HALT_MARKED)
        step->halt = SW_HALT_NONE;
    const uint32_t halt = step->halt;
    sw_step_end(step, &(sw_outcome){0}, slots);
    step->halt = halt;

    uint8_t facts = 0;
    for (const sw_view *view = sw_views(step); view < sw_views(step) + step->view_count; view++) {
        if (view->flags & SW_VIEW_INDEXES)
            facts = view->facts;
        // Whether such a step fails for any other reason, only the GPU can tell.
        if ((member->sources || member->filters) && (view->flags & SW_VIEW_WRITE)) {
            slots[view->slot].marked = halt != SW_HALT_NONE;
            slots[view->slot].facts = sw_view_facts(view);
        }
    }
    return facts;
}

/* Writes this launch's table, and returns whether the captured graph still suits it. */
static bool plan_table(sw_instance *instance, sw_job *job, char *scratch)
{
    const sw_group *group = job->group;
    bool suits = instance->captured && instance->scratch == scratch;
    if (instance->scratch != scratch)
        list_dependants(instance, group, scratch);
    instance->scratch = scratch;
    for (uint32_t s = 0; s < job->slot_count; s++) {
        suits &= instance->data[s] == job->slots[s].data;
        instance->data[s] = job->slots[s].data;
    }
    for (uint32_t i = 0; i < group->step_count; i++) {
        sw_step *step = job->steps[i].step;
        step->scratch = scratch + job->steps[i].scratch_offset;
        step->outcome = (sw_outcome *)scratch + i;
        step->dependants = dependant_lists(instance, group) + instance->first_dependant[i];
        const uint8_t facts = plan_step(step, &group->members[i], job->slots);
        instance->reshaped |= instance->facts[i] != facts;
        instance->facts[i] = facts;
        memcpy(instance->pinned + group->members[i].offset, step, step->size);
    }
    return suits && !instance->reshaped;
}

static void launch(sw_job *job, char *scratch)
{
    for (uint32_t s = 0; s < job->slot_count; s++)
        if (job->arrays[s].access & SW_VIEW_WRITE)
            atomic_store_explicit(&job->arrays[s].contents->extent, job->slots[s].capacity,
                                  memory_order_release);

    sw_instance **kept = &job->group->instances[job->worker];
    if (!*kept)
        *kept = create_instance(job);
    sw_instance *instance = *kept;
    sw_gpu_error error = instance ? 0 : sw_gpu.out_of_memory;
    const bool has_graphs = sw_gpu_graphs.launch != NULL;
    if (instance && (!plan_table(instance, job, scratch) || !has_graphs)) {
        job->unrepresentative |= has_graphs;
        error = sw_instance_capture(instance, job, scratch);
        job->group->was_captured = instance->captured = !error;
    }
    if (instance && has_graphs && !error)
        error = sw_gpu_graphs.launch(instance->graph, sw_gpu_driver.stream());
    job->gpu_error = error;
}

static void collect(sw_job *job)
{
    const sw_group *group = job->group;
    const sw_instance *instance = group->instances[job->worker];
    const sw_outcome refused = {.failure = job->gpu_error};
    for (uint32_t i = 0; i < job->step_count; i++)
        job->steps[i].outcome =
            job->gpu_error ? refused : ((const sw_outcome *)(instance->pinned + group->table_bytes))[i];
}

const sw_group_methods sw_instance_methods = {.launch = launch, .collect = collect};
