/* Writing Chrome trace events: a process per run and a thread per lane. The events' `args` hold all that a
 * timeline has, so that it can be read back. They are made one at a time, to keep memory small. */
#include "lib/profile/formats.h"
#include "lib/profile/text.h"

#include <jansson.h>

typedef struct writer {
    FILE *stream;
    const sw_timeline *run;
    int process;
    const char *separator;
    bool ok;
} writer;

static void emit(writer *out, json_t *event)
{
    // Fifteen digits keep nanoseconds for eleven days, and do not show a double's rounding.
    char *text = event ? json_dumps(event, JSON_COMPACT | JSON_REAL_PRECISION(15)) : NULL;
    json_decref(event);
    if (text)
        fprintf(out->stream, "%s%s", out->separator, text);
    out->ok &= text && !ferror(out->stream);
    out->separator = ",\n";
    free(text);
}

static void set(writer *out, json_t *object, const char *key, json_t *value)
{
    out->ok &= json_object_set_new(object, key, value) == 0;
}

static void append(writer *out, json_t *array, json_t *value)
{
    out->ok &= json_array_append_new(array, value) == 0;
}

static double microseconds(int64_t nanoseconds)
{
    return (double)nanoseconds / 1e3;
}

static void emit_metadata(writer *out, const char *name, size_t thread, json_t *args)
{
    emit(out, json_pack("{ss ss si sI so}", "ph", "M", "name", name, "pid", out->process, "tid",
                        (json_int_t)thread, "args", args));
}

static void emit_slice(writer *out, const char *category, const char *name, uint32_t lane, sw_interval span,
                       json_t *args)
{
    emit(out, json_pack("{ss ss ss si sI sf sf so}", "ph", "X", "cat", category, "name",
                        sw_text_valid(name).text, "pid", out->process, "tid", (json_int_t)lane + 1, "ts",
                        microseconds(span.start - out->run->origin), "dur",
                        microseconds(span.end - span.start), "args", args));
}

static json_t *describe_step(writer *out, const sw_step_record *step)
{
    const sw_label_texts *label = sw_labels_get(&out->run->labels, step->label);
    json_t *object = json_pack("{ss sI}", "function", sw_text_valid(label->function).text, "items",
                               (json_int_t)step->items);
    if (*label->name)
        set(out, object, "name", json_string(sw_text_valid(label->name).text));
    if (*label->file)
        set(out, object, "file", json_string(sw_text_valid(label->file).text));
    const struct {
        const char *key;
        json_int_t value;
    } numbers[] = {{"line", label->line},      {"grid", step->grid},   {"block", step->block},
                   {"threads", step->threads}, {"fused", step->fused}, {"grain", (json_int_t)step->grain}};
    for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
        if (numbers[i].value)
            set(out, object, numbers[i].key, json_integer(numbers[i].value));
    if (step->obstacle)
        set(out, object, "obstacle", json_string(sw_text_valid(step->obstacle).text));
    if (step->failed)
        set(out, object, "failed", json_true());
    return object;
}

static json_t *list_arrays(writer *out, const sw_task_record *task, bool written)
{
    json_t *list = json_array();
    for (size_t u = task->first_use; u < task->first_use + task->use_count; u++) {
        const sw_array_use *use = &out->run->uses.items[u];
        if (written ? use->writes : use->reads)
            append(out, list, json_integer((json_int_t)use->array));
    }
    return list;
}

/* Takes `after`. */
static void emit_task(writer *out, const sw_task_record *task, json_t *after)
{
    const sw_step_record *steps = &out->run->steps.items[task->first_step];
    const bool is_group = task->step_count > 1;
    json_t *args = is_group ? json_object() : describe_step(out, steps);
    set(out, args, "task", json_integer((json_int_t)task->id));
    if (task->batch)
        set(out, args, "batch", json_integer((json_int_t)task->batch));
    set(out, args, "submitted", json_real(microseconds(task->submitted - out->run->origin)));
    set(out, args, "reads", list_arrays(out, task, false));
    set(out, args, "writes", list_arrays(out, task, true));
    set(out, args, "after", after);
    set(out, args, "critical", json_boolean(task->critical));
    if (is_group) {
        json_t *list = json_array();
        for (uint32_t s = 0; s < task->step_count; s++)
            append(out, list, describe_step(out, &steps[s]));
        set(out, args, "operations", list);
    }
    char group[32];
    snprintf(group, sizeof group, "group of %u", task->step_count);
    emit_slice(out, "task", is_group ? group : sw_label_title(sw_labels_get(&out->run->labels, steps->label)),
               task->lane, task->span, args);
}

/* A message is also a flow, from the start of its send to the end of its receive. */
static void emit_transfer(writer *out, const sw_transfer_record *transfer)
{
    json_t *args =
        json_pack("{sI sI}", "bytes", (json_int_t)transfer->bytes, "array", (json_int_t)transfer->array);
    if (transfer->message) {
        set(out, args, "message", json_integer((json_int_t)transfer->message));
        set(out, args, "sent", json_boolean(transfer->is_sent));
    }
    emit_slice(out, "transfer", sw_text_of_bytes((double)transfer->bytes).text, transfer->lane,
               transfer->span, args);
    if (transfer->message)
        emit(out, json_pack("{ss ss ss ss sI si sI sf s{}}", "ph", transfer->is_sent ? "s" : "f", "bp", "e",
                            "cat", "message", "name", "message", "id", (json_int_t)transfer->message, "pid",
                            out->process, "tid", (json_int_t)transfer->lane + 1, "ts",
                            microseconds((transfer->is_sent ? transfer->span.start : transfer->span.end) -
                                         out->run->origin),
                            "args"));
}

static void emit_run(writer *out)
{
    const sw_timeline *run = out->run;
    json_t *about =
        json_pack("{ss sI}", "name", sw_text_valid(run->title).text, "dropped", (json_int_t)run->dropped);
    if (run->is_rank) {
        set(out, about, "rank", json_integer(run->rank));
        set(out, about, "epoch", json_integer(run->epoch + (run->origin == INT64_MAX ? 0 : run->origin)));
    }
    emit_metadata(out, "process_name", 0, about);
    emit_metadata(out, "process_sort_index", 0, json_pack("{si}", "sort_index", out->process));
    for (size_t l = 0; l < run->lanes.count; l++)
        emit_metadata(out, "thread_name", l + 1,
                      json_pack("{ss ss}", "name", sw_text_valid(run->lanes.items[l].name).text, "kind",
                                sw_lane_kind_names[run->lanes.items[l].kind]));
    for (size_t t = 0, e = 0; t < run->tasks.count && out->ok; t++) {
        json_t *after = json_array();
        for (const size_t end = sw_timeline_edges_end(run, t, e); e < end; e++)
            append(out, after, json_integer((json_int_t)run->tasks.items[run->edges.items[e].from].id));
        emit_task(out, &run->tasks.items[t], after);
    }
    for (size_t t = 0; t < run->transfers.count && out->ok; t++)
        emit_transfer(out, &run->transfers.items[t]);
}

bool sw_write_chrome(FILE *stream, const sw_timeline *runs, size_t count)
{
    writer out = {.stream = stream, .separator = "\n", .ok = true};
    fputs("{\"displayTimeUnit\":\"ns\",\"otherData\":{\"starweave\":1},\"traceEvents\":[", stream);
    for (out.run = runs; out.process < (int)count; out.run++) {
        out.process++;
        emit_run(&out);
    }
    fputs("\n]}\n", stream);
    return out.ok;
}
