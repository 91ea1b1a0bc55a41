/* The rows as Markdown, with a line for each baseline. */
#include "apps/bench/report.h"

#include <string.h>

static void write_row(FILE *file, const json_t *row)
{
    const json_t *baselines = json_object_get(row, "baselines");
    fprintf(file, "| `%s` | %s ", bench_text(row, "name"), bench_size_phrase(row).text);
    if (json_array_size(baselines) == 0)
        fprintf(file, "| | | | | | skipped: %s |\n", bench_text(row, "reason"));
    for (size_t i = 0; i < json_array_size(baselines); i++) {
        const json_t *baseline = json_array_get(baselines, i);
        const char *grade = bench_grade(row, baseline);
        const char *stress = *grade && strcmp(grade, "met") != 0 ? "**" : "";
        if (i == 0)
            fprintf(file, "| %s %s ", bench_value_phrase(row).text, bench_text(row, "unit"));
        else
            fputs("| | | ", file);
        fprintf(file, "| %s | %s | %.2f | %s | %s%s%s |\n", bench_text(baseline, "name"),
                bench_value_phrase(baseline).text, bench_number(baseline, "ratio"),
                bench_target_phrase(baseline).text, stress, grade, stress);
    }
    if (*bench_text(row, "machine"))
        fprintf(file, "| | | | measured on %s | | | | |\n", bench_text(row, "machine"));
}

void bench_markdown(FILE *file, const json_t *report)
{
    static const char *const titles[] = {
        [PLACE_CPU] = "CPU", [PLACE_GPU] = "GPU", [PLACE_AUTO] = "Automatic placement"};
    static const bench_place order[] = {PLACE_GPU, PLACE_CPU, PLACE_AUTO};
    const json_t *rows = json_object_get(report, "rows");
    fprintf(file, "%s.\n\nRows: %.0f met, %.0f missed, %.0f ungraded, %.0f skipped, %.0f wrong.\n",
            bench_machine_phrase(report).text, bench_number(report, "met"), bench_number(report, "missed"),
            bench_number(report, "ungraded"), bench_number(report, "skipped"), bench_number(report, "wrong"));
    for (size_t i = 0; i < APP_COUNT_OF(order); i++) {
        bool has_heading = false;
        for (size_t at = 0; at < json_array_size(rows); at++) {
            const json_t *row = json_array_get(rows, at);
            if (strcmp(bench_text(row, "side"), bench_place_name(order[i])) != 0)
                continue;
            if (!has_heading)
                fprintf(file,
                        "\n### %s\n\n| row | size | Starweave | baseline | its figure | ratio | target | |\n"
                        "| --- | --: | --: | --- | --: | --: | --- | --- |\n",
                        titles[order[i]]);
            has_heading = true;
            write_row(file, row);
        }
    }
}
