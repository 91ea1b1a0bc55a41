#include "apps/command/comparison.h"

#include "apps/command/child.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    MOST_RUNS = 256,
    ADDED_WORDS = 8 // the command's name, our options, "--" and the final NULL
};

typedef struct comparison {
    const command_line *line;
    app_context *context;
    bool of_all;
    const char *names[MOST_RUNS];
    size_t count;
    int name_width;
    const json_t *checksum; /* of the first verified run */
    size_t verified_count, refused_count;

    char folder[PATH_MAX]; /* for the children's traces, if there is to be one */
    char *traces[MOST_RUNS];
    size_t trace_count;
} comparison;

bool comparison_is_asked(const char *schedulers)
{
    return schedulers && (strchr(schedulers, ',') || strcmp(schedulers, "all") == 0);
}

static sw_status list_schedulers(comparison *c, const char *list)
{
    c->of_all = strcmp(list, "all") == 0;
    if (c->of_all) {
        while (c->count < MOST_RUNS && sw_scheduler_name(c->count)) {
            c->names[c->count] = sw_scheduler_name(c->count);
            c->count++;
        }
        return SW_OK;
    }
    char *rest = app_alloc(c->context, strlen(list) + 1, 1);
    if (!rest)
        return SW_ERROR_MEMORY;
    memcpy(rest, list, strlen(list) + 1);
    for (const char *name = NULL; (name = strtok_r(rest, ", ", &rest));) {
        if (c->count == MOST_RUNS)
            return app_fail(SW_ERROR_ARGUMENT, "--sched names more than %d schedulers", MOST_RUNS);
        c->names[c->count++] = name;
    }
    return c->count ? SW_OK : app_fail(SW_ERROR_ARGUMENT, "--sched names no scheduler");
}

/* The user's own words, and after them those that override some. */
static sw_status run_child(const comparison *c, const char *name, const char *trace, child *ended)
{
    const command_line *line = c->line;
    const char **argv =
        app_alloc(c->context, line->word_count + c->context->operand_count + ADDED_WORDS, sizeof *argv);
    if (!argv)
        return SW_ERROR_MEMORY;
    size_t count = 0;
    argv[count++] = "starweave";
    for (size_t i = 0; i < line->word_count; i++)
        argv[count++] = line->words[i];
    argv[count++] = "--json";
    argv[count++] = "--sched";
    argv[count++] = name;
    if (trace) {
        argv[count++] = "--trace";
        argv[count++] = trace;
    }
    argv[count++] = "--";
    for (size_t i = 0; i < c->context->operand_count; i++)
        argv[count++] = c->context->operands[i];
    return child_run(ended, (char *const *)argv, line->time_limit);
}

