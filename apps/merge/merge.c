/* starweave merge: one timeline from several traces. */
#include "apps/command/app.h"

static const char *output = "timeline.html";

static const app_option options[] = {
    {"output", "FILE", "the .html, .json or .dot file to write", .text = &output}, {0}};

static sw_status run(app_context *context)
{
    if (context->operand_count == 0)
        return app_fail(SW_ERROR_ARGUMENT, "name at least one .json trace");
    SW_TRY(sw_trace_merge(output, (const char *const *)context->operands, context->operand_count));
    app_say(context, "wrote %s\n", output);
    return SW_OK;
}

const app merge_app = {
    .name = "merge",
    .summary = "put several traces, such as those of an MPI job's ranks, in one timeline",
    .description =
        "The ranks of one job are put in rank order on one clock, and their messages are joined. Other\n"
        "traces stand one above the other, each from its own time 0.",
    .operands = "TRACE.json...",
    .options = options,
    .run = run};
