/* The JSON form of the machine and of each result. */
#include "apps/bench/report.h"

#include <string.h>

static bench_phrase processor_name(void)
{
    static const char key[] = "model name";
    bench_phrase name = {"unknown processor"};
    FILE *file = fopen("/proc/cpuinfo", "re");
    if (!file)
        return name;
    for (char line[sizeof name.text]; fgets(line, sizeof line, file);) {
        const char *value = strstr(line, ": ");
        if (value && strncmp(line, key, strlen(key)) == 0) {
            snprintf(name.text, sizeof name.text, "%.*s", (int)strcspn(value + 2, "\n"), value + 2);
            break;
        }
    }
    fclose(file);
    return name;
}

json_t *bench_describe_machine(const bench_session *session)
{
    const bench_side *gpu = session->sides[PLACE_GPU];
    return json_pack("{s:s, s:i, s:s, s:s*, s:s, s:b, s:f}", "processor", processor_name().text, "threads",
                     session->threads, "vector_level", session->runner.vector_level, "gpu",
                     gpu ? gpu->name() : NULL, "scheduler", session->scheduler, "full", session->full,
                     "start_seconds", session->start_seconds);
}

/* A row with the members of `more` too, which it takes over. */
static json_t *describe_point(const bench_point *point, const char *status, json_t *more)
{
    json_t *row =
        json_pack("{s:s, s:s, s:o*, s:s}", "name", point->row->name, "side", bench_place_name(point->place),
                  "bytes", point->size ? json_integer((json_int_t)point->size) : NULL, "status", status);
    if (json_object_update_new(row, more) == 0)
        return row;
    json_decref(row);
    return NULL;
}

json_t *bench_describe_skip(const bench_point *point, const char *reason)
{
    return describe_point(point, "skipped", json_pack("{s:s}", "reason", reason));
}

static bool meets(const bench_result *result, const bench_comparison *comparison)
{
    const double bound = comparison->target * comparison->value;
    return result->verified && (result->is_cost ? result->value <= bound : result->value >= bound);
}

static json_t *describe_comparison(const bench_result *result, const bench_comparison *comparison)
{
    const bool graded = comparison->target > 0;
    return json_pack("{s:s, s:f, s:f, s:o*, s:o*}", "name", comparison->baseline, "value", comparison->value,
                     "ratio", comparison->value > 0 ? result->value / comparison->value : 0,
                     result->is_cost ? "at_most" : "at_least", graded ? json_real(comparison->target) : NULL,
                     "met", graded ? json_boolean(meets(result, comparison)) : NULL);
}

static const char *status_of(const bench_result *result)
{
    bool graded = false;
    bool met = true;
    for (int i = 0; i < MOST_COMPARISONS; i++) {
        if (result->comparisons[i].target > 0) {
            graded = true;
            met &= meets(result, &result->comparisons[i]);
        }
    }
    return !result->verified ? "wrong" : !graded ? "ungraded" : met ? "met" : "missed";
}

json_t *bench_describe_result(const bench_point *point, const bench_result *result)
{
    json_t *baselines = json_array();
    for (int i = 0; i < MOST_COMPARISONS && result->comparisons[i].baseline; i++) {
        if (json_array_append_new(baselines, describe_comparison(result, &result->comparisons[i])) != 0) {
            json_decref(baselines);
            return NULL;
        }
    }
    return describe_point(point, status_of(result),
                          json_pack("{s:b, s:f, s:s, s:o*, s:o}", "verified", result->verified, "value",
                                    result->value, "unit", result->unit, "repeats",
                                    result->repeats ? json_integer(result->repeats) : NULL, "baselines",
                                    baselines));
}
