/* The subscripts that are checked one by one: always on a GPU, and under SW_CHECK=1 on a CPU, where that also
 * follows the writes. A kernel reads the variable at its first submission, so each is used in one way only.
 */
#include "tests/support/memory.h"

SW_PREAMBLE(
    cells, typedef struct { int32_t low, high; } cell;
    static inline void put(int32_t *place) { *place = 1; });

/* Iteration `i` uses the subscript `at[i]` in the way that `form` picks. */
#define STRAYING(name, ...)                                                                                  \
    SW_KERNEL(name,                                                                                          \
              (SW_USES(cells), SW_INOUT(int32_t, y), SW_IN(int32_t, x), SW_IN(int64_t, at),                  \
               SW_INOUT(cell, c), SW_IN(int32_t[2], pairs), SW_IN(int32_t, none), SW_IN(int32_t, grid),      \
               SW_VALUE(int, form), __VA_ARGS__),                                                            \
              {                                                                                              \
                  const int64_t k = at[i];                                                                   \
                  const int32_t *rest = &x[1];                                                               \
                  int32_t sum = 0;                                                                           \
                  switch (form) {                                                                            \
                  case 0:                                                                                    \
                      y[i] = x[k];                                                                           \
                      break;                                                                                 \
                  case 1:                                                                                    \
                      y[i] = (x)[(int)k];                                                                    \
                      break;                                                                                 \
                  case 2:                                                                                    \
                      y[i] = *(x + (unsigned)k);                                                             \
                      break;                                                                                 \
                  case 3:                                                                                    \
                      y[i] = rest[k - 1];                                                                    \
                      break;                                                                                 \
                  case 4:                                                                                    \
                      y[k] = 1;                                                                              \
                      break;                                                                                 \
                  case 5:                                                                                    \
                      sw_atomic_add(&y[k], 1);                                                               \
                      break;                                                                                 \
                  case 6:                                                                                    \
                      sw_atomic_add(y + k, 1);                                                               \
                      break;                                                                                 \
                  case 7:                                                                                    \
                      (c + k)->high = 1;                                                                     \
                      break;                                                                                 \
                  case 8:                                                                                    \
                      y[i] = pairs[0][k / 2];                                                                \
                      break;                                                                                 \
                  case 9:                                                                                    \
                      y[i] = k / 4 ? none[0] : 0;                                                            \
                      break;                                                                                 \
                  case 10:                                                                                   \
                      y[i] = SW_AT(grid, 0, k - 1);                                                          \
                      break;                                                                                 \
                  case 11:                                                                                   \
                      for (int64_t n = k; x[n] != 0; n = x[n])                                               \
                          y[i]++;                                                                            \
                      break;                                                                                 \
                  case 12:                                                                                   \
                      SW_FOR(n, 0, k + 1, SW_SUM_OF(sum)) sum += x[n];                                       \
                      y[i] = sum;                                                                            \
                      break;                                                                                 \
                  case 13:                                                                                   \
                      SW_FOR(n, 1, k + 2, SW_SUM_OF(sum)) sum += x[(n)-1];                                   \
                      y[i] = sum;                                                                            \
                      break;                                                                                 \
                  case 14:                                                                                   \
                      y[i] = (x + 1)[k - 1];                                                                 \
                      break;                                                                                 \
                  case 15: {                                                                                 \
                      int32_t *next = (&(y[k]));                                                             \
                      *next++ = 1;                                                                           \
                      break;                                                                                 \
                  }                                                                                          \
                  case 16: {                                                                                 \
                      int32_t *last = y + k + 1;                                                             \
                      *--last = 1;                                                                           \
                      break;                                                                                 \
                  }                                                                                          \
                  case 17:                                                                                   \
                      for (int64_t n = k; x[n] != 0; n = x[n])                                               \
                          SW_FOR(m, 0, 9, SW_SUM_OF(sum)) sum += 1;                                          \
                      break;                                                                                 \
                  case 18:                                                                                   \
                      for (int32_t n = 0, step = k < 4 ? 1 : x[k] - 2; n < 4; n += step)                     \
                          y[i]++;                                                                            \
                      break;                                                                                 \
                  case 19:                                                                                   \
                      __builtin_prefetch(&y[k + 100]);                                                       \
                      y[i] = k < 4 ? 1 : 100 / c[k].low;                                                     \
                      break;                                                                                 \
                  default:                                                                                   \
                      y[i] = (int32_t)(&x[k + 1] - x);                                                       \
                  }                                                                                          \
              })

