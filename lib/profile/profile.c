/* Keeping the profile's tables, and giving out their rows. */
#include "codelets/base/clock.h"
#include "codelets/gpu/driver.h"
#include "lib/base/closed.h"
#include "lib/profile/crossings.h"

#include <math.h>

enum {
    DEFAULT_LAUNCH_LIMIT = 4096,
    MOST_LABELS = 4096, /* operations with later labels share one last row */
    MOST_ROUTES = SW_ROUTE_ENDS * SW_ROUTE_ENDS,
    /* Each start of StarPU may have other teams and GPUs. */
    MOST_WORKERS = STARPU_MAXCPUS + SW_MOST_GPUS + 1
};

typedef struct launch_record {
    sw_step_record step;
    sw_interval span;
    uint32_t worker;
    uint32_t group_size;
} launch_record;

/* All but the labels is allocated at the start, so no work goes uncounted for want of memory. */
typedef struct tables {
    sw_listener listener;
    sw_interval span;
    sw_profile_summary totals;
    sw_labels labels;
    sw_labels obstacles;
    sw_crossings crossings;
    sw_profile_operation operations[MOST_LABELS];
    sw_profile_operation others;
    sw_profile_worker workers[MOST_WORKERS];
    sw_profile_route routes[MOST_ROUTES];
    sw_profile_route *route_of[SW_ROUTE_ENDS][SW_ROUTE_ENDS];
    uint32_t row_of_worker[SW_WORKER_SLOTS];
    int64_t busy_until[SW_WORKER_SLOTS];
    size_t launch_limit;
    launch_record launches[]; /* a ring */
} tables;

/* Watch lock. */
static tables *profile;
static atomic_bool is_on;

static double seconds_of(int64_t nanoseconds)
{
    return (double)nanoseconds * 1e-9;
}

/* Work that began before the profile counts from the profile's start. */
static sw_interval within_profile(sw_interval span)
{
    const int64_t start = span.start > profile->span.start ? span.start : profile->span.start;
    return (sw_interval){start, span.end > start ? span.end : start};
}

static void add_worker(unsigned id)
{
    const sw_worker *worker = &sw_workers[id];
    const sw_place device = sw_place_of_worker(worker);
    uint32_t row = 0;
    while (row < profile->totals.worker_count && strcmp(profile->workers[row].device, device.text) != 0)
        row++;
    profile->totals.worker_count += row == profile->totals.worker_count;
    profile->row_of_worker[id] = row;
    memcpy(profile->workers[row].device, device.text, sizeof device.text);
    profile->workers[row].is_gpu = worker->side == SW_SIDE_GPU;
    profile->workers[row].threads = worker->side == SW_SIDE_GPU ? 0 : worker->cores.count;
}

static void workers_started(sw_listener *listener)
{
    (void)listener;
    memset(profile->route_of, 0, sizeof profile->route_of);
    for (unsigned id = 0; id < sw_worker_count; id++)
        if (sw_workers[id].usable)
            add_worker(id);
}

static void add_operation(sw_profile_operation *sum, const sw_profile_operation *more)
{
    sum->shortest_seconds =
        sum->launches ? fmin(sum->shortest_seconds, more->shortest_seconds) : more->shortest_seconds;
    sum->longest_seconds = fmax(sum->longest_seconds, more->longest_seconds);
    sum->launches += more->launches;
    sum->gpu_launches += more->gpu_launches;
    sum->grouped_launches += more->grouped_launches;
    sum->failed_launches += more->failed_launches;
    sum->fused_launches += more->fused_launches;
    sum->obstacle = more->obstacle ? more->obstacle : sum->obstacle;
    sum->items += more->items;
    sum->seconds += more->seconds;
    sum->gpu_seconds += more->gpu_seconds;
}

