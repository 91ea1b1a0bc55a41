#include "apps/command/app.h"

#include <stdarg.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

struct app_block {
    struct app_block *next;
    void *memory;
};

sw_status app_runner(app_context *context, sw_runner **runner)
{
    if (!context->runner)
        SW_TRY(sw_runner_create(&context->runner_options, &context->runner));
    if (!json_object_get(context->report, "scheduler")) {
        sw_runner_info info;
        SW_TRY(sw_runner_get_info(context->runner, &info));
        SW_TRY(app_report(context, "{s:s, s:s}", "policy", sw_policy_name(info.policy), "scheduler",
                          info.scheduler));
    }
    *runner = context->runner;
    return SW_OK;
}

void *app_alloc(app_context *context, size_t count, size_t size)
{
    struct app_block *block = malloc(sizeof *block);
    void *memory = calloc(count ? count : 1, size);
    if (!block || !memory) {
        free(block);
        free(memory);
        app_fail(SW_ERROR_MEMORY, "there is no memory for %zu items of %zu bytes", count, size);
        return NULL;
    }
    *block = (struct app_block){.next = context->blocks, .memory = memory};
    context->blocks = block;
    return memory;
}

sw_status app_need_memory(double bytes)
{
    const size_t total = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
    if (bytes > (double)total)
        return app_fail(SW_ERROR_MEMORY, "these sizes need about %.3g GiB, but this machine has %s",
                        bytes / 0x1p30, app_bytes(total).text);
    return SW_OK;
}

sw_status app_finish(app_context *context)
{
    // A runner that is refused destruction may still use the blocks.
    SW_TRY(sw_runner_destroy(context->runner));
    context->runner = NULL;
    while (context->blocks) {
        struct app_block *block = context->blocks;
        context->blocks = block->next;
        free(block->memory);
        free(block);
    }
    return SW_OK;
}

void app_say(const app_context *context, const char *format, ...)
{
    if (context->json)
        return;
    va_list arguments;
    va_start(arguments, format);
    vprintf(format, arguments);
    va_end(arguments);
    fflush(stdout);
}

static sw_status check_stored(int failed)
{
    return failed ? app_fail(SW_ERROR_MEMORY, "cannot build the report: memory ran out, or text is not UTF-8")
                  : SW_OK;
}

sw_status app_report(app_context *context, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    json_t *members = json_vpack_ex(NULL, 0, format, arguments);
    va_end(arguments);
    return check_stored(json_object_update_new(context->report, members));
}

sw_status app_report_row(app_context *context, const char *list, const char *format, ...)
{
    if (!json_object_get(context->report, list))
        SW_TRY(app_report(context, "{s:[]}", list));
    va_list arguments;
    va_start(arguments, format);
    json_t *row = json_vpack_ex(NULL, 0, format, arguments);
    va_end(arguments);
    return check_stored(json_array_append_new(json_object_get(context->report, list), row));
}

sw_status app_verdict(app_context *context, bool verified)
{
    context->wrong |= !verified;
    return app_report(context, "{s:b}", "verified", !context->wrong);
}

double app_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

void app_progress(const char *what, size_t done, size_t total)
{
    static const double quiet_seconds = 0.5;
    static const double refresh_seconds = 0.1;
    static double due; // 0 between runs
    static bool shown;
    if (done >= total) {
        if (shown)
            fputs("\r\033[K", stderr);
        shown = false;
        due = 0;
        return;
    }
    const double now = app_now();
    if (due <= 0)
        due = now + quiet_seconds;
    if (now < due)
        return;
    due = now + refresh_seconds;
    shown = isatty(STDERR_FILENO);
    if (shown)
        fprintf(stderr, "\r\033[K%s: %zu of %zu (%.0f%%)", what, done, total,
                100.0 * (double)done / (double)total);
}
