/* Printing the profile's tables, from its public rows. */
#include "codelets/base/fp_environment.h"
#include "lib/base/error.h"
#include "lib/profile/text.h"

#include <errno.h>
#include <inttypes.h>
#include <starweave/profile.h>
#include <stdlib.h>
#include <string.h>

static double percent(double part, double whole)
{
    return whole > 0 ? 100 * part / whole : 0;
}

static int most_costly_first(const void *one, const void *other)
{
    const double a = ((const sw_profile_operation *)one)->seconds;
    const double b = ((const sw_profile_operation *)other)->seconds;
    return (a < b) - (a > b);
}

static sw_text title_of(const sw_profile_label *label)
{
    sw_text title;
    snprintf(title.text, sizeof title.text, *label->name ? "%s \"%s\"" : "%s%s", label->function,
             label->name);
    return sw_text_printable(title.text);
}

static void print_operation(FILE *stream, const sw_profile_operation *row, size_t width, double all_seconds)
{
    const sw_text title = title_of(&row->label);
    const double launches = (double)row->launches;
    fprintf(stream, "%s%*s %9" PRIu64 " %6.0f%% %12.0f %9s %5.1f%% %9s %9s %9s", title.text,
            (int)(width - title.characters), "", row->launches, percent((double)row->gpu_launches, launches),
            (double)row->items / launches, sw_text_of_seconds(row->seconds).text,
            percent(row->seconds, all_seconds), sw_text_of_seconds(row->seconds / launches).text,
            sw_text_of_seconds(row->shortest_seconds).text, sw_text_of_seconds(row->longest_seconds).text);
    if (row->label.file)
        fprintf(stream, "  %s:%d", sw_text_printable(row->label.file).text, row->label.line);
    if (row->failed_launches)
        fprintf(stream, "  (%" PRIu64 " failed)", row->failed_launches);
    fputc('\n', stream);
}

static void print_fusion(FILE *stream, const sw_profile_operation *rows, size_t count, size_t width)
{
    bool has_heading = false;
    for (const sw_profile_operation *row = rows; row < rows + count; row++) {
        if (!row->fused_launches && !row->obstacle)
            continue;
        if (!has_heading)
            fprintf(stream, "\n%-*s %9s  %s\n", (int)width, "fusion", "fused",
                    "kept from the operation before it, because");
        has_heading = true;
        const sw_text title = title_of(&row->label);
        fprintf(stream, "%s%*s %8.0f%%%s%s\n", title.text, (int)(width - title.characters), "",
                percent((double)row->fused_launches, (double)row->launches), row->obstacle ? "  " : "",
                row->obstacle ? sw_text_printable(row->obstacle).text : "");
    }
}

static sw_status print_operations(FILE *stream, const sw_profile_summary *summary)
{
    if (summary->operation_count == 0)
        return SW_OK;
    sw_profile_operation *rows = calloc(summary->operation_count, sizeof *rows);
    if (!rows)
        return SW_FAIL(SW_ERROR_MEMORY, "sw_profile_print: out of memory");
    size_t width = strlen("operation");
    size_t count = 0;
    for (; count < summary->operation_count && sw_profile_get_operation(count, &rows[count]) == SW_OK;
         count++) {
        const size_t characters = title_of(&rows[count].label).characters;
        width = characters > width ? characters : width;
    }
    qsort(rows, count, sizeof *rows, most_costly_first);
    fprintf(stream, "\n%-*s %9s %7s %12s %9s %6s %9s %9s %9s  %s\n", (int)width, "operation", "launches",
            "on GPU", "mean items", "time", "share", "mean", "shortest", "longest", "source");
    for (size_t i = 0; i < count; i++)
        print_operation(stream, &rows[i], width, summary->command_seconds);
    print_fusion(stream, rows, count, width);
    free(rows);
    return SW_OK;
}

static void print_workers(FILE *stream, const sw_profile_summary *summary)
{
    if (summary->worker_count)
        fprintf(stream, "\n%-9s %9s %9s %6s %9s\n", "worker", "tasks", "busy", "share", "idle");
    sw_profile_worker row;
    for (size_t i = 0; i < summary->worker_count && sw_profile_get_worker(i, &row) == SW_OK; i++)
        fprintf(stream, "%-9s %9" PRIu64 " %9s %5.1f%% %9s\n", row.device, row.tasks,
                sw_text_of_seconds(row.busy_seconds).text,
                percent(row.busy_seconds, summary->command_seconds),
                sw_text_of_seconds(row.idle_seconds).text);
}

static void print_routes(FILE *stream, const sw_profile_summary *summary)
{
    if (summary->route_count)
        fprintf(stream, "\n%-9s %-9s %9s %9s %9s %11s\n", "from", "to", "transfers", "bytes", "time", "rate");
    sw_profile_route row;
    for (size_t i = 0; i < summary->route_count && sw_profile_get_route(i, &row) == SW_OK; i++)
        fprintf(stream, "%-9s %-9s %9" PRIu64 " %9s %9s %9s/s\n", row.from, row.to, row.transfers,
                sw_text_of_bytes((double)row.bytes).text, sw_text_of_seconds(row.seconds).text,
                sw_text_of_bytes(row.seconds > 0 ? (double)row.bytes / row.seconds : 0).text);
}

static void print_arrays(FILE *stream, const sw_profile_summary *summary)
{
    if (summary->array_count)
        fprintf(stream,
                "\nThese wrapped arrays keep moving. Each wait brings one home, unless sw_array_set_resident "
                "lets it stay.\n%-18s %9s %9s %9s %9s  %s\n",
                "memory", "out", "home", "bytes", "time", "first used as");
    sw_profile_array row;
    for (size_t i = 0; i < summary->array_count && sw_profile_get_array(i, &row) == SW_OK; i++) {
        fprintf(stream, "%-18p %9" PRIu64 " %9" PRIu64 " %9s %9s", row.memory, row.transfers_out,
                row.transfers_home, sw_text_of_bytes((double)row.bytes).text,
                sw_text_of_seconds(row.seconds).text);
        if (*row.operand)
            fprintf(stream, "  %s of %s", sw_text_printable(row.operand).text, title_of(&row.user).text);
        if (row.user.file)
            fprintf(stream, "  %s:%d", sw_text_printable(row.user.file).text, row.user.line);
        fputc('\n', stream);
    }
}

sw_status sw_profile_print(FILE *stream)
{
    SW_DEFAULT_FP_ENVIRONMENT();
    SW_REQUIRE(stream);
    sw_profile_summary summary;
    SW_TRY(sw_profile_get_summary(&summary));
    fprintf(stream,
            "Profile of %s: %" PRIu64 " launches in %" PRIu64 " tasks took %s; %" PRIu64
            " transfers moved %s\n",
            sw_text_of_seconds(summary.seconds).text, summary.launches, summary.tasks,
            sw_text_of_seconds(summary.command_seconds).text, summary.transfers,
            sw_text_of_bytes((double)summary.transferred_bytes).text);
    SW_TRY(print_operations(stream, &summary));
    print_workers(stream, &summary);
    print_routes(stream, &summary);
    print_arrays(stream, &summary);
    if (fflush(stream) != 0 || ferror(stream))
        return SW_FAIL(SW_ERROR_IO, "%s: cannot write to the stream: %s", __func__, strerror(errno));
    return SW_OK;
}