static void count_launch(const launch_record *launch, double seconds)
{
    const bool on_gpu = profile->workers[launch->worker].is_gpu;
    const uint32_t label = launch->step.label;
    sw_profile_operation *row = label == SW_NO_LABEL ? &profile->others : &profile->operations[label];
    if (launch->step.fused)
        row->obstacle = NULL;
    add_operation(row, &(sw_profile_operation){.launches = 1,
                                               .gpu_launches = on_gpu,
                                               .grouped_launches = launch->group_size > 1,
                                               .failed_launches = launch->step.failed,
                                               .fused_launches = launch->step.fused > 0,
                                               .obstacle = launch->step.obstacle,
                                               .items = launch->step.items,
                                               .seconds = seconds,
                                               .gpu_seconds = on_gpu ? seconds : 0,
                                               .shortest_seconds = seconds,
                                               .longest_seconds = seconds});
    profile->launches[profile->totals.launches++ % profile->launch_limit] = *launch;
}

/* Returns the worker's row. */
static uint32_t count_work(const sw_job *job, uint64_t tasks, uint64_t launches, double seconds)
{
    if (job->worker == SW_CALLBACK_WORKER)
        add_worker(SW_CALLBACK_WORKER);
    const uint32_t row = profile->row_of_worker[job->worker];
    profile->workers[row].tasks += tasks;
    profile->workers[row].launches += launches;
    profile->workers[row].busy_seconds += seconds;
    profile->totals.tasks += tasks;
    profile->totals.command_seconds += seconds;
    return row;
}

static void step_ended(sw_listener *listener, const sw_step_report *report)
{
    (void)listener;
    const sw_job *job = &report->task->job;
    const sw_interval span = within_profile(report->span);
    const double seconds = seconds_of(span.end - span.start);
    const launch_record launch = {
        .step = sw_record_step(report->step, &profile->labels, MOST_LABELS, &profile->obstacles),
        .span = span,
        .worker = count_work(job, report->is_first, 1, seconds),
        .group_size = (uint32_t)job->batch.completed};
    count_launch(&launch, seconds);
    sw_crossings_note_use(&profile->crossings, report, launch.step.label);
}

/* A GPU's task is begun while the one ahead still runs. */
static void job_ended(sw_listener *listener, const sw_job *job, sw_interval span)
{
    (void)listener;
    span = within_profile(span);
    int64_t *busy_until = &profile->busy_until[job->worker];
    const int64_t start =
        span.start > *busy_until || job->worker == SW_CALLBACK_WORKER ? span.start : *busy_until;
    *busy_until = span.end;
    (void)count_work(job, 1, job->batch.operations, seconds_of(span.end - start));
    profile->totals.launches += job->batch.operations;
}

static sw_profile_route *find_route(unsigned from_node, unsigned to_node)
{
    const sw_place from = sw_place_of_node(from_node);
    const sw_place to = sw_place_of_node(to_node);
    sw_profile_route *route = profile->routes;
    for (; route < profile->routes + profile->totals.route_count; route++)
        if (strcmp(route->from, from.text) == 0 && strcmp(route->to, to.text) == 0)
            return route;
    if (profile->totals.route_count == MOST_ROUTES)
        return route - 1;
    profile->totals.route_count++;
    memcpy(route->from, from.text, sizeof from.text);
    memcpy(route->to, to.text, sizeof to.text);
    return route;
}

static void transfer_ended(sw_listener *listener, const sw_transfer_report *report)
{
    (void)listener;
    sw_profile_route **route = &profile->route_of[report->from][report->to];
    if (!*route)
        *route = find_route(report->from, report->to);
    const sw_interval span = within_profile(report->span);
    (*route)->transfers++;
    (*route)->bytes += report->bytes;
    (*route)->seconds += seconds_of(span.end - span.start);
    sw_crossings_note_transfer(&profile->crossings, report, seconds_of(span.end - span.start));
    profile->totals.transfers++;
    profile->totals.transferred_bytes += report->bytes;
}

static void discard(tables *old)
{
    if (!old)
        return;
    sw_labels_free(&old->labels);
    sw_labels_free(&old->obstacles);
    sw_crossings_free(&old->crossings);
    free(old);
}

