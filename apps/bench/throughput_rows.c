/* The throughput rows and their targets. A target of 0 shows a ratio without grading it. */
#include "apps/bench/throughput.h"

static const size_t large_size[] = {(size_t)1 << 30, 0};

// clang-format off
#define ROW(name, places, operation_, scalar_, size, ...) \
    {name, places, bench_throughput, \
     &(const bench_case){.operation = &(operation_), .scalar = (scalar_), .item_size = (size), __VA_ARGS__}, \
     large_size, false}
#define CPU(...) .goals[PLACE_CPU] = {__VA_ARGS__}
#define GPU(...) .goals[PLACE_GPU] = {__VA_ARGS__}
#define EACH(...) CPU(__VA_ARGS__), GPU(__VA_ARGS__)
#define COPY(target) {AGAINST_COPY, target}
#define MEMSET(target) {AGAINST_MEMSET, target}
#define PEER(target) {AGAINST_PEER, target}
#define SINGLE(target) {AGAINST_SINGLE, target}
#define SCALAR(size) ((size) % 8 ? SW_F32 : SW_F64)

#define FILL(size) ROW("fill/" #size, ON_EACH, bench_fill, SCALAR(size), size, EACH(MEMSET(0.90)))
#define FILL_PARTS(size) \
    ROW("fill/8-arrays/" #size, ON_GPU, bench_fill, SW_F64, size, .in_parts = true, GPU(SINGLE(0.85)))

#define MOVE(op, name, places, list, size, ...) \
    ROW(#op "/" name "/" #size, places, bench_##op, SCALAR(size), size, .indexes = list, __VA_ARGS__)
#define ASCENDING(op, size) \
    MOVE(op, "ascending", ON_EACH, INPUT_ASCENDING, size, CPU(COPY(0.80)), GPU(COPY(0.82), PEER(0.95)))
#define SHUFFLED(op, size, of_copy) \
    MOVE(op, "shuffled", ON_EACH, INPUT_SHUFFLED, size, CPU(PEER(1.1)), GPU(PEER(0.97), COPY(of_copy)))
#define GAPS(op, size) MOVE(op, "gaps", ON_EACH, INPUT_GAPS, size, EACH(COPY(0), PEER(0)))
#define ODD(op, size) ASCENDING(op, size), SHUFFLED(op, size, 0)
#define UNALIGNED(op, size) \
    MOVE(op, "unaligned", ON_EACH, INPUT_ASCENDING, size, .unaligned = true, \
         CPU(COPY(0.80)), GPU(COPY(0.82), PEER(0.95)))
#define PARTS(op, places, size) \
    MOVE(op, "8-arrays/ascending", places, INPUT_ASCENDING, size, .in_parts = true, \
         CPU(SINGLE(0)), GPU(SINGLE(0.85))), \
    MOVE(op, "8-arrays/shuffled", places, INPUT_SHUFFLED, size, .in_parts = true, \
         CPU(SINGLE(0)), GPU(SINGLE(0.85)))
#define MOVES(op, of_copy_at_72, of_copy_at_192) \
    ASCENDING(op, 8), ASCENDING(op, 24), ASCENDING(op, 72), ASCENDING(op, 192), \
    SHUFFLED(op, 8, 0), SHUFFLED(op, 24, 0), SHUFFLED(op, 72, of_copy_at_72), SHUFFLED(op, 192, of_copy_at_192), \
    PARTS(op, ON_GPU, 8), PARTS(op, ON_GPU, 24), PARTS(op, ON_EACH, 72), PARTS(op, ON_GPU, 192), \
    GAPS(op, 8), GAPS(op, 72), ODD(op, 12), ODD(op, 28), ODD(op, 100), UNALIGNED(op, 8), UNALIGNED(op, 192)

#define FILTERS(type, scalar, size, flagged_places) \
    ROW("filter/" type "/1", ON_GPU, bench_filter, scalar, size, .kept = 0.01, GPU(PEER(0.95))), \
    ROW("filter/" type "/50", ON_EACH, bench_filter, scalar, size, .kept = 0.5, CPU(COPY(0.65)), GPU(PEER(0.95))), \
    ROW("filter/" type "/99", ON_GPU, bench_filter, scalar, size, .kept = 0.99, GPU(PEER(0.95))), \
    ROW("filter/" type "/flags", flagged_places, bench_filter_flagged, scalar, size, \
        CPU(COPY(0.65)), GPU(PEER(0))), \
    ROW("filter/" type "/one-thread", ON_CPU, bench_filter, scalar, size, .kept = 0.5, .one_thread = true, \
        CPU({AGAINST_HIGHWAY, 1.0}))

#define ALGORITHM(name, operation, scalar, size, target) \
    ROW(name, ON_EACH, operation, scalar, size, .kept = 0.5, CPU(PEER(0)), GPU(PEER(target)))

const bench_row bench_throughput_rows[] = {
    ROW("copy/aligned", ON_EACH, bench_copy, SW_F64, 8, CPU(COPY(0.90)), GPU(COPY(0.95))),
    ROW("copy/unaligned", ON_EACH, bench_copy, SW_F32, 4, .unaligned = true, CPU(COPY(0.90)), GPU(COPY(0.95))),

    FILL(8), FILL(24), FILL(72), FILL(192), FILL(12), FILL(28), FILL(100),
    ROW("fill/unaligned/24", ON_EACH, bench_fill, SW_F64, 24, .unaligned = true, EACH(MEMSET(0.90))),
    FILL_PARTS(8), FILL_PARTS(24), FILL_PARTS(72), FILL_PARTS(192),

    MOVES(gather, 0.40, 0.60),
    MOVES(scatter, 0, 0.50),

    FILTERS("i32", SW_I32, 4, ON_EACH), FILTERS("f64", SW_F64, 8, ON_CPU),
    ROW("filter/u8/50", ON_EACH, bench_filter, SW_U8, 1, .kept = 0.5, CPU(COPY(0)), GPU(PEER(1.5))),
    ALGORITHM("partition/i32", bench_partition, SW_I32, 4, 0.90),
    ALGORITHM("partition/f64", bench_partition, SW_F64, 8, 0.90),
    ALGORITHM("scan/i32", bench_scan, SW_I32, 4, 0.90),
    ALGORITHM("scan/f64/fast-order", bench_scan_fast, SW_F64, 8, 0.90),
    ALGORITHM("scan/f64/fixed-order", bench_scan, SW_F64, 8, 0),
    ALGORITHM("reduce/i32", bench_reduce, SW_I32, 4, 0.90),
    ALGORITHM("reduce/f64/fast-order", bench_reduce_fast, SW_F64, 8, 0.90),
    ALGORITHM("reduce/f64/fixed-order", bench_reduce, SW_F64, 8, 0),
    ROW("reduce/f64/exact", ON_EACH, bench_reduce_exactly, SW_F64, 8, EACH({AGAINST_PLAIN_SUM, 0.5})),
    ROW("sort/i32", ON_GPU, bench_sort, SW_I32, 4, GPU(PEER(0.90))),
    ROW("sort/i32-pairs", ON_GPU, bench_sort_pairs, SW_I32, 4, .indexes = INPUT_ASCENDING, GPU(PEER(0.90))),
    ALGORITHM("user/loop", bench_loop, SW_F64, 8, 0.85),
    ALGORITHM("user/triad", bench_triad, SW_F64, 8, 0.97),
    ROW("user/dot", ON_EACH, bench_dot, SW_F64, 8, CPU(PEER(0.95)), GPU(PEER(0.92))),
    ALGORITHM("user/predicate", bench_predicate, SW_F64, 8, 0.85),

    {0},
};
// clang-format on
