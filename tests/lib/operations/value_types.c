/* Values that are passed by pointer: what the compiler knows of them is checked. */
#include "tests/support/harness.h"

#include <complex.h>

typedef struct point {
    double x, y, z;
} point;

SW_KERNEL(set_to, (SW_OUT(double, y), SW_VALUE(double, a)), { y[i] = a; });
SW_PREDICATE(is_below, (SW_IN(double, x), SW_VALUE(double, a)), { return x[i] < a; });

TEST_WITH(every_call_refuses_another_scalar_and_changes_nothing, TEST_ONCE, 1)
{
    static const char text[] = "points to i32, but must point to f64";
    const int one = 1;
    sw_array *x = ARRAY(SW_F64, double, 5, 6);
    sw_array *list = ARRAY(SW_I32, int32_t, 0);
    sw_array *pairs = array_of(SW_I32, 2, 1, (const int32_t[]){0, 1});
    FAILS(sw_fill(queue, x, &one), SW_ERROR_TYPE, "sw_fill: item points to i32, but must point to f64");
    FAILS(sw_fill_range(queue, x, 0, 1, &one), SW_ERROR_TYPE, text);
    FAILS(sw_fill_indexed(queue, x, list, &one), SW_ERROR_TYPE, text);
    FAILS(sw_fill_multi(queue, (sw_array *[]){x, new_array(SW_F64, 1, 1)}, 2, &one), SW_ERROR_TYPE, text);
    FAILS(sw_fill_indexed_multi(queue, &x, 1, pairs, (const int[]){1, 2}), SW_ERROR_TYPE, text);
    FAILS(sw_iota(queue, x, &one, NULL), SW_ERROR_TYPE, "first points to i32");
    FAILS(sw_iota(queue, x, &(double){0}, &one), SW_ERROR_TYPE, "step points to i32");
    FAILS(sw_filter(queue, x, x, sw_where(x, SW_GT, &one)), SW_ERROR_TYPE, text);
    FAILS(sw_filter(queue, x, x, sw_where_component(x, 0, SW_GT, &one)), SW_ERROR_TYPE, text);
    FAILS(sw_fill(queue, x, &(int64_t){1}), SW_ERROR_TYPE, "points to i64");
    FAILS(sw_fill(queue, x, &(uint64_t){1}), SW_ERROR_TYPE, "points to u64");
    FAILS(sw_fill(queue, x, (const float[]){1, 2}), SW_ERROR_TYPE, "points to f32");
    FAILS(sw_fill(queue, x, &(float complex){1}), SW_ERROR_TYPE, "points to f32[2]");
    FAILS(sw_fill(queue, list, &(int64_t){1}), SW_ERROR_TYPE, "points to i64, but must point to i32");
    HOLDS_VALUES(x, double, 5, 6);
}

TEST_WITH(what_is_no_double_is_refused_though_it_has_the_size, TEST_ONCE, 1)
{
    static const char text[] = "a pointer, an enumeration or an unsupported number";
    const double value = 1;
    const double *pointer = &value;
    sw_array *x = ARRAY(SW_F64, double, 5, 6);
    FAILS(sw_fill(queue, x, &pointer), SW_ERROR_TYPE, text);
    FAILS(sw_for(queue, &set_to, 2, SW_ARGS(x, &pointer)), SW_ERROR_TYPE, text);
    FAILS(sw_filter(queue, x, x, sw_satisfying_each(&is_below, x, SW_ARGS(x, &pointer))), SW_ERROR_TYPE,
          text);
    FAILS(sw_for(queue, &set_to, 2, SW_ARGS(x, &(float complex){1})), SW_ERROR_TYPE, "8 bytes of f32");
    if (sizeof(long double) == 2 * sizeof(double))
        FAILS(sw_fill(queue, new_array(SW_F64, 2, 1), &(long double){1}), SW_ERROR_TYPE, text);
}

TEST_WITH(a_value_of_another_size_is_refused, TEST_ONCE, 1)
{
    const double lone = 1;
    const double two[] = {1, 2};
    const struct {
        double x, y;
    } flat = {1, 2};
    sw_array *points = new_array(SW_F64, 3, 1);
    FAILS(sw_fill(queue, points, &lone), SW_ERROR_TYPE, "points to f64, but must point to f64[3] (24 bytes)");
    FAILS(sw_fill(queue, points, &(double){1}), SW_ERROR_TYPE, "points to f64, but");
    FAILS(sw_fill(queue, points, two), SW_ERROR_TYPE, "points to f64[2] (16 bytes)");
    FAILS(sw_fill(queue, points, (const double[]){1, 2}), SW_ERROR_TYPE, "points to f64[2] (16 bytes)");
    FAILS(sw_fill(queue, points, &two), SW_ERROR_TYPE, "points to f64[2] (16 bytes)");
    FAILS(sw_fill(queue, points, &flat), SW_ERROR_TYPE, "points to 16 bytes");
    FAILS(sw_fill(queue, points, (const void *)two), SW_ERROR_TYPE, "points to 16 bytes");
    FAILS(sw_fill(queue, points, &(uint8_t){0}), SW_ERROR_TYPE, "points to 1 byte,");
    FAILS(sw_fill(queue, new_array(SW_F64, 1, 1), &flat), SW_ERROR_TYPE, "points to 16 bytes");
    FAILS(sw_iota(queue, points, &lone, NULL), SW_ERROR_TYPE, "first points to f64, but");
}

