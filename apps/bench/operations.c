#include "apps/bench/operations.h"

static sw_status copy(const bench_operands *on)
{
    return sw_copy(on->queue, on->dst, on->src);
}

static sw_status fill(const bench_operands *on)
{
    return sw_fill(on->queue, on->dst, &on->problem->value);
}

static sw_status fill_parts(const bench_operands *on)
{
    return sw_fill_multi(on->queue, on->parts, BENCH_PARTS, &on->problem->value);
}

static sw_status gather(const bench_operands *on)
{
    return sw_gather(on->queue, on->dst, on->src, on->second_src);
}

static sw_status gather_parts(const bench_operands *on)
{
    return sw_gather_multi(on->queue, on->dst, on->parts, BENCH_PARTS, on->second_src);
}

static sw_status scatter(const bench_operands *on)
{
    return sw_scatter(on->queue, on->dst, on->src, on->second_src);
}

static sw_status scatter_parts(const bench_operands *on)
{
    return sw_scatter_multi(on->queue, on->parts, BENCH_PARTS, on->src, on->second_src);
}

const bench_operation bench_copy = {JOB_COPY, YIELDS_COUNT, copy, NULL};
const bench_operation bench_fill = {JOB_FILL, YIELDS_ALL, fill, fill_parts};
const bench_operation bench_gather = {JOB_GATHER, YIELDS_COUNT, gather, gather_parts};
const bench_operation bench_scatter = {JOB_SCATTER, YIELDS_ALL, scatter, scatter_parts};
