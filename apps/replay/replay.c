/* starweave replay: the gathers and scatters of real applications, submitted as one graph. */
#include "apps/command/measure.h"
#include "apps/replay/chain.h"
#include "apps/replay/job.h"

enum {
    CHAIN_ITEMS = 2000000
};

static size_t budget = (size_t)1 << 30;
static size_t repeats = 3;

static const app_option options[] = {{"memory", "SIZE",
                                      "budget for all patterns' arrays; the largest are cut to fit",
                                      .bytes = &budget, .least = 1, .most = 0x1p48},
                                     {"repeats", "N", "runs of each pattern; its rate is that of the fastest",
                                      .count = &repeats, .least = 1, .most = 1e6},
                                     {0}};

static sw_status report_job(const job *j, app_context *context, bool verified)
{
    const pattern *p = j->pattern;
    const measurement run = measured(j->name);
    const size_t bytes = pattern_accesses(p) * (2 * sizeof(double) + sw_scalar_size(pattern_index_type(p)));
    const double rate = run.seconds > 0 ? 1e-9 * (double)bytes / run.seconds : 0;
    const char *kernel = p->scatters ? "Scatter" : "Gather";
    const bool cut = p->count < p->asked_count;

    if (p->entry == 1)
        app_say(context, "\n%s\n%5s  %-8s%8s%8s%12s%10s  %-9s %s\n", p->file, "entry", "kernel", "offsets",
                "delta", "count", "GB/s", "device", "check");
    app_say(context, "%5zu  %-8s%8zu%8zu%12zu%10.1f  %-9s %s", p->entry, kernel, p->offset_count, p->delta,
            p->count, rate, run.device, verified ? "ok" : "WRONG");
    if (cut)
        app_say(context, ", cut from count %zu to fit --memory", p->asked_count);
    app_say(context, "\n");
    // A file's name that is not UTF-8 becomes null.
    return app_report_row(
        context, "patterns", "{s:o?, s:I, s:s, s:I, s:I, s:I, s:I, s:b, s:I, s:f, s:f, s:s, s:b}", "file",
        json_string(p->file), "entry", (json_int_t)p->entry, "kernel", kernel, "offsets",
        (json_int_t)p->offset_count, "delta", (json_int_t)p->delta, "count", (json_int_t)p->count,
        "asked_count", (json_int_t)p->asked_count, "cut", cut, "bytes", (json_int_t)bytes, "seconds",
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
    SW_TRY(app_runner(context, &runner));
    SW_TRY(sw_queue_create(runner, NULL, &queue));
    for (size_t i = 0; i < list->count; i++) {
        SW_TRY(job_create(&jobs[i], runner, &list->items[i], i + 1));
        app_progress("preparing patterns", i + 1, list->count);
    }
    if (with_chain)
        SW_TRY(chain_create(&c, context, runner, CHAIN_ITEMS));

    double seconds = 0;
    SW_TRY(measure_begin(context));
    for (size_t repeat = 0; repeat < repeats; repeat++) {
        for (size_t i = 0; i < list->count; i++)
            SW_TRY(job_submit(&jobs[i], queue));
        if (with_chain)
            SW_TRY(chain_submit(&c, queue));
    }
    SW_TRY(measure_end(context, queue, &seconds));

    uint64_t checksum = 0;
    app_say(context, "%zu patterns, %zu times each, as one graph in %.3f s, within a memory budget of %s\n",
            list->count, repeats, seconds, app_bytes(budget).text);
    SW_TRY(check_jobs(jobs, list->count, context, &checksum));
    if (with_chain)
        SW_TRY(chain_check(&c, context));
    app_say(context, "\n");
    return checksum_report(context, checksum);
}

static sw_status run(app_context *context)
{
    pattern_list *list = app_alloc(context, 1, sizeof *list);
    job *jobs = app_alloc(context, PATTERN_MOST_ENTRIES, sizeof *jobs);
    if (!list || !jobs)
        return SW_ERROR_MEMORY;
    for (size_t i = 0; i < context->operand_count; i++)
        SW_TRY(patterns_read(context, list, context->operands[i]));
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
        "Limits: 16 MiB and 2048 levels of nesting in a file, and 4096 entries in a run.\n"
        "With no file, it runs built-in patterns and a chain of filter_indexes, gather and scatter.",
    .operands = "[FILE.json]...",
    .options = options,
    .run = run};