TEST_WITH(an_item_may_be_written_in_many_ways, TEST_ONCE, 1)
{
    const point whole = {1, 2, 3};
    const double scalars[] = {1, 2, 3, 4};
    const double rows[][3] = {{1, 2, 3}};
    const union {
        double scalars[3];
        char room[64];
    } any = {{1, 2, 3}};
    const void *generic = &whole;
    sw_status (*const fill)(sw_queue *, sw_array *, const void *) = sw_fill;
    sw_array *arrays[12];
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        arrays[i] = new_array(SW_F64, 3, 1);
    OK(sw_fill(queue, arrays[0], &whole));
    OK(sw_fill(queue, arrays[1], &whole.x));
    OK(sw_fill(queue, arrays[2], scalars));
    OK(sw_fill(queue, arrays[3], &scalars));
    OK(sw_fill(queue, arrays[4], rows));
    OK(sw_fill(queue, arrays[5], &any));
    OK(sw_fill(queue, arrays[6], generic));
    OK(sw_fill(queue, arrays[7], (const char *)generic));
    OK(sw_fill(queue, arrays[8], &(point){1, 2, 3}));
    OK(sw_fill_multi(queue, (sw_array *[]){arrays[9], arrays[10]}, 2, (const double[]){1, 2, 3}));
    OK(fill(queue, arrays[11], &whole));
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        HOLDS(arrays[i], &whole, 1);

    sw_array *pair = new_array(SW_F64, 2, 1);
    OK(sw_fill(queue, pair, &(double complex){1 + 2 * I}));
    HOLDS(pair, scalars, 1);
    OK(sw_iota(queue, pair, (const double[]){3, 4}, (const double[]){5, 6}));
    HOLDS(pair, scalars + 2, 1);
    sw_array *colour = new_array(SW_U8, 4, 1);
    OK(sw_fill(queue, colour, &(uint32_t){0x07070707}));
    HOLDS(colour, "\7\7\7\7", 1);
}

TEST_WITH(an_item_may_have_a_length_that_is_known_only_at_run_time, TEST_ONCE, 1)
{
    const size_t width = 2 + random_below(3);
    struct {
        size_t count;
        double scalars[];
    } *open = test_alloc(sizeof *open + 2 * width * sizeof(double));
    double(*rows)[width] = (void *)open->scalars;
    rows[1][1] = 7;
    sw_array *x = new_array(SW_F64, width, 1);
    OK(sw_fill(queue, x, open->scalars));
    HOLDS(x, rows[0], 1);
    OK(sw_fill(queue, x, rows[open->count++]));
    OK(sw_fill(queue, x, &rows[open->count++]));
    ck_assert_uint_eq(open->count, 2);
    HOLDS(x, rows[1], 1);
}

TEST_WITH(arguments_are_evaluated_once, TEST_ONCE, 1)
{
    const int32_t values[] = {1, 2, 3, 4};
    const int32_t *next = values;
    sw_array *x = new_array(SW_I32, 1, 3);
    size_t count = 1;
    OK(sw_fill_multi(queue, &x, count++, next++));
    OK(sw_iota(queue, x, next++, values));
    OK(sw_fill_range(queue, x, 0, 1, next++));
    ck_assert_ptr_eq(next, values + 3);
    ck_assert_uint_eq(count, 2);
    HOLDS_VALUES(x, int32_t, 3, 3, 4);
}

TEST_WITH(signedness_matters_only_where_it_changes_a_comparison, TEST_ONCE, 1)
{
    const enum {
        AIR,
        WATER
    } material = WATER;
    sw_array *materials = new_array(SW_I32, 1, 1);
    OK(sw_fill(queue, materials, &material));
    HOLDS_VALUES(materials, int32_t, 1);
    sw_array *x = ARRAY(SW_U32, uint32_t, 1, 2, 3);
    OK(sw_fill_range(queue, x, 0, 1, &(int){-1}));
    OK(sw_filter(queue, x, x, sw_where(x, SW_GT, &(int){2})));
    FAILS(sw_filter(queue, x, x, sw_where(x, SW_GT, &(int){-1})), SW_ERROR_TYPE,
          "type i32, and u32 cannot hold");
    HOLDS_VALUES(x, uint32_t, UINT32_MAX, 3);
}

TEST_WITH(a_parameter_of_the_wrong_size_is_refused, TEST_ONCE, 1)
{
    const float small = 1;
    const double large = 1;
    sw_graph *graph = NULL;
    OK(sw_graph_begin(queue, &graph));
    FAILS(sw_graph_parameter(graph, &small, sizeof large), SW_ERROR_TYPE,
          "size is 8, but values points to 4 bytes");
    FAILS(sw_graph_parameter(graph, &large, sizeof small), SW_ERROR_TYPE,
          "size is 4, but values points to f64");
    OK(sw_graph_destroy(graph));
}
