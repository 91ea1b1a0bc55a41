/* Results as JSON rows, and those rows as text, Markdown and a plot. */
#ifndef SW_BENCH_REPORT_H
#define SW_BENCH_REPORT_H

#include "apps/bench/row.h"

/* Each gives a new object, or NULL without memory. */
json_t *bench_describe_machine(const bench_session *session);
json_t *bench_describe_result(const bench_point *point, const bench_result *result);
json_t *bench_describe_skip(const bench_point *point, const char *reason);

/* These two take their object over, add it to the report and print it at once. */
sw_status bench_report_start(app_context *context, json_t *machine);
sw_status bench_report_row(app_context *context, json_t *row);

/* Counts the rows by their status, and gives the verdict. */
sw_status bench_report_end(app_context *context);

/* Reports the rows of the files that the operands name. Of rows that stand twice, the last measured counts.
 */
sw_status bench_report_saved(app_context *context);

/* Writes a table for each side. */
void bench_markdown(FILE *file, const json_t *report);

/* Writes one table, with a line for each group of rows and its baseline. */
void bench_summary(FILE *file, const json_t *report);

/* Draws rate against size as SVG, with a panel for each row and side. */
void bench_plot(FILE *file, const json_t *report);

/* A member of an object, or "" or 0 if it has none of that type. */
const char *bench_text(const json_t *object, const char *key);
double bench_number(const json_t *object, const char *key);

typedef struct bench_phrase {
    char text[256];
} bench_phrase;

/* A row's or a baseline's value, with three digits and no exponent. */
bench_phrase bench_value_phrase(const json_t *object);
/* Such as ">= 0.90", or "" for a baseline that is not graded. */
bench_phrase bench_target_phrase(const json_t *baseline);
/* With a third decimal if two would equal the target. */
bench_phrase bench_ratio_phrase(const json_t *baseline);
/* "met", "missed", "WRONG RESULT" or "". */
const char *bench_grade(const json_t *row, const json_t *baseline);
bench_phrase bench_size_phrase(const json_t *row);
bench_phrase bench_machine_phrase(const json_t *report);

#endif
