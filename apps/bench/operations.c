#include "apps/bench/operations.h"

#include "apps/bench/bodies.h"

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

static sw_selector below(const bench_operands *on)
{
    return sw_where(on->src, SW_LT, &on->problem->value);
}

static sw_status filter(const bench_operands *on)
{
    return sw_filter(on->queue, on->dst, on->src, below(on));
}

static sw_status filter_flagged(const bench_operands *on)
{
    return sw_filter(on->queue, on->dst, on->src, sw_flagged(on->second_src));
}

static sw_status partition(const bench_operands *on)
{
    return sw_partition(on->queue, on->dst, on->second_dst, on->src, below(on));
}

static sw_status scan(const bench_operands *on)
{
    return sw_scan_inclusive(on->queue, on->dst, on->src, SW_SUM);
}

static sw_status scan_fast(const bench_operands *on)
{
    return sw_scan_inclusive(on->queue, on->dst, on->src, SW_SUM_FAST);
}

static sw_status reduce(const bench_operands *on)
{
    return sw_reduce(on->queue, on->dst, on->src, SW_SUM);
}

static sw_status reduce_fast(const bench_operands *on)
{
    return sw_reduce(on->queue, on->dst, on->src, SW_SUM_FAST);
}

static sw_status reduce_exactly(const bench_operands *on)
{
    return sw_reduce(on->queue, on->dst, on->src, SW_SUM_EXACT);
}

static sw_status sort(const bench_operands *on)
{
    return sw_sort(on->queue, on->dst, on->src, SW_ASCENDING);
}

static sw_status sort_pairs(const bench_operands *on)
{
    return sw_sort_by_key(on->queue, on->dst, on->second_dst, on->src, on->second_src, SW_ASCENDING);
}

SW_KERNEL(formula, (SW_OUT(double, y), SW_IN(double, x), SW_VALUE(double, factor)),
          { y[i] = BENCH_FORMULA(x[i], factor); });

static sw_status loop(const bench_operands *on)
{
    return sw_for_each(on->queue, &formula, on->src, SW_ARGS(on->dst, on->src, &on->problem->value.f64));
}

SW_KERNEL(scale_and_add, (SW_OUT(double, a), SW_IN(double, b), SW_IN(double, c), SW_VALUE(double, factor)),
          { a[i] = b[i] + factor * c[i]; });

static sw_status triad(const bench_operands *on)
{
    return sw_for_each(on->queue, &scale_and_add, on->src,
                       SW_ARGS(on->dst, on->src, on->second_src, &on->problem->value.f64));
}

SW_KERNEL(add_products, (SW_REDUCE(double, sum, SW_SUM), SW_IN(double, x), SW_IN(double, y)),
          { sum += x[i] * y[i]; });

static sw_status dot(const bench_operands *on)
{
    return sw_for_each(on->queue, &add_products, on->src, SW_ARGS(on->dst, on->src, on->second_src));
}

SW_PREDICATE(is_central, (SW_IN(double, x), SW_VALUE(double, bound)),
             { return BENCH_PREDICATE(x[i], bound); });

static sw_status predicate(const bench_operands *on)
{
    return sw_filter(on->queue, on->dst, on->src,
                     sw_satisfying_each(&is_central, on->src, SW_ARGS(on->src, &on->problem->value.f64)));
}

const bench_operation bench_copy = {JOB_COPY, YIELDS_COUNT, copy, NULL};
const bench_operation bench_fill = {JOB_FILL, YIELDS_ALL, fill, fill_parts};
const bench_operation bench_gather = {JOB_GATHER, YIELDS_COUNT, gather, gather_parts};
const bench_operation bench_scatter = {JOB_SCATTER, YIELDS_ALL, scatter, scatter_parts};
const bench_operation bench_filter = {JOB_FILTER, YIELDS_KEPT, filter, NULL};
const bench_operation bench_filter_flagged = {JOB_FILTER_FLAGGED, YIELDS_KEPT, filter_flagged, NULL};
const bench_operation bench_partition = {JOB_PARTITION, YIELDS_KEPT, partition, NULL};
const bench_operation bench_scan = {JOB_SCAN, YIELDS_COUNT, scan, NULL};
const bench_operation bench_scan_fast = {JOB_SCAN, YIELDS_COUNT, scan_fast, NULL};
const bench_operation bench_reduce = {JOB_REDUCE, YIELDS_ONE, reduce, NULL};
const bench_operation bench_reduce_fast = {JOB_REDUCE, YIELDS_ONE, reduce_fast, NULL};
const bench_operation bench_reduce_exactly = {JOB_REDUCE, YIELDS_ONE, reduce_exactly, NULL};
const bench_operation bench_sort = {JOB_SORT, YIELDS_COUNT, sort, NULL};
const bench_operation bench_sort_pairs = {JOB_SORT_PAIRS, YIELDS_COUNT, sort_pairs, NULL};
const bench_operation bench_loop = {JOB_LOOP, YIELDS_COUNT, loop, NULL};
const bench_operation bench_triad = {JOB_TRIAD, YIELDS_COUNT, triad, NULL};
const bench_operation bench_dot = {JOB_DOT, YIELDS_ONE, dot, NULL};
const bench_operation bench_predicate = {JOB_PREDICATE, YIELDS_KEPT, predicate, NULL};
