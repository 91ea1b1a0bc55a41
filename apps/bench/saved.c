/* Reports from earlier runs, merged into one. The first names the machine, and a row from any other says so.
 */
#include "apps/bench/report.h"

#include <string.h>

static bool is_row(json_t *row)
{
    const char *text = NULL;
    return json_unpack(row, "{s:s, s:s, s:s}", "name", &text, "side", &text, "status", &text) == 0 &&
           json_array_size(json_object_get(row, "baselines")) <= MOST_COMPARISONS;
}

/* `merged` keeps its keys in the order of their first appearance. */
static sw_status merge_row(json_t *merged, json_t *row)
{
    char key[2 * sizeof(bench_phrase)];
    snprintf(key, sizeof key, "%s %s %.0f", bench_text(row, "side"), bench_text(row, "name"),
             bench_number(row, "bytes"));
    if (json_object_get(merged, key) && strcmp(bench_text(row, "status"), "skipped") == 0)
        return SW_OK;
    return json_object_set(merged, key, row) == 0 ? SW_OK : app_fail(SW_ERROR_MEMORY, "out of memory");
}

static sw_status merge_report(const char *path, json_t *report, json_t *machine, json_t *merged)
{
    static const char *const machine_keys[] = {"processor", "threads", "vector_level", "gpu", "scheduler"};
    const json_t *rows = json_object_get(report, "rows");
    if (!json_is_array(rows) || !*bench_text(report, "processor"))
        return app_fail(SW_ERROR_ARGUMENT, "%s is not a report of starweave bench --json", path);
    const bool is_first = json_object_size(machine) == 0;
    for (size_t i = 0; i < APP_COUNT_OF(machine_keys) && is_first; i++) {
        json_t *value = json_object_get(report, machine_keys[i]);
        if (value && json_object_set(machine, machine_keys[i], value) != 0)
            return app_fail(SW_ERROR_MEMORY, "out of memory");
    }
    const bench_phrase its_machine = bench_machine_phrase(report);
    const bool is_foreign = strcmp(its_machine.text, bench_machine_phrase(machine).text) != 0;
    for (size_t at = 0; at < json_array_size(rows); at++) {
        json_t *row = json_array_get(rows, at);
        if (!is_row(row))
            return app_fail(SW_ERROR_ARGUMENT, "%s: rows[%zu] is not a row of starweave bench", path, at);
        if (is_foreign && json_object_set_new(row, "machine", json_string(its_machine.text)) != 0)
            return app_fail(SW_ERROR_ARGUMENT, "%s: the description of its machine is too long", path);
        SW_TRY(merge_row(merged, row));
    }
    return SW_OK;
}

/* Reports and removes the rows with this side and name, or all that are left if `name` is NULL. */
static sw_status take_rows(app_context *context, json_t *merged, const char *side, const char *name)
{
    const char *key = NULL;
    json_t *row = NULL;
    void *next = NULL;
    json_object_foreach_safe(merged, next, key, row)
    {
        if (name &&
            (strcmp(bench_text(row, "name"), name) != 0 || strcmp(bench_text(row, "side"), side) != 0))
            continue;
        SW_TRY(bench_report_row(context, json_incref(row)));
        json_object_del(merged, key);
    }
    return SW_OK;
}

static sw_status report_files(app_context *context, json_t *machine, json_t *merged)
{
    for (size_t i = 0; i < context->operand_count; i++) {
        json_error_t error;
        json_t *report = json_load_file(context->operands[i], 0, &error);
        if (!report)
            return app_fail(SW_ERROR_IO, "%s: %s", context->operands[i], error.text);
        const sw_status status = merge_report(context->operands[i], report, machine, merged);
        json_decref(report);
        SW_TRY(status);
    }
    SW_TRY(bench_report_start(context, json_incref(machine)));
    for (bench_place place = 0; place < PLACE_COUNT; place++)
        for (size_t number = 0; bench_row_at(number); number++)
            SW_TRY(take_rows(context, merged, bench_place_name(place), bench_row_at(number)->name));
    SW_TRY(take_rows(context, merged, NULL, NULL));
    return bench_report_end(context);
}

sw_status bench_report_saved(app_context *context)
{
    json_t *machine = json_object();
    json_t *merged = json_object();
    const sw_status status = machine && merged ? report_files(context, machine, merged)
                                               : app_fail(SW_ERROR_MEMORY, "out of memory");
    json_decref(machine);
    json_decref(merged);
    return status;
}
