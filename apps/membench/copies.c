/* Part one: a copy between every two kinds of memory, by plain memcpy and by the runtime. */
#include "apps/command/measure.h"
#include "apps/membench/trial.h"

#include <string.h>

static size_t bytes_of(const trial *tried)
{
    return tried->work->items * sizeof(uint64_t);
}

static sw_status allocate_source(trial *tried)
{
    return operand_allocate(tried->work, &tried->src);
}

static sw_status allocate_destination(trial *tried)
{
    return operand_allocate(tried->work, &tried->dst);
}

/* The runtime's phases end when the array is destroyed, since only then is the result in the memory itself.
 */
static sw_status fill(trial *tried)
{
    const workload *work = tried->work;
    if (!tried->plain) {
        SW_TRY(operand_wrap(work, &tried->src, false));
        SW_TRY(sw_iota(work->queue, tried->src.array, &work->first, NULL));
        return operand_unwrap(&tried->src);
    }
    if (tried->src.kind == SW_MEMORY_DEVICE)
        return sw_memory_copy(tried->src.memory, work->input, bytes_of(tried));
    uint64_t *items = tried->src.memory;
    const uint64_t first = work->first;
    for (size_t i = 0, count = work->items; i < count; i++)
        items[i] = first + i;
    return SW_OK;
}

static sw_status copy(trial *tried)
{
    if (!tried->plain) {
        SW_TRY(operand_wrap(tried->work, &tried->src, false));
        SW_TRY(operand_wrap(tried->work, &tried->dst, false));
        SW_TRY(sw_copy(tried->work->queue, tried->dst.array, tried->src.array));
        SW_TRY(operand_unwrap(&tried->dst));
        return operand_unwrap(&tried->src);
    }
    if (tried->src.kind == SW_MEMORY_DEVICE || tried->dst.kind == SW_MEMORY_DEVICE)
        return sw_memory_copy(tried->dst.memory, tried->src.memory, bytes_of(tried));
    memcpy(tried->dst.memory, tried->src.memory, bytes_of(tried));
    return SW_OK;
}

static sw_status check(trial *tried, uint64_t *found, uint64_t *expected)
{
    const workload *work = tried->work;
    SW_TRY(sw_memory_copy(work->output, tried->dst.memory, bytes_of(tried)));
    *found = checksum_add(0, work->output, bytes_of(tried));
    *expected = checksum_add(0, work->input, bytes_of(tried));
    return SW_OK;
}

static const part copies = {.list = "copies",
                            .phases = {{"allocate source", allocate_source},
                                       {"fill", fill},
                                       {"allocate destination", allocate_destination},
                                       {"copy", copy}},
                            .check = check};

static sw_status time_pair(app_context *context, workload *work, int from, int to)
{
    for (int plain = 1; plain >= 0; plain--) {
        trial tried = {.work = work,
                       .src = {.kind = from, .items = work->items},
                       .dst = {.kind = to, .items = work->items},
                       .plain = plain};
        char label[64];
        snprintf(label, sizeof label, "%-7s > %-7s %s", kind_name(from), kind_name(to),
                 plain ? "memcpy" : "runtime");
        SW_TRY(trial_run(context, &copies, &tried, label));
    }
    return SW_OK;
}

sw_status time_copies(app_context *context, workload *work)
{
    app_say(context, "\nCopies of %zu bytes\n", work->items * sizeof(uint64_t));
    part_begin(context, &copies);
    for (int from = 0; from < KIND_RUNTIME; from++)
        for (int to = 0; to < KIND_RUNTIME; to++)
            if (!kind_lack(work, from) && !kind_lack(work, to))
                SW_TRY(time_pair(context, work, from, to));
    return SW_OK;
}
