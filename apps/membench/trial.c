#include "apps/membench/trial.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum {
    LABEL_WIDTH = 27,
    CELL_WIDTH = 23
};

/* A phase whose maximum is more than this times its minimum is flagged. */
static const double steady_ratio = 1.4;

typedef struct times {
    double least;
    double total;
    double most;
} times;

const char *kind_name(int kind)
{
    return kind == KIND_RUNTIME ? "runtime" : sw_memory_kind_name(kind);
}

const char *kind_lack(const workload *work, int kind)
{
    if (kind == SW_MEMORY_HOST || kind == KIND_RUNTIME)
        return NULL;
    sw_device_info gpu;
    if (work->device == SW_HOST || sw_device_get_info(work->device, &gpu) != SW_OK)
        return "it needs a GPU";
    return kind == SW_MEMORY_MANAGED && !gpu.has_managed_memory ? "this GPU cannot share it with the host"
                                                                : NULL;
}

sw_status operand_allocate(const workload *work, operand *wanted)
{
    if (wanted->kind == KIND_RUNTIME)
        return sw_array_create(work->runner, SW_U64, 1, wanted->items, &wanted->array);
    return sw_memory_allocate(wanted->kind, work->device, wanted->items * sizeof(uint64_t), &wanted->memory);
}

sw_status operand_wrap(const workload *work, operand *wanted, bool in_place)
{
    return sw_array_wrap_with(work->runner, wanted->memory, SW_U64, 1, wanted->items,
                              &(sw_wrap_options){.in_place = in_place}, &wanted->array);
}

sw_status operand_unwrap(operand *wanted)
{
    sw_array *array = wanted->array;
    wanted->array = NULL;
    return sw_array_destroy(array);
}

static sw_status operand_free(operand *wanted)
{
    SW_TRY(operand_unwrap(wanted));
    void *memory = wanted->memory;
    wanted->memory = NULL;
    return sw_memory_free(memory);
}

static sw_status free_both(trial *tried)
{
    SW_TRY(operand_free(&tried->src));
    return operand_free(&tried->dst);
}

static const phase *phase_of(const part *table, int number)
{
    static const phase last = {"free", free_both};
    return number < PHASES - 1 ? &table->phases[number] : &last;
}

void part_begin(const app_context *context, const part *table)
{
    app_say(context, "%*s", LABEL_WIDTH, "");
    for (int p = 0; p < PHASES; p++)
        app_say(context, "%-*s", CELL_WIDTH, phase_of(table, p)->name);
    app_say(context, "checksum\n");
}

/* A new allocation may still hold the last repeat's result, so that must not pass for this one's. */
static void renew_input(workload *work, uint64_t first)
{
    work->first = first;
    for (size_t i = 0; i < work->items; i++)
        work->input[i] = first + i;
}

static sw_status run_once(const part *table, trial *tried, times spent[PHASES], uint64_t *checksum,
                          bool *right)
{
    for (int p = 0; p < PHASES; p++) {
        if (p == PHASES - 1) {
            uint64_t expected = 0;
            SW_TRY(table->check(tried, checksum, &expected));
            *right &= *checksum == expected;
        }
        const double start = app_now();
        SW_TRY(phase_of(table, p)->run(tried));
        const double seconds = app_now() - start;
        spent[p] =
            (times){fmin(spent[p].least, seconds), spent[p].total + seconds, fmax(spent[p].most, seconds)};
    }
    return SW_OK;
}

/* Repeat 0 loads kernels and opens streams, and is not counted. */
static sw_status run_repeats(const part *table, trial *tried, const char *label, times spent[PHASES],
                             uint64_t *checksum, bool *right)
{
    const size_t repeats = tried->work->repeats;
    for (size_t repeat = 0; repeat <= repeats; repeat++) {
        app_progress(label, repeat, repeats + 1);
        for (int p = 0; p < PHASES && repeat <= 1; p++)
            spent[p] = (times){.least = INFINITY};
        renew_input(tried->work, repeat + 1);
        SW_TRY(run_once(table, tried, spent, checksum, right));
    }
    app_progress(label, 0, 0);
    return SW_OK;
}

/* Prints the cells, and gives them for the report, or NULL without memory. */
static json_t *show_phases(const app_context *context, const part *table, const times spent[PHASES],
                           size_t repeats)
{
    json_t *phases = json_array();
    bool failed = false;
    for (int p = 0; p < PHASES; p++) {
        const double mean = spent[p].total / (double)repeats;
        const bool unsteady = spent[p].most > steady_ratio * spent[p].least;
        char cell[4 * CELL_WIDTH];
        snprintf(cell, sizeof cell, "%.2f/%.2f/%.2f%s", 1e3 * spent[p].least, 1e3 * mean, 1e3 * spent[p].most,
                 unsteady ? "*" : "");
        app_say(context, "%-*s ", CELL_WIDTH - 1, cell);
        failed |= json_array_append_new(phases,
                                        json_pack("{s:s, s:f, s:f, s:f, s:b}", "name",
                                                  phase_of(table, p)->name, "minimum", spent[p].least, "mean",
                                                  mean, "maximum", spent[p].most, "unsteady", unsteady)) != 0;
    }
    if (!failed)
        return phases;
    json_decref(phases);
    return NULL;
}

sw_status trial_run(app_context *context, const part *table, trial *tried, const char *label)
{
    times spent[PHASES];
    uint64_t checksum = 0;
    bool right = true;
    const sw_status status = run_repeats(table, tried, label, spent, &checksum, &right);
    if (status != SW_OK) {
        (void)app_fail(status, "%s: %s", label, sw_last_error());
        (void)free_both(tried);
        return status;
    }

    app_say(context, "%-*s", LABEL_WIDTH, label);
    json_t *phases = show_phases(context, table, spent, tried->work->repeats);
    char digits[2 * sizeof checksum + 1];
    snprintf(digits, sizeof digits, "%016" PRIx64, checksum);
    app_say(context, "%s\n", right ? "ok" : "WRONG");
    SW_TRY(app_report_row(context, table->list, "{s:s, s:s, s:s, s:I, s:I, s:o, s:s, s:b}", "source",
                          kind_name(tried->src.kind), "destination", kind_name(tried->dst.kind), "method",
                          tried->plain ? "memcpy" : "runtime", "source_bytes",
                          (json_int_t)tried->src.items * (json_int_t)sizeof(uint64_t), "destination_bytes",
                          (json_int_t)tried->dst.items * (json_int_t)sizeof(uint64_t), "phases", phases,
                          "checksum", digits, "verified", right));
    return app_verdict(context, right);
}