STRAYING(under_the_variable, SW_UNCHECKED);
STRAYING(by_default, SW_CONTRACT);

static const struct {
    int64_t subscript;
    const char *error;
} strays[] = {{1L << 32, "uses x[4294967296], but x has 4 items"},
              {-1, "uses x[-1], but x has 4 items"},
              {-1, "uses x[4294967295], but x has 4 items"},
              {4, "uses x[4], but x has 4 items"},
              {4, "uses y[4], but y has 4 items"},
              {-2, "uses y[-2], but y has 4 items"},
              {4, "uses y[4], but y has 4 items"},
              {4, "uses c[4], but c has 4 items"},
              {5, "uses pairs[...][2], but an item of pairs is a int32_t[2]"},
              {4, "uses none[0], but none has 0 items"},
              {4, "uses 3 as subscript 2 of grid, but its shape allows -1 to 2"},
              {9, "uses x[9], but x has 4 items"},
              {4, "uses x[4], but x has 4 items"},
              {4, "uses x[4], but x has 4 items"},
              {4, "uses x[4], but x has 4 items"},
              {4, "uses y[4], but y has 4 items"},
              {-1, "uses y[-1], but y has 4 items"},
              {9, "uses x[9], but x has 4 items"},
              {4, "uses x[4], but x has 4 items"},
              {4, "uses c[4], but c has 4 items"},
              {4, "uses x[5], but x has 4 items"}};

static void expect_strays(sw_queue *on, const sw_kernel *kernel)
{
    sw_array *x = ARRAY(SW_I32, int32_t, 0, 0, 1, 2);
    sw_array *pairs = array_of(SW_I32, 2, 2, (int32_t[4]){0});
    sw_array *none = new_array(SW_I32, 1, 0);
    sw_array *grid = ARRAY(SW_I32, int32_t, 1, 2, 3, 4, 5, 6, 7, 8);
    OK(sw_array_set_shape(grid, sw_range_2d(0, 2, -1, 3)));
    for (int form = 0; form < (int)COUNT_OF(strays); form++) {
        // The neighbours in memory must keep their zeros.
        int32_t *memory = test_alloc(12 * sizeof *memory);
        sw_array *y = NULL;
        OK(sw_array_wrap(runner, memory + 4, SW_I32, 1, 4, &y));
        sw_array *c = array_of(SW_I32, 2, 4, (int32_t[8]){[6] = 1});
        OK(sw_for(on, kernel, 4,
                  SW_ARGS(y, x, ARRAY(SW_I64, int64_t, 3, 2, 1, 0), c, pairs, none, grid, &form)));
        OK(sw_queue_wait(on));
        const int64_t bad = strays[form].subscript;
        OK(sw_for(on, kernel, 4,
                  SW_ARGS(y, x, ARRAY(SW_I64, int64_t, 0, 1, bad, bad), c, pairs, none, grid, &form)));
        FAILS(sw_queue_wait(on), SW_ERROR_INDEX, strays[form].error);
        ck_assert_ptr_nonnull(strstr(sw_last_error(), "iteration 2 of kernel "));
        ck_assert_mem_eq(memory, (int32_t[4]){0}, 4 * sizeof *memory);
        ck_assert_mem_eq(memory + 8, (int32_t[4]){0}, 4 * sizeof *memory);
    }
}

static void check_all_of(const sw_kernel *kernel)
{
    const char *before = getenv("SW_CHECK");
    if (before)
        return;
    setenv("SW_CHECK", "1", 1);
    // Any submission reads the variable, even one that is refused.
    FAILS(sw_for(queue, kernel, 0, NULL, 0), SW_ERROR_ARGUMENT, "kernel ");
    unsetenv("SW_CHECK");
}

