/* Reading back the events that chrome_write.c writes. */
#include "lib/base/error.h"
#include "lib/profile/formats.h"

#include <errno.h>
#include <jansson.h>
#include <math.h>
#include <string.h>

/* Thirty years, so that sums of two times fit 64 bits of nanoseconds. */
static const double latest_microsecond = 1e15;

typedef struct reader {
    sw_timelines *runs;
    sw_timeline *run; /* that the latest "process_name" event began */
    json_int_t process;
    bool out_of_memory;
    json_error_t error;
} reader;

static bool refuse(reader *in, const char *reason)
{
    snprintf(in->error.text, sizeof in->error.text, "%s", reason);
    return false;
}

static bool allocated(reader *in, bool success)
{
    in->out_of_memory |= !success;
    return success;
}

static bool read_time(reader *in, double microseconds, int64_t *nanoseconds)
{
    if (microseconds < 0 || microseconds > latest_microsecond)
        return refuse(in, "a time is out of range");
    *nanoseconds = llround(microseconds * 1e3);
    return true;
}

static bool read_run(reader *in, json_int_t process, json_t *args)
{
    const char *title = NULL;
    json_int_t dropped = 0;
    json_int_t epoch = 0;
    int rank = -1;
    if (json_unpack_ex(args, &in->error, 0, "{ss sI s?i s?I}", "name", &title, "dropped", &dropped, "rank",
                       &rank, "epoch", &epoch) != 0)
        return false;
    if (epoch < 0 || epoch > INT64_MAX / 2)
        return refuse(in, "a time is out of range");
    const sw_timeline run = {
        .dropped = (uint64_t)dropped, .is_rank = rank >= 0, .rank = rank, .epoch = epoch};
    if (!allocated(in, SW_VECTOR_PUSH(*in->runs, run)))
        return false;
    in->run = &in->runs->items[in->runs->count - 1];
    in->process = process;
    snprintf(in->run->title, sizeof in->run->title, "%s", title);
    return true;
}

static bool read_lane(reader *in, json_int_t thread, json_t *args)
{
    const char *name = NULL;
    const char *kind_name = NULL;
    if (json_unpack_ex(args, &in->error, 0, "{ss ss}", "name", &name, "kind", &kind_name) != 0)
        return false;
    if (thread != (json_int_t)in->run->lanes.count + 1)
        return refuse(in, "the lanes are out of order");
    for (sw_lane_kind kind = 0; kind < SW_LANE_KIND_COUNT; kind++) {
        if (strcmp(kind_name, sw_lane_kind_names[kind]) != 0)
            continue;
        sw_lane lane = {.kind = kind};
        snprintf(lane.name, sizeof lane.name, "%s", name);
        return allocated(in, SW_VECTOR_PUSH(in->run->lanes, lane));
    }
    return refuse(in, "the lane is of no known kind");
}

static bool read_step(reader *in, json_t *object)
{
    sw_label_texts label = {.name = "", .file = ""};
    json_int_t items = 0;
    json_int_t grain = 0;
    json_int_t grid = 0;
    int block = 0;
    int threads = 0;
    int failed = 0;
    int fused = 0;
    const char *obstacle = NULL;
    if (json_unpack_ex(object, &in->error, 0, "{ss sI s?s s?s s?i s?I s?i s?i s?I s?b s?i s?s}", "function",
                       &label.function, "items", &items, "name", &label.name, "file", &label.file, "line",
                       &label.line, "grid", &grid, "block", &block, "threads", &threads, "grain", &grain,
                       "failed", &failed, "fused", &fused, "obstacle", &obstacle) != 0)
        return false;
    const sw_step_record step = {.label = sw_labels_add(&in->run->labels, &label, SW_NO_LABEL),
                                 .items = (uint64_t)items,
                                 .grain = (uint64_t)grain,
                                 .grid = (uint32_t)grid,
                                 .block = (uint32_t)block,
                                 .threads = (uint16_t)threads,
                                 .fused = (uint8_t)fused,
                                 .obstacle = obstacle ? sw_labels_keep(&in->run->obstacles, obstacle) : NULL,
                                 .failed = failed};
    return allocated(in, step.label != SW_NO_LABEL && SW_VECTOR_PUSH(in->run->steps, step));
}

/* An array that a task reads and writes becomes two uses, which give the same dependencies. */
static bool read_uses(reader *in, const json_t *list, bool writes)
{
    if (!json_is_array(list))
        return refuse(in, "its arrays are not a list");
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *array = json_array_get(list, i);
        if (!json_is_integer(array))
            return refuse(in, "an array's number is not an integer");
        const sw_array_use use = {(uint64_t)json_integer_value(array), !writes, writes};
        if (!allocated(in, SW_VECTOR_PUSH(in->run->uses, use)))
            return false;
    }
    return true;
}