sw_status sw_profile_start(const sw_profile_options *options)
{
    SW_REQUIRE_OPEN(SW_CALL_USES);
    if (options)
        SW_TRY(sw_check_reserved(__func__, options->reserved, sizeof options->reserved));
    const bool tasks_only = options && options->tasks_only;
    const size_t asked = options && options->launch_limit ? options->launch_limit : DEFAULT_LAUNCH_LIMIT;
    const size_t limit = tasks_only ? 0 : asked;
    tables *fresh = limit < PTRDIFF_MAX / 2 / sizeof(launch_record)
                        ? calloc(1, sizeof *fresh + limit * sizeof(launch_record))
                        : NULL;
    if (!fresh)
        return SW_FAIL(SW_ERROR_MEMORY, "%s: there is no memory for %zu launches", __func__, limit);
    fresh->listener = (sw_listener){.workers_started = workers_started,
                                    .step_ended = tasks_only ? NULL : step_ended,
                                    .job_ended = tasks_only ? job_ended : NULL,
                                    .transfer_ended = transfer_ended};
    fresh->launch_limit = limit;

    sw_watch_lock();
    const bool was_on = is_on;
    discard(was_on ? fresh : profile);
    if (!was_on) {
        profile = fresh;
        profile->span.start = sw_clock_nanoseconds();
        is_on = true;
        sw_watch_add(&profile->listener);
    }
    sw_watch_unlock();
    return was_on ? SW_FAIL(SW_ERROR_STATE, "%s: profiling is on already", __func__) : SW_OK;
}

sw_status sw_profile_stop(void)
{
    SW_REQUIRE_UNFORKED();
    sw_watch_lock();
    const bool was_on = is_on;
    if (was_on) {
        sw_watch_remove(&profile->listener);
        profile->span.end = sw_clock_nanoseconds();
        is_on = false;
    }
    sw_watch_unlock();
    return was_on ? SW_OK : SW_FAIL(SW_ERROR_STATE, "%s: profiling is off", __func__);
}

bool sw_profile_is_on(void)
{
    return is_on;
}

static double idle_seconds(const sw_profile_summary *summary, size_t worker)
{
    return fmax(0, summary->seconds - profile->workers[worker].busy_seconds);
}

static sw_profile_summary summarise(void)
{
    if (!profile)
        return (sw_profile_summary){0};
    sw_profile_summary summary = profile->totals;
    summary.seconds = seconds_of((is_on ? sw_clock_nanoseconds() : profile->span.end) - profile->span.start);
    summary.operation_count = profile->labels.nodes.count + (profile->others.launches > 0);
    summary.array_count = profile->crossings.repeated.count;
    summary.launch_count = sw_min(summary.launches, profile->launch_limit);
    for (size_t worker = 0; worker < summary.worker_count; worker++)
        summary.idle_seconds += idle_seconds(&summary, worker);
    return summary;
}

sw_status sw_profile_get_summary(sw_profile_summary *summary)
{
    SW_REQUIRE(summary);
    SW_REQUIRE_UNFORKED();
    sw_watch_lock();
    *summary = summarise();
    sw_watch_unlock();
    return SW_OK;
}

static sw_profile_label label_of(size_t number)
{
    if (number >= profile->labels.nodes.count)
        return (sw_profile_label){.function = "other operations"};
    const sw_label_texts *texts = sw_labels_get(&profile->labels, (uint32_t)number);
    sw_profile_label label = {
        .function = texts->function, .file = *texts->file ? texts->file : NULL, .line = texts->line};
    sw_name_copy(label.name, texts->name);
    return label;
}