TEST_WITH(give_one_error_on_every_device, TEST_ONCE, 1)
{
    check_all_of(&under_the_variable);
    sw_queue **queues = NULL;
    for (size_t q = all_queues(&queues); q-- > 0;)
        expect_strays(queues[q], &under_the_variable);
}

static int outside_any_preamble(void)
{
    return 1;
}

SW_KERNEL(for_cpus_only, (SW_OUT(int, y)), { y[i] = outside_any_preamble(); });

TEST_WITH(cannot_be_checked_without_all_the_text, TEST_ONCE, 1)
{
    const bool was_set = getenv("SW_CHECK") != NULL;
    setenv("SW_CHECK", "1", 1);
    const sw_status status = sw_for(queue, &for_cpus_only, 0, NULL, 0);
    if (!was_set)
        unsetenv("SW_CHECK");
    FAILS(status, SW_ERROR_COMPILE, "SW_CHECK=1 needs what a GPU needs");
    ck_assert_ptr_nonnull(strstr(sw_last_error(), "stray_subscripts.c:"));
}

TEST_WITH(are_found_on_a_gpu_by_default, TEST_ONCE | TEST_NEEDS_GPU, 1)
{
    expect_strays(queue_with(SW_POLICY_GPU), &by_default);
}

SW_KERNEL(row_sums,
          (SW_OUT(double, y), SW_IN(double, x), SW_IN(int32_t, column), SW_REDUCE(double, total, SW_SUM)), {
              double sum = 0;
              SW_FOR(k, 30 * i, 30 * i + 30, SW_SUM_OF(sum)) sum += x[column[k]];
              total = y[i] = sum;
          });

TEST_WITH(stop_the_later_steps_of_a_graph, TEST_ONCE, 1)
{
    enum {
        ROWS = 5000,
        ENTRIES = 30 * ROWS
    };
    check_all_of(&row_sums);
    int32_t *columns = test_alloc(ENTRIES * sizeof *columns);
    for (size_t at = 30 * 1234 + 13; at < ENTRIES; at += 31)
        columns[at] = 77;
    columns[30 * 1234 + 8] = 66;
    sw_queue **queues = NULL;
    for (size_t q = all_queues(&queues); q-- > 0;) {
        sw_array *column = array_of(SW_I32, 1, ENTRIES, columns);
        sw_array *x = ARRAY(SW_F64, double, 1);
        sw_array *y = new_array(SW_F64, 1, ROWS);
        sw_array *total = new_array(SW_F64, 1, 1);
        sw_array *copy = new_array(SW_F64, 1, 1);
        sw_graph *graph = NULL;
        OK(sw_graph_begin(queues[q], &graph));
        OK(sw_for(queues[q], &row_sums, ROWS, SW_ARGS(y, x, column, total)));
        OK(sw_copy(queues[q], copy, total));
        OK(sw_graph_end(graph));
        for (int launch = 0; launch < 3; launch++) {
            OK(sw_graph_launch(queues[q], graph));
            FAILS(sw_queue_wait(queues[q]), SW_ERROR_INDEX,
                  "iteration 1234 of kernel row_sums uses x[77], but x has 1 items");
        }
        FAILS(sw_array_read(copy, 0, 1, &(double){0}), SW_ERROR_INDEX, "skipped");
        OK(sw_fill(queues[q], column, &(int32_t){0}));
        OK(sw_graph_launch(queues[q], graph));
        HOLDS_VALUES(copy, double, ENTRIES);
        OK(sw_graph_destroy(graph));
    }
}

SW_PREDICATE(looks_up, (SW_IN(int32_t, x), SW_IN(int32_t, at)), { return x[at[i]] > 0; });
SW_SETTER(puts_far, (SW_OUT(int32_t, y), SW_IN(int32_t, at)), { y[j * at[i]] = 1; });