static const char *text_of(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

static double number_of(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

/* Gives the run's status, and for any but "ok" a reason. */
static const char *judge(const comparison *c, const child *ended, json_t **reason)
{
    const json_t *report = ended->report;
    const json_t *checksum = json_object_get(report, "checksum");
    if (ended->timed_out) {
        *reason = json_sprintf("no end within --time-limit, %g s", c->line->time_limit);
        return "hung";
    }
    if (ended->signal) {
        *reason =
            json_sprintf("%s%s%s", strsignal(ended->signal), *ended->complaint ? ": " : "", ended->complaint);
        return "crashed";
    }
    if (*text_of(report, "error")) {
        *reason = json_string(text_of(report, "error"));
        const bool started = json_object_get(report, "scheduler");
        return !started && strcmp(text_of(report, "error_status"), sw_status_name(SW_ERROR_UNAVAILABLE)) == 0
                   ? "refused"
                   : "failed";
    }
    if (ended->exit_status || !report) {
        *reason = json_sprintf("exit status %d: %s", ended->exit_status, ended->complaint);
        return "failed";
    }
    if (c->checksum && !json_equal(c->checksum, checksum)) {
        *reason = json_sprintf("its checksum is %s", text_of(report, "checksum"));
        return "failed";
    }
    return "ok";
}

typedef struct cell {
    char text[128];
} cell;

/* Teams count together, since there may be one per core. */
static cell describe_shares(const json_t *devices)
{
    cell gpus = {""};
    double cpu = 0;
    for (size_t i = 0; i < json_array_size(devices); i++) {
        const json_t *device = json_array_get(devices, i);
        const char *name = text_of(device, "device");
        const double percent = 100 * number_of(device, "share");
        const size_t used = strlen(gpus.text);
        if (strncmp(name, "cpu", strlen("cpu")) == 0)
            cpu += percent;
        else
            snprintf(gpus.text + used, sizeof gpus.text - used, ", %s %.0f%%", name, percent);
    }
    cell all;
    snprintf(all.text, sizeof all.text, "cpu %.0f%%%.100s", cpu, gpus.text);
    return all;
}

static void print_row(const comparison *c, const json_t *row)
{
    const app_context *context = c->context;
    const json_t *devices = json_object_get(row, "devices");
    const double seconds = number_of(row, "seconds");
    app_say(context, "%-*s", c->name_width, text_of(row, "scheduler"));
    if (!json_is_true(json_object_get(row, "verified")))
        app_say(context, "  %s: %s\n", text_of(row, "status"), text_of(row, "error"));
    else if (!devices)
        app_say(context, "%10.4f  %-22s%12s%7s  %s\n", seconds, "-", "-", "-", text_of(row, "checksum"));
    else
        app_say(context, "%10.4f  %-22s%12s%6.0f%%  %s\n", seconds, describe_shares(devices).text,
                app_bytes((size_t)number_of(row, "bytes_transferred")).text,
                100 * number_of(row, "idle_seconds") / (seconds * (double)json_array_size(devices)),
                text_of(row, "checksum"));
}

/* A row is the child's own report, with our verdict, and with the members that every row has. */
static sw_status add_row(comparison *c, const char *name, const child *ended)
{
    json_t *reason = NULL;
    const char *status = judge(c, ended, &reason);
    const bool verified = strcmp(status, "ok") == 0;
    json_t *row = json_pack("{s:s, s:s, s:b, s:o*}", "scheduler", name, "status", status, "verified",
                            verified, "error", reason);
    SW_TRY(app_report_row(c->context, "runs", "o", row));
    json_object_update_missing(row, ended->report);
    if (!json_object_get(row, "seconds"))
        json_object_set_new(row, "seconds", verified ? json_real(ended->seconds) : json_null());
    if (verified && !c->checksum)
        c->checksum = json_object_get(row, "checksum");
    if (!json_object_get(row, "checksum"))
        json_object_set_new(row, "checksum", json_null());
    c->verified_count += verified;
    c->refused_count += strcmp(status, "refused") == 0;
    print_row(c, row);
    return SW_OK;
}

static sw_status run_one(comparison *c, size_t index)
{
    char *trace = NULL;
    if (*c->folder && asprintf(&trace, "%s/%zu.json", c->folder, index) < 0)
        return app_fail(SW_ERROR_MEMORY, "there is no memory for a trace's name");
    child ended = {0};
    const size_t verified_before = c->verified_count;
    sw_status status = run_child(c, c->names[index], trace, &ended);
    if (status == SW_OK)
        status = add_row(c, c->names[index], &ended);
    json_decref(ended.report);
    if (trace && c->verified_count > verified_before) {
        c->traces[c->trace_count++] = trace;
    } else if (trace) {
        unlink(trace);
        free(trace);
    }
    return status;
}

static sw_status run_all(comparison *c)
{
    c->name_width = (int)strlen("scheduler");
    for (size_t i = 0; i < c->count; i++)
        if ((int)strlen(c->names[i]) > c->name_width)
            c->name_width = (int)strlen(c->names[i]);
    app_say(c->context, "%-*s%10s  %-22s%12s%7s  %s\n", c->name_width, "scheduler", "seconds",
            "share of work", "transferred", "idle", "checksum");
    for (size_t i = 0; i < c->count; i++) {
        SW_TRY(run_one(c, i));
        if (c->context->json) // otherwise the rows themselves show the progress
            app_progress("schedulers", i + 1, c->count);
    }
    app_say(c->context, "%zu of %zu verified%s\n", c->verified_count, c->count,
            c->checksum ? ", with one checksum" : "");
    // Whoever asks for all schedulers means those that can run here.
    const size_t excused = c->of_all ? c->refused_count : 0;
    SW_TRY(app_verdict(c->context, c->verified_count > 0 && c->verified_count + excused == c->count));
    if (c->trace_count == 0)
        return SW_OK;
    return sw_trace_merge(c->line->trace, (const char *const *)c->traces, c->trace_count);
}

static sw_status make_trace_folder(comparison *c)
{
    SW_TRY(sw_trace_check_path(c->line->trace));
    const char *parent = getenv("TMPDIR");
    snprintf(c->folder, sizeof c->folder, "%s/starweave-XXXXXX", parent && *parent ? parent : P_tmpdir);
    if (!mkdtemp(c->folder))
        return app_fail(SW_ERROR_IO, "cannot create %s: %s", c->folder, strerror(errno));
    return SW_OK;
}

sw_status comparison_run(const command_line *line, app_context *context)
{
    comparison c = {.line = line, .context = context};
    SW_TRY(list_schedulers(&c, context->runner_options.scheduler));
    if (line->trace)
        SW_TRY(make_trace_folder(&c));
    const sw_status status = run_all(&c);
    for (size_t i = 0; i < c.trace_count; i++) {
        unlink(c.traces[i]);
        free(c.traces[i]);
    }
    if (line->trace)
        rmdir(c.folder);
    return status;
}
