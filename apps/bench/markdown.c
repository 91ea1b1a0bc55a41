/* The rows as Markdown, with a line for each baseline. */
#include "apps/bench/report.h"

#include <string.h>

enum {
    MOST_MACHINES = 16
};

/* The machines that some rows were measured on, in place of the report's own. */
typedef struct machine_list {
    const char *names[MOST_MACHINES];
    int count;
} machine_list;

/* A row's machine by its number, counted from 1 and added if it is new. 0 if it has no number. */
static int number_machine(machine_list *machines, const json_t *row)
{
    const char *name = bench_text(row, "machine");
    for (int i = 0; i < machines->count; i++)
        if (strcmp(machines->names[i], name) == 0)
            return i + 1;
    if (!*name || machines->count == MOST_MACHINES)
        return 0;
    machines->names[machines->count] = name;
    return ++machines->count;
}

static void write_row(FILE *file, const json_t *row, int machine)
{
    const json_t *baselines = json_object_get(row, "baselines");
    fprintf(file, "| `%s` ", bench_text(row, "name"));
    if (machine)
        fprintf(file, "(%d) ", machine);
    else if (*bench_text(row, "machine"))
        fprintf(file, "(%s) ", bench_text(row, "machine"));
    fprintf(file, "| %s ", bench_size_phrase(row).text);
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
        fprintf(file, "| %s | %s | %s | %s | %s%s%s |\n", bench_text(baseline, "name"),
                bench_value_phrase(baseline).text, bench_ratio_phrase(baseline).text,
                bench_target_phrase(baseline).text, stress, grade, stress);
    }
}

void bench_markdown(FILE *file, const json_t *report)
{
    static const char *const titles[] = {
        [PLACE_CPU] = "CPU", [PLACE_GPU] = "GPU", [PLACE_AUTO] = "Automatic placement"};
    static const bench_place order[] = {PLACE_GPU, PLACE_CPU, PLACE_AUTO};
    const json_t *rows = json_object_get(report, "rows");
    machine_list machines = {0};
    for (size_t at = 0; at < json_array_size(rows); at++)
        number_machine(&machines, json_array_get(rows, at));
    fprintf(file, "%s.\n\n", bench_machine_phrase(report).text);
    for (int i = 0; i < machines.count; i++)
        fprintf(file, "Rows marked (%d): %s.\n\n", i + 1, machines.names[i]);
    fprintf(file, "Rows: %.0f met, %.0f missed, %.0f ungraded, %.0f skipped, %.0f wrong.\n",
            bench_number(report, "met"), bench_number(report, "missed"), bench_number(report, "ungraded"),
            bench_number(report, "skipped"), bench_number(report, "wrong"));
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
            write_row(file, row, number_machine(&machines, row));
        }
    }
}