static bool read_task(reader *in, uint32_t lane, sw_interval span, json_t *args)
{
    sw_timeline *run = in->run;
    sw_task_record task = {
        .span = span, .lane = lane, .first_step = run->steps.count, .first_use = run->uses.count};
    json_int_t id = 0;
    json_int_t batch = 0;
    double submitted = 0;
    json_t *reads = NULL;
    json_t *writes = NULL;
    json_t *group = NULL;
    if (json_unpack_ex(args, &in->error, 0, "{sI sF so so s?o s?I}", "task", &id, "submitted", &submitted,
                       "reads", &reads, "writes", &writes, "operations", &group, "batch", &batch) != 0 ||
        !read_time(in, submitted, &task.submitted) || !read_uses(in, reads, false) ||
        !read_uses(in, writes, true))
        return false;
    task.id = (uint64_t)id;
    task.batch = (uint64_t)batch;
    task.use_count = (uint32_t)(run->uses.count - task.first_use);
    task.step_count = group ? (uint32_t)json_array_size(group) : 1;
    if (task.step_count == 0)
        return refuse(in, "the group has no operations");
    for (uint32_t s = 0; s < task.step_count; s++)
        if (!read_step(in, group ? json_array_get(group, s) : args))
            return false;
    return allocated(in, SW_VECTOR_PUSH(run->tasks, task));
}

static bool read_transfer(reader *in, uint32_t lane, sw_interval span, json_t *args)
{
    json_int_t bytes = 0;
    json_int_t array = 0;
    json_int_t message = 0;
    int is_sent = 0;
    if (json_unpack_ex(args, &in->error, 0, "{sI sI s?I s?b}", "bytes", &bytes, "array", &array, "message",
                       &message, "sent", &is_sent) != 0)
        return false;
    const sw_transfer_record transfer = {span, (uint64_t)bytes, (uint64_t)array,
                                         lane, is_sent,         (uint64_t)message};
    return allocated(in, SW_VECTOR_PUSH(in->run->transfers, transfer));
}

static bool read_slice(reader *in, json_int_t thread, json_t *event, json_t *args)
{
    if (thread < 1 || (uint64_t)thread > in->run->lanes.count)
        return refuse(in, "it belongs to no lane");
    const uint32_t lane = (uint32_t)(thread - 1);
    double start = 0;
    double duration = 0;
    sw_interval span;
    if (json_unpack_ex(event, &in->error, 0, "{sF sF}", "ts", &start, "dur", &duration) != 0 ||
        !read_time(in, start, &span.start) || !read_time(in, duration, &span.end))
        return false;
    span.end += span.start;
    return in->run->lanes.items[lane].kind == SW_LANE_TRANSFER ? read_transfer(in, lane, span, args)
                                                               : read_task(in, lane, span, args);
}

static bool read_event(reader *in, json_t *event)
{
    const char *phase = NULL;
    const char *name = NULL;
    json_int_t process = 0;
    json_int_t thread = 0;
    json_t *args = NULL;
    if (json_unpack_ex(event, &in->error, 0, "{ss ss sI sI so}", "ph", &phase, "name", &name, "pid", &process,
                       "tid", &thread, "args", &args) != 0)
        return false;
    const bool is_metadata = strcmp(phase, "M") == 0;
    if (is_metadata && strcmp(name, "process_name") == 0)
        return read_run(in, process, args);
    if (!in->run || process != in->process)
        return refuse(in, "it does not follow its run's name");
    if (is_metadata)
        return strcmp(name, "thread_name") != 0 || read_lane(in, thread, args);
    return strcmp(phase, "X") != 0 || read_slice(in, thread, event, args);
}

static sw_status read_document(sw_timelines *runs, const char *path, json_t *document)
{
    int version = 0;
    json_t *events = NULL;
    if (json_unpack(document, "{s{si} so}", "otherData", "starweave", &version, "traceEvents", &events) !=
            0 ||
        version != 1 || !json_is_array(events))
        return SW_FAIL(SW_ERROR_ARGUMENT, "sw_trace_merge: \"%s\" is not a trace that this library wrote",
                       path);
    reader in = {.runs = runs};
    for (size_t i = 0; i < json_array_size(events); i++) {
        if (read_event(&in, json_array_get(events, i)))
            continue;
        if (in.out_of_memory)
            return SW_FAIL(SW_ERROR_MEMORY, "sw_trace_merge: out of memory for \"%s\"", path);
        return SW_FAIL(SW_ERROR_ARGUMENT, "sw_trace_merge: \"%s\": traceEvents[%zu]: %s", path, i,
                       in.error.text);
    }
    return SW_OK;
}

sw_status sw_read_chrome(sw_timelines *runs, const char *path)
{
    FILE *stream = fopen(path, "re");
    json_error_t error;
    json_t *document = stream ? json_loadf(stream, 0, &error) : NULL;
    sw_status status = SW_OK;
    if (!stream || ferror(stream))
        status = SW_FAIL(SW_ERROR_IO, "sw_trace_merge: cannot read \"%s\": %s", path, strerror(errno));
    else if (!document)
        status =
            SW_FAIL(SW_ERROR_ARGUMENT, "sw_trace_merge: \"%s\", line %d: %s", path, error.line, error.text);
    else
        status = read_document(runs, path, document);
    json_decref(document);
    if (stream)
        fclose(stream);
    return status;
}
