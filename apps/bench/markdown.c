/* The rows as Markdown: whole, or summed up by group. */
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

static machine_list write_preface(FILE *file, const json_t *report)
{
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
    return machines;
}

static void write_machine(FILE *file, const json_t *row, int machine)
{
    if (machine)
        fprintf(file, "(%d) ", machine);
    else if (*bench_text(row, "machine"))
        fprintf(file, "(%s) ", bench_text(row, "machine"));
}

static void write_row(FILE *file, const json_t *row, int machine)
{
    const json_t *baselines = json_object_get(row, "baselines");
    fprintf(file, "| `%s` ", bench_text(row, "name"));
    write_machine(file, row, machine);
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
    machine_list machines = write_preface(file, report);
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

/* Neighbouring rows of one side, unit and machine, whose names agree up to the first slash, or the second
 * for whole programs. */
typedef struct row_group {
    const json_t *rows;
    size_t begin;
    size_t end;
} row_group;

static bool same(const json_t *one, const json_t *other, const char *key)
{
    return strcmp(bench_text(one, key), bench_text(other, key)) == 0;
}

/* The length of the whole parts that two names start with, within the first `most` characters. */
static size_t shared_length(const char *one, const char *other, size_t most)
{
    size_t shared = 0;
    for (size_t at = 0; at <= most; at++) {
        if (strchr("/", one[at]) && strchr("/", other[at]))
            shared = at;
        if (!one[at] || one[at] != other[at])
            break;
    }
    return shared;
}

static bool belong_together(const json_t *one, const json_t *other)
{
    const char *name = bench_text(one, "name");
    const bool is_program = strstr(name, "apps/") == name || strstr(name, "mpi/") == name;
    return same(one, other, "side") && same(one, other, "unit") && same(one, other, "machine") &&
           shared_length(name, bench_text(other, "name"), SIZE_MAX) > (is_program ? strcspn(name, "/") : 0);
}

static bool is_graded(const json_t *baseline)
{
    return json_object_get(baseline, "met") != NULL;
}

/* The row's baseline that belongs on one line with `like`, or NULL. Of a row with a target, only the graded
 * baselines are shown. */
static const json_t *baseline_like(const json_t *row, const json_t *like)
{
    if (!is_graded(like) && strcmp(bench_text(row, "status"), "ungraded") != 0 &&
        strcmp(bench_text(row, "status"), "wrong") != 0)
        return NULL;
    const json_t *baselines = json_object_get(row, "baselines");
    for (size_t i = 0; i < json_array_size(baselines); i++) {
        const json_t *baseline = json_array_get(baselines, i);
        if (same(baseline, like, "name") && is_graded(baseline) == is_graded(like))
            return baseline;
    }
    return NULL;
}

/* The objects in which some number is least and greatest. */
typedef struct extremes {
    const json_t *least;
    const json_t *greatest;
} extremes;

static void widen(extremes *range, const json_t *object, const char *key)
{
    if (!json_object_get(object, key))
        return;
    if (!range->least || bench_number(object, key) < bench_number(range->least, key))
        range->least = object;
    if (!range->greatest || bench_number(object, key) > bench_number(range->greatest, key))
        range->greatest = object;
}

static void write_range(FILE *file, extremes range, bench_phrase (*phrase)(const json_t *object))
{
    if (!range.least)
        return;
    fprintf(file, "%s ", phrase(range.least).text);
    if (strcmp(phrase(range.least).text, phrase(range.greatest).text) != 0)
        fprintf(file, "to %s ", phrase(range.greatest).text);
}

static void write_misses(FILE *file, row_group group, const json_t *like)
{
    for (size_t at = group.begin; at < group.end; at++) {
        const json_t *row = json_array_get(group.rows, at);
        const json_t *baseline = baseline_like(row, like);
        const char *grade = baseline ? bench_grade(row, baseline) : "";
        if (!*grade || strcmp(grade, "met") == 0)
            continue;
        const bench_phrase size = bench_size_phrase(row);
        fprintf(file, "; **%s** `%s`%s%s: %s", grade, bench_text(row, "name"), *size.text ? " at " : "",
                size.text, bench_ratio_phrase(baseline).text);
    }
}

/* The group's first row is the first that has this baseline. */
static void write_line(FILE *file, row_group group, const json_t *like, int machine)
{
    const json_t *first = json_array_get(group.rows, group.begin);
    const char *name = bench_text(first, "name");
    size_t length = strlen(name);
    extremes sizes = {0}, values = {0}, ratios = {0}, targets = {0};
    int graded = 0, met = 0;
    for (size_t at = group.begin; at < group.end; at++) {
        const json_t *row = json_array_get(group.rows, at);
        const json_t *baseline = baseline_like(row, like);
        if (!baseline)
            continue;
        length = shared_length(name, bench_text(row, "name"), length);
        widen(&sizes, row, "bytes");
        widen(&values, row, "value");
        widen(&ratios, baseline, "ratio");
        widen(&targets, baseline, json_object_get(baseline, "at_most") ? "at_most" : "at_least");
        graded += *bench_grade(row, baseline) != '\0';
        met += strcmp(bench_grade(row, baseline), "met") == 0;
    }
    fprintf(file, "| %s | `%.*s` ", bench_text(first, "side"), (int)length, name);
    write_machine(file, first, machine);
    fputs("| ", file);
    write_range(file, sizes, bench_size_phrase);
    fputs("| ", file);
    write_range(file, values, bench_value_phrase);
    fprintf(file, "%s | %s | ", bench_text(first, "unit"), bench_text(like, "name"));
    write_range(file, ratios, bench_ratio_phrase);
    fputs("| ", file);
    write_range(file, targets, bench_target_phrase);
    fputs("| ", file);
    if (graded > 0)
        fprintf(file, "%d of %d", met, graded);
    write_misses(file, group, like);
    fputs(" |\n", file);
}

static void write_group(FILE *file, row_group group, int machine)
{
    for (size_t at = group.begin; at < group.end; at++) {
        const json_t *baselines = json_object_get(json_array_get(group.rows, at), "baselines");
        for (size_t i = 0; i < json_array_size(baselines); i++) {
            const json_t *baseline = json_array_get(baselines, i);
            size_t first = group.begin;
            while (first <= at && !baseline_like(json_array_get(group.rows, first), baseline))
                first++;
            if (first == at)
                write_line(file, (row_group){group.rows, at, group.end}, baseline, machine);
        }
    }
}

void bench_summary(FILE *file, const json_t *report)
{
    machine_list machines = write_preface(file, report);
    fputs("\n| side | rows | size | Starweave | baseline | ratio | target | met |\n"
          "| --- | --- | --: | --: | --- | --: | --- | --- |\n",
          file);
    const json_t *rows = json_object_get(report, "rows");
    for (row_group group = {rows, 0, 0}; group.begin < json_array_size(rows); group.begin = group.end) {
        const json_t *first = json_array_get(rows, group.begin);
        do
            group.end++;
        while (group.end < json_array_size(rows) && belong_together(first, json_array_get(rows, group.end)));
        write_group(file, group, number_machine(&machines, first));
    }
}
