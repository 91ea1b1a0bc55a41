#include "apps/replay/chain.h"

#include "apps/command/measure.h"

static const double threshold = 0.75;

sw_status chain_create(chain *c, app_context *context, sw_runner *runner, size_t length)
{
    double *values = app_alloc(context, length, sizeof *values);
    if (!values)
        return SW_ERROR_MEMORY;
    for (size_t i = 0; i < length; i++)
        values[i] = (double)(uint32_t)(i * i * 2654435761U) / 0x1p32;
    *c = (chain){.length = length};
    SW_TRY(sw_array_wrap(runner, values, SW_F64, 1, length, &c->field));
    SW_TRY(sw_array_set_resident(c->field, true));
    SW_TRY(sw_array_create(runner, SW_I32, 1, length, &c->positions));
    SW_TRY(sw_array_create(runner, SW_F64, 1, length, &c->packed));
    return sw_array_create(runner, SW_F64, 1, length, &c->result);
}

sw_status chain_submit(const chain *c, sw_queue *queue)
{
    SW_TRY(sw_filter_indexes(SW_NAMED(queue, "filter_indexes"), c->positions,
                             sw_where(c->field, SW_GT, &threshold)));
    SW_TRY(sw_gather(SW_NAMED(queue, "gather"), c->packed, c->field, c->positions));
    return sw_scatter(SW_NAMED(queue, "scatter"), c->result, c->packed, c->positions);
}

sw_status chain_check(const chain *c, app_context *context)
{
    void *result = NULL;
    void *field = NULL;
    SW_TRY(sw_array_acquire(c->result, SW_READ, &result, NULL));
    SW_TRY(sw_array_acquire(c->field, SW_READ, &field, NULL));
    bool verified = true;
    size_t wanted = 0;
    for (size_t i = 0; i < c->length; i++) {
        const double value = ((const double *)field)[i];
        wanted += value > threshold;
        verified &= ((const double *)result)[i] == (value > threshold ? value : 0);
    }
    SW_TRY(sw_array_release(c->field));
    SW_TRY(sw_array_release(c->result));
    size_t kept = 0;
    SW_TRY(sw_array_length(c->packed, &kept));
    verified &= kept == wanted;

    app_say(context,
            "\nIn the same graph, with no wait in between:\n"
            "  filter_indexes (%s) -> gather (%s) -> scatter (%s) kept %zu of %zu items: %s\n",
            measured("filter_indexes").device, measured("gather").device, measured("scatter").device, kept,
            c->length, verified ? "ok" : "WRONG");
    SW_TRY(app_report(context, "{s:{s:I, s:I, s:b}}", "chain", "items", (json_int_t)c->length, "kept",
                      (json_int_t)kept, "verified", verified));
    return app_verdict(context, verified);
}
