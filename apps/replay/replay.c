/* starweave replay: the gathers and scatters of real applications, submitted as one graph. */
#include "apps/command/measure.h"
#include "apps/replay/chain.h"
#include "apps/replay/job.h"

#include <sys/param.h>

enum {
    CHAIN_ITEMS = 2000000
};

static size_t budget = (size_t)1 << 30;
static size_t repeats = 3;

static const app_option options[] = {
    {"memory", "SIZE", "budget for all patterns' arrays; the largest are cut to fit", .bytes = &budget,
     .least = 1, .most = 0x1p48},
    {"repeats", "N", "runs of each entry that has no nruns; the fastest counts", .count = &repeats,
     .least = 1, .most = PATTERN_MOST_RUNS},
    {0}};

static size_t runs_of(const pattern *p)
{
    return p->runs ? p->runs : repeats;
}

static void say_row(const app_context *context, const pattern *p, double rate, const char *device,
                    bool verified)
{
    char delta[48];
    if (p->kernel == PATTERN_GATHER_SCATTER)
        snprintf(delta, sizeof delta, "%zu,%zu", p->source.delta, p->target.delta);
    else
        snprintf(delta, sizeof delta, "%zu", p->source.offsets ? p->source.delta : p->target.delta);
    if (p->entry == 1)
        app_say(context, "\n%s\n%5s  %-12s%8s %9s%12s%6s%10s  %-9s %s\n", p->file, "entry", "kernel",
                "offsets", "delta", "count", "runs", "GB/s", "device", "check");
    app_say(context, "%5zu  %-12s%8zu %9s%12zu %5zu%10.1f  %-9s %s", p->entry,
            pattern_kernel_names[p->kernel], p->offset_count, delta, p->count, runs_of(p), rate, device,
            verified ? "ok" : "WRONG");
    if (p->count < p->asked_count)
        app_say(context, ", cut from count %zu to fit --memory", p->asked_count);
    if (p->boundary)
        app_say(context, ", offsets modulo %zu", p->boundary);
    if (p->ignored_keys)
        app_say(context, ", no effect from %.200s", p->ignored_keys);
    app_say(context, "\n");
}

/* 0 becomes null. */
static json_t *optional_size(size_t size)
{
    return size ? json_integer((json_int_t)size) : NULL;
}

static json_t *delta_of(const pattern_side *side)
{
    return side->offsets ? json_integer((json_int_t)side->delta) : NULL;
}

static sw_status report_job(const job *j, app_context *context, bool verified)
{
    const pattern *p = j->pattern;
    const measurement run = job_measured(j);
    const size_t bytes = pattern_bytes(p);
    const double rate = run.seconds > 0 ? 1e-9 * (double)bytes / run.seconds : 0;
    say_row(context, p, rate, run.device, verified);
    // A file's name that is not UTF-8 becomes null.
    return app_report_row(
        context, "patterns",
        "{s:o?, s:I, s:s, s:I, s:o, s:o?, s:o?, s:o?, s:I, s:I, s:I, s:b, s:I, s:o, s:I, s:f, s:f, s:s, s:b}",
        "file", json_string(p->file), "entry", (json_int_t)p->entry, "kernel",
        pattern_kernel_names[p->kernel], "offsets", (json_int_t)p->offset_count, "delta",
        delta_of(p->source.offsets ? &p->source : &p->target), "delta_gather", delta_of(&p->source),
        "delta_scatter", delta_of(&p->target), "boundary", optional_size(p->boundary), "wrap",
        (json_int_t)p->wrap, "count", (json_int_t)p->count, "asked_count", (json_int_t)p->asked_count, "cut",
        p->count < p->asked_count, "runs", (json_int_t)runs_of(p), "ignored_keys",
        json_loads(p->ignored_keys ? p->ignored_keys : "[]", 0, NULL), "bytes", (json_int_t)bytes, "seconds",
        run.seconds, "gb_per_second", rate, "device", run.device, "verified", verified);
}