TEST_WITH(are_found_in_predicates_and_setters, TEST_ONCE, 1)
{
    check_all_of(&looks_up);
    check_all_of(&puts_far);
    sw_queue **queues = NULL;
    for (size_t q = all_queues(&queues); q-- > 0;) {
        sw_array *x = ARRAY(SW_I32, int32_t, 0, 1, 1);
        sw_array *at = ARRAY(SW_I32, int32_t, 1, 0, 1, 2, 3);
        sw_array *y = new_array(SW_I32, 1, 4);
        OK(sw_for_kept(queues[q], &puts_far, sw_satisfying(&looks_up, 3, SW_ARGS(x, at)), SW_ARGS(y, at)));
        HOLDS_VALUES(y, int32_t, 1, 1);
        OK(sw_for_kept(queues[q], &puts_far, sw_satisfying(&looks_up, 4, SW_ARGS(x, at)), SW_ARGS(y, at)));
        FAILS(sw_queue_wait(queues[q]), SW_ERROR_INDEX,
              "iteration 3 of kernel puts_far uses y[4], but y has room for 4 items");
        OK(sw_filter_indexes(queues[q], y,
                             sw_satisfying(&looks_up, 4, SW_ARGS(ARRAY(SW_I32, int32_t, 0, 1), at))));
        FAILS(sw_queue_wait(queues[q]), SW_ERROR_INDEX,
              "iteration 3 of kernel looks_up uses x[2], but x has 2 items");
    }
}

SW_KERNEL(writes, (SW_USES(cells), SW_OUT(int32_t, y), SW_INOUT(cell, c), SW_VALUE(int, form)), {
    if (form != 1 || i != 5)
        put(&y[i]);
    if (i % 2 && form != 2)
        c[i / 2].low = 1;
    else
        c[i / 2].high++, c[i / 2].high += 2;
    sw_atomic_add(&c[4].low, 1);
});
SW_KERNEL_2D(writes_inside, (SW_OUT(uint8_t, u), SW_VALUE(int, skipped)), {
    if (j != skipped)
        SW_AT(u, i, j) = 0xA5;
});

TEST_WITH(find_items_written_twice_or_never, TEST_ONCE, 1)
{
    check_all_of(&writes);
    check_all_of(&writes_inside);
    sw_queue *cpu = queue_with(SW_POLICY_THREADS);
    const char *const errors[] = {
        "", "kernel writes leaves y[5] unwritten",
        "iteration 1 of kernel writes writes c[0], which another iteration has written"};
    for (int form = 0; form < (int)COUNT_OF(errors); form++) {
        OK(sw_for(cpu, &writes, 8,
                  SW_ARGS(new_array(SW_I32, 1, 8), array_of(SW_I32, 2, 5, (int32_t[10]){0}), &form)));
        FAILS(sw_queue_wait(cpu), form ? SW_ERROR_INDEX : SW_OK, errors[form]);
    }
    sw_array *u = array_of(SW_U8, 1, 16, (uint8_t[16]){0});
    OK(sw_array_set_shape(u, sw_range_2d(-1, 3, -1, 3)));
    OK(sw_for_range(cpu, &writes_inside, sw_range_2d(0, 2, 0, 2), SW_ARGS(u, &(int){2})));
    OK(sw_queue_wait(cpu));
    OK(sw_for_range(cpu, &writes_inside, sw_range_2d(0, 2, 0, 2), SW_ARGS(u, &(int){1})));
    FAILS(sw_queue_wait(cpu), SW_ERROR_INDEX, "leaves u[6] unwritten");
}

TEST_WITH(compile_with_nvrtc, TEST_ONCE, 1)
{
    check_all_of(&looks_up);
    check_all_of(&puts_far);
    if (sw_kernel_compile(&looks_up, 0) == SW_ERROR_UNAVAILABLE)
        SKIP("no NVRTC");
    const sw_kernel *const kernels[] = {&looks_up, &puts_far, &by_default};
    for (size_t k = 0; k < COUNT_OF(kernels); k++)
        OK(sw_kernel_compile(kernels[k], 0));
}
