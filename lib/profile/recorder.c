#include "lib/profile/recorder.h"

#include "lib/placement/engine.h"

#include <errno.h>
#include <unistd.h>

enum {
    DEFAULT_MEMORY_LIMIT = 256 << 20
};

static atomic_int own_rank = -1;
static _Atomic int64_t job_epoch;

static sw_recorder *recorder_of(sw_listener *listener)
{
    return SW_CONTAINER(listener, sw_recorder, listener);
}

static void workers_started(sw_listener *listener)
{
    sw_recorder *recorder = recorder_of(listener);
    if (!*recorder->timeline.title)
        sw_name_copy(recorder->timeline.title, sw_the_engine.scheduler->policy_name);
    for (unsigned from = 0; from < SW_ROUTE_ENDS; from++)
        for (unsigned to = 0; to < SW_ROUTE_ENDS; to++)
            recorder->lane_of_route[from][to] = SW_NO_LANE;
    for (unsigned id = 0; id < sw_worker_count; id++) {
        const sw_worker *worker = &sw_workers[id];
        if (worker->usable)
            recorder->lane_of_worker[id] =
                sw_timeline_lane(&recorder->timeline, worker->side == SW_SIDE_GPU ? SW_LANE_GPU : SW_LANE_CPU,
                                 sw_place_of_worker(worker).text);
    }
}

/* After the first record that is dropped, all are, so that what is kept has no holes. */
static bool has_room(const sw_recorder *recorder, size_t bytes)
{
    return recorder->timeline.dropped == 0 &&
           sw_timeline_bytes(&recorder->timeline) + bytes <= recorder->memory_limit;
}

static bool keep_step(sw_recorder *recorder, const sw_step_report *report)
{
    sw_timeline *timeline = &recorder->timeline;
    const sw_job *job = &report->task->job;
    const sw_step *ran = sw_step_of(report->step);
    if (job->worker == SW_CALLBACK_WORKER)
        recorder->lane_of_worker[job->worker] =
            sw_timeline_lane(timeline, SW_LANE_CPU, sw_place_of_worker(&sw_workers[job->worker]).text);
    const sw_task_record task = {.id = sw_names_of(report->step)->number,
                                 .batch = report->task->request.sequence,
                                 .submitted = report->submitted,
                                 .span = report->span,
                                 .first_step = timeline->steps.count,
                                 .first_use = timeline->uses.count,
                                 .step_count = 1,
                                 .use_count = ran->view_count,
                                 .lane = recorder->lane_of_worker[job->worker]};
    if (task.lane == SW_NO_LANE ||
        !has_room(recorder, sizeof task + sizeof(sw_step_record) + task.use_count * sizeof(sw_array_use)))
        return false;
    const sw_step_record step =
        sw_record_step(report->step, &timeline->labels, SW_NO_LABEL, &timeline->obstacles);
    if (step.label == SW_NO_LABEL || !SW_VECTOR_PUSH(timeline->steps, step))
        return false;
    for (const sw_view *view = sw_views(ran); view < sw_views(ran) + ran->view_count; view++) {
        const sw_array_use use = {.array = sw_task_array(report->task, view->slot)->id,
                                  .reads = view->flags & SW_VIEW_READ,
                                  .writes = view->flags & SW_VIEW_WRITE};
        if (!SW_VECTOR_PUSH(timeline->uses, use))
            return false;
    }
    return SW_VECTOR_PUSH(timeline->tasks, task);
}

static void step_ended(sw_listener *listener, const sw_step_report *report)
{
    if (!keep_step(recorder_of(listener), report))
        recorder_of(listener)->timeline.dropped++;
}

static void transfer_ended(sw_listener *listener, const sw_transfer_report *report)
{
    sw_recorder *recorder = recorder_of(listener);
    sw_timeline *timeline = &recorder->timeline;
    uint32_t *lane = &recorder->lane_of_route[report->from][report->to];
    if (*lane == SW_NO_LANE) {
        char name[sizeof timeline->lanes.items->name];
        snprintf(name, sizeof name, "%s \u2192 %s", sw_place_of_node(report->from).text,
                 sw_place_of_node(report->to).text);
        *lane = sw_timeline_lane(timeline, SW_LANE_TRANSFER, name);
    }
    const sw_transfer_record transfer = {
        report->span, report->bytes, report->array, *lane, report->to == SW_OTHER_RANKS, report->message};
    if (*lane == SW_NO_LANE || !has_room(recorder, sizeof transfer) ||
        !SW_VECTOR_PUSH(timeline->transfers, transfer))
        timeline->dropped++;
}

/* NULL, with errno set, on failure. */
static char *absolute_path(const char *path)
{
    if (*path == '/')
        return strdup(path);
    char *folder = getcwd(NULL, 0);
    char *joined = NULL;
    if (folder && asprintf(&joined, "%s/%s", folder, path) < 0)
        joined = NULL;
    free(folder);
    return joined;
}

sw_status sw_recorder_create(const char *function, const char *path, const sw_trace_options *options,
                             sw_recorder **recorder)
{
    SW_TRY(sw_trace_file_check(function, path));
    sw_recorder *created = calloc(1, sizeof *created);
    if (created)
        created->path = absolute_path(path);
    if (!created || !created->path) {
        const int error = errno;
        free(created);
        return SW_FAIL(error == ENOMEM ? SW_ERROR_MEMORY : SW_ERROR_IO, "%s: cannot start \"%s\": %s",
                       function, path, strerror(error));
    }
    created->listener = (sw_listener){
        .workers_started = workers_started, .step_ended = step_ended, .transfer_ended = transfer_ended};
    created->memory_limit = options->memory_limit ? options->memory_limit : DEFAULT_MEMORY_LIMIT;
    sw_name_copy(created->timeline.title, options->title);
    *recorder = created;
    return SW_OK;
}

void sw_recorders_set_rank(int rank, int64_t epoch)
{
    job_epoch = epoch;
    own_rank = rank;
}

sw_status sw_recorder_write(const char *function, sw_recorder *recorder)
{
    sw_timeline *timeline = &recorder->timeline;
    if (own_rank >= 0 && !timeline->is_rank) {
        char title[SW_NAME_SIZE];
        sw_name_copy(title, timeline->title);
        snprintf(timeline->title, sizeof timeline->title, "rank %d: %s", own_rank, title);
        timeline->is_rank = true;
        timeline->rank = own_rank;
        timeline->epoch = job_epoch;
    }
    return sw_trace_file_write(function, recorder->path, timeline, 1);
}

void sw_recorder_destroy(sw_recorder *recorder)
{
    if (!recorder)
        return;
    sw_timeline_free(&recorder->timeline);
    free(recorder->path);
    free(recorder);
}
