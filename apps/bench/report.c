#include "apps/bench/report.h"

#include <math.h>
#include <string.h>

#define POINT_COLUMNS "%-4s %-32s %9s "

const char *bench_text(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

double bench_number(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

bench_phrase bench_value_phrase(const json_t *object)
{
    const double value = bench_number(object, "value");
    bench_phrase phrase;
    snprintf(phrase.text, sizeof phrase.text, "%.*f", (value < 100) + (value < 10) + (value < 1), value);
    return phrase;
}

bench_phrase bench_target_phrase(const json_t *baseline)
{
    const double most = bench_number(baseline, "at_most");
    const double least = bench_number(baseline, "at_least");
    bench_phrase phrase = {""};
    if (most > 0 || least > 0)
        snprintf(phrase.text, sizeof phrase.text, "%s %.2f", most > 0 ? "<=" : ">=", most > 0 ? most : least);
    return phrase;
}

bench_phrase bench_ratio_phrase(const json_t *baseline)
{
    static const double rounding = 0.005;
    const double ratio = bench_number(baseline, "ratio");
    const double target = bench_number(baseline, "at_most") + bench_number(baseline, "at_least");
    bench_phrase phrase;
    snprintf(phrase.text, sizeof phrase.text, "%.*f", target > 0 && fabs(ratio - target) < rounding ? 3 : 2,
             ratio);
    return phrase;
}

const char *bench_grade(const json_t *row, const json_t *baseline)
{
    const json_t *met = json_object_get(baseline, "met");
    if (strcmp(bench_text(row, "status"), "wrong") == 0)
        return "WRONG RESULT";
    return !met ? "" : json_is_true(met) ? "met" : "missed";
}

bench_phrase bench_size_phrase(const json_t *row)
{
    const json_int_t bytes = json_integer_value(json_object_get(row, "bytes"));
    bench_phrase phrase;
    snprintf(phrase.text, sizeof phrase.text, "%s", bytes > 0 ? app_bytes((size_t)bytes).text : "");
    return phrase;
}

bench_phrase bench_machine_phrase(const json_t *report)
{
    const double threads = bench_number(report, "threads");
    const char *gpu = bench_text(report, "gpu");
    bench_phrase phrase;
    snprintf(phrase.text, sizeof phrase.text, "%s, %.0f thread%s with %s kernels; %s; scheduler %s",
             bench_text(report, "processor"), threads, threads > 1 ? "s" : "",
             bench_text(report, "vector_level"), *gpu ? gpu : "no GPU", bench_text(report, "scheduler"));
    return phrase;
}

sw_status bench_report_start(app_context *context, json_t *machine)
{
    SW_TRY(app_report(context, "o", machine));
    app_say(context, "%s\n\n" POINT_COLUMNS "%9s %-5s  %-20s %9s %6s %7s\n",
            bench_machine_phrase(context->report).text, "side", "row", "size", "Starweave", "", "baseline",
            "", "ratio", "target");
    return app_report(context, "{s:[]}", "rows");
}

sw_status bench_report_row(app_context *context, json_t *row)
{
    SW_TRY(app_report_row(context, "rows", "o", row));
    app_say(context, POINT_COLUMNS, bench_text(row, "side"), bench_text(row, "name"),
            bench_size_phrase(row).text);
    const json_t *baselines = json_object_get(row, "baselines");
    if (json_array_size(baselines) == 0)
        app_say(context, "skipped: %s\n", bench_text(row, "reason"));
    for (size_t i = 0; i < json_array_size(baselines); i++) {
        const json_t *baseline = json_array_get(baselines, i);
        if (i == 0)
            app_say(context, "%9s %-5s", bench_value_phrase(row).text, bench_text(row, "unit"));
        else
            app_say(context, POINT_COLUMNS "%15s", "", "", "", "");
        app_say(context, "  %-20s %9s %6s", bench_text(baseline, "name"), bench_value_phrase(baseline).text,
                bench_ratio_phrase(baseline).text);
        if (*bench_grade(row, baseline))
            app_say(context, " %7s  %s", bench_target_phrase(baseline).text, bench_grade(row, baseline));
        app_say(context, "\n");
    }
    if (*bench_text(row, "machine"))
        app_say(context, "     measured on %s\n", bench_text(row, "machine"));
    return SW_OK;
}

sw_status bench_report_end(app_context *context)
{
    static const char *const statuses[] = {"met", "missed", "ungraded", "skipped", "wrong"};
    const json_t *rows = json_object_get(context->report, "rows");
    for (size_t status = 0; status < APP_COUNT_OF(statuses); status++) {
        int count = 0;
        for (size_t at = 0; at < json_array_size(rows); at++)
            count += strcmp(bench_text(json_array_get(rows, at), "status"), statuses[status]) == 0;
        app_say(context, "%s%d %s", status ? ", " : "\n", count, statuses[status]);
        SW_TRY(app_report(context, "{s:i}", statuses[status], count));
    }
    app_say(context, "\n");
    return app_verdict(context, bench_number(context->report, "wrong") < 1);
}