sw_status sw_profile_find_operation(const char *name, sw_profile_operation *operation)
{
    SW_REQUIRE(name);
    SW_REQUIRE(operation);
    SW_REQUIRE_UNFORKED();
    char wanted[SW_NAME_SIZE];
    sw_name_copy(wanted, name);
    *operation = (sw_profile_operation){0};
    sw_watch_lock();
    for (uint32_t row = 0; profile && row < profile->labels.nodes.count; row++) {
        if (strcmp(sw_labels_get(&profile->labels, row)->name, wanted) != 0)
            continue;
        if (operation->launches == 0)
            operation->label = label_of(row);
        add_operation(operation, &profile->operations[row]);
    }
    sw_watch_unlock();
    if (operation->launches == 0)
        return SW_FAIL(SW_ERROR_ARGUMENT, "%s: the profile has no operation named \"%s\"", __func__, wanted);
    return SW_OK;
}

/* Takes the watch lock and fills in `summary`, or refuses an index beyond its field `rows`. */
static sw_status lock_row(const char *function, size_t index, sw_profile_summary *summary, const size_t *rows)
{
    if (sw_the_phase == SW_PHASE_FORKED)
        return sw_closed_status(function, SW_CALL_USES);
    sw_watch_lock();
    *summary = summarise();
    if (index < *rows)
        return SW_OK;
    sw_watch_unlock();
    return SW_FAIL(SW_ERROR_ARGUMENT, "%s: index is %zu, but the table has %zu rows", function, index, *rows);
}

sw_status sw_profile_get_operation(size_t index, sw_profile_operation *operation)
{
    SW_REQUIRE(operation);
    sw_profile_summary summary = {0};
    SW_TRY(lock_row(__func__, index, &summary, &summary.operation_count));
    *operation = index < profile->labels.nodes.count ? profile->operations[index] : profile->others;
    operation->label = label_of(index);
    sw_watch_unlock();
    return SW_OK;
}

sw_status sw_profile_get_worker(size_t index, sw_profile_worker *worker)
{
    SW_REQUIRE(worker);
    sw_profile_summary summary = {0};
    SW_TRY(lock_row(__func__, index, &summary, &summary.worker_count));
    *worker = profile->workers[index];
    worker->idle_seconds = idle_seconds(&summary, index);
    sw_watch_unlock();
    return SW_OK;
}

sw_status sw_profile_get_route(size_t index, sw_profile_route *route)
{
    SW_REQUIRE(route);
    sw_profile_summary summary = {0};
    SW_TRY(lock_row(__func__, index, &summary, &summary.route_count));
    *route = profile->routes[index];
    sw_watch_unlock();
    return SW_OK;
}

sw_status sw_profile_get_array(size_t index, sw_profile_array *array)
{
    SW_REQUIRE(array);
    sw_profile_summary summary = {0};
    SW_TRY(lock_row(__func__, index, &summary, &summary.array_count));
    const sw_crossing *found = profile->crossings.repeated.items[index];
    *array = found->row;
    array->user.function = "";
    if (found->label != SW_NO_LABEL)
        array->user = label_of(found->label);
    sw_watch_unlock();
    return SW_OK;
}

sw_status sw_profile_get_launch(size_t index, sw_profile_launch *launch)
{
    SW_REQUIRE(launch);
    sw_profile_summary summary = {0};
    SW_TRY(lock_row(__func__, index, &summary, &summary.launch_count));
    const launch_record *kept =
        &profile->launches[(summary.launches - summary.launch_count + index) % profile->launch_limit];
    *launch = (sw_profile_launch){.label = label_of(kept->step.label),
                                  .items = kept->step.items,
                                  .grid_size = (int)kept->step.grid,
                                  .block_size = (int)kept->step.block,
                                  .threads = kept->step.threads,
                                  .grain = kept->step.grain,
                                  .group_size = kept->group_size,
                                  .failed = kept->step.failed,
                                  .start = seconds_of(kept->span.start - profile->span.start),
                                  .end = seconds_of(kept->span.end - profile->span.start)};
    memcpy(launch->device, profile->workers[kept->worker].device, sizeof launch->device);
    sw_watch_unlock();
    return SW_OK;
}