static sw_status check_jobs(const job *jobs, size_t count, app_context *context, uint64_t *checksum)
{
    for (size_t i = 0; i < count; i++) {
        bool verified = false;
        SW_TRY(job_check(&jobs[i], context, checksum, &verified));
        SW_TRY(report_job(&jobs[i], context, verified));
        SW_TRY(app_verdict(context, verified));
    }
    return SW_OK;
}

static sw_status replay(app_context *context, const pattern_list *list, job *jobs, bool with_chain)
{
    sw_runner *runner = NULL;
    sw_queue *queue = NULL;
    chain c = {0};
    size_t most_runs = 0;
    SW_TRY(app_runner(context, &runner));
    SW_TRY(sw_queue_create(runner, NULL, &queue));
    for (size_t i = 0; i < list->count; i++) {
        SW_TRY(job_create(&jobs[i], runner, &list->items[i], i + 1));
        most_runs = MAX(most_runs, runs_of(&list->items[i]));
        app_progress("preparing patterns", i + 1, list->count);
    }
    if (with_chain)
        SW_TRY(chain_create(&c, context, runner, CHAIN_ITEMS));

    double seconds = 0;
    SW_TRY(measure_begin(context, MEASURE_OPERATIONS));
    for (size_t repeat = 0; repeat < most_runs; repeat++) {
        for (size_t i = 0; i < list->count; i++)
            if (repeat < runs_of(&list->items[i]))
                SW_TRY(job_submit(&jobs[i], queue));
        if (with_chain)
            SW_TRY(chain_submit(&c, queue));
    }
    SW_TRY(measure_end(context, queue, &seconds));

    uint64_t checksum = 0;
    app_say(context, "%zu patterns as one graph in %.3f s, within a memory budget of %s\n", list->count,
            seconds, app_bytes(budget).text);
    SW_TRY(check_jobs(jobs, list->count, context, &checksum));
    if (with_chain)
        SW_TRY(chain_check(&c, context));
    app_say(context, "\n");
    return checksum_report(context, "plain loops", checksum);
}

static sw_status run(app_context *context)
{
    pattern_list *list = app_alloc(context, 1, sizeof *list);
    job *jobs = app_alloc(context, PATTERN_MOST_ENTRIES, sizeof *jobs);
    if (!list || !jobs)
        return SW_ERROR_MEMORY;
    size_t room = budget;
    for (size_t i = 0; i < context->operand_count; i++)
        SW_TRY(patterns_read(context, list, context->operands[i], &room));
    if (context->operand_count == 0)
        patterns_add_built_in(list);
    SW_TRY(patterns_fit(list, budget));
    SW_TRY(app_report(context, "{s:I, s:I}", "memory_budget", (json_int_t)budget, "repeats",
                      (json_int_t)repeats));
    return replay(context, list, jobs, context->operand_count == 0);
}

const app replay_app = {
    .name = "replay",
    .summary = "run and check the gather and scatter patterns of applications",
    .description =
        "Runs the patterns in Spatter files as one graph, checks every result against a plain loop, and "
        "prints\n"
        "each one's rate and device. A file is a JSON list of entries such as\n"
        "  {\"kernel\": \"Gather\", \"pattern\": [0, 8, 16], \"delta\": 1, \"count\": 1000}\n"
        "  {\"kernel\": \"GS\", \"pattern-gather\": \"UNIFORM:8:4:NR\", \"pattern-scatter\": "
        "\"MS1:8:4:32\"}\n"
        "The kernels are Gather, Scatter, GS, MultiGather and MultiScatter. Defaults are Spatter's.\n"
        "Limits: 16 MiB and 2048 levels of nesting in a file, and 4096 entries in a run.\n"
        "With no file, it runs built-in patterns and a chain of filter_indexes, gather and scatter.",
    .operands = "[FILE.json]...",
    .options = options,
    .run = run};
