/* Lists of arrays as a loop's parameters. */
#include "tests/support/memory.h"

// clang-format off
SW_KERNEL(add_all, (SW_VALUE(int8_t, scale), SW_IN_LIST(int32_t, x), SW_INOUT(int32_t, y)),
{
    for (int64_t k = 0; k < SW_LIST_COUNT(x); k++)
        y[i] += scale * SW_ITEM(x, k, i);
});

SW_KERNEL(project, (SW_IN_LIST(double, basis), SW_IN(double, w), SW_REDUCE(double[4], h, SW_SUM)),
{
    for (int k = 0; k < 4; k++)
        if (k < SW_LIST_COUNT(basis))
            h[k] = SW_ITEM(basis, k, i) * w[i];
});

SW_KERNEL_2D(mirror, (SW_INOUT_LIST(int16_t[2], to), SW_IN_LIST(int16_t[2], from)),
             { SW_ITEM(to, i, j)[1] = SW_ITEM(from, i, SW_LIST_LENGTH(from, i) - 1 - j)[0]; });

SW_KERNEL(poke, (SW_VALUE(int64_t, k), SW_INOUT_LIST(int32_t, x), SW_VALUE(int64_t, shift)),
          { SW_ITEM(x, k, i + shift) = 7; });

SW_PREDICATE(has_any, (SW_IN_LIST(int32_t, x)), { return SW_LIST_COUNT(x) > 0; });
// clang-format on

static const size_t counts[] = {0, 1, 5, 300};

TEST_EACH(read_a_list_of_any_size, counts)
{
    const sw_array_list list = {test_alloc(counts[_i] * sizeof(sw_array *)), counts[_i]};
    for (size_t k = 0; k < list.count; k++)
        ((sw_array **)list.arrays)[k] = ARRAY(SW_I32, int32_t, 1, (int32_t)k + 1, 99);
    sw_array *y = ARRAY(SW_I32, int32_t, 10, 20);
    OK(sw_for_each(queue, &add_all, y, SW_ARGS(&(int8_t){2}, &list, y)));
    const int32_t n = (int32_t)list.count;
    HOLDS_VALUES(y, int32_t, 10 + 2 * n, 20 + n * (n + 1));
}

TEST(take_several_inner_products_in_one_pass_of_a_graph)
{
    sw_array *basis[] = {ARRAY(SW_F64, double, 1, 0, 2), ARRAY(SW_F64, double, 0, 3, 1)};
    sw_array *w = ARRAY(SW_F64, double, 1, 10, 100);
    sw_array *h = new_array(SW_F64, 4, 1);
    const sw_array_list list = {basis, 2};
    sw_graph *graph = NULL;
    OK(sw_graph_begin(queue, &graph));
    OK(sw_for_each(queue, &project, w, SW_ARGS(&list, w, h)));
    OK(sw_copy(queue, basis[0], basis[1]));
    OK(sw_graph_end(graph));
    OK(sw_graph_launch(queue, graph));
    HOLDS(h, ((double[]){201, 130, 0, 0}), 1);
    for (int launch = 0; launch < 5; launch++)
        OK(sw_graph_launch(queue, graph));
    HOLDS(h, ((double[]){130, 130, 0, 0}), 1);
}

TEST(write_a_list_whose_arrays_are_inputs_too)
{
    sw_array *both[] = {array_of(SW_I16, 2, 2, (int16_t[]){1, 0, 2, 0}),
                        array_of(SW_I16, 2, 3, (int16_t[]){3, 0, 4, 0, 5, 0})};
    const sw_array_list list = {both, 2};
    OK(sw_for_range(queue, &mirror, sw_range_2d(0, 2, 0, 2), SW_ARGS(&list, &list)));
    HOLDS(both[0], ((int16_t[]){1, 2, 2, 1}), 2);
    HOLDS(both[1], ((int16_t[]){3, 5, 4, 4, 5, 0}), 3);
}

TEST(explain_stray_subscripts_into_a_list)
{
    static const struct {
        int64_t k, shift;
        const char *text;
    } strays[] = {{2, 0, "iteration 0 of kernel poke uses array 2 of x, but x has 2 arrays"},
                  {-1, 0, "uses array -1 of x"},
                  {1, 1, "iteration 1 of kernel poke uses item 2 of array 1 of x, which has 2 items"},
                  {0, -1, "iteration 0 of kernel poke uses item -1 of array 0 of x, which has 3 items"}};
    for (size_t s = 0; s < COUNT_OF(strays); s++) {
        sw_array *x[] = {ARRAY(SW_I32, int32_t, 1, 2, 3), ARRAY(SW_I32, int32_t, 4, 5)};
        const sw_array_list list = {x, 2};
        OK(sw_for(queue, &poke, 2, SW_ARGS(&strays[s].k, &list, &strays[s].shift)));
        FAILS(sw_queue_wait(queue), SW_ERROR_INDEX, strays[s].text);
    }
}

TEST_WITH(refuse_bad_lists, TEST_ONCE, 1)
{
    sw_array *y = ARRAY(SW_I32, int32_t, 1);
    const int8_t one = 1;
    const int64_t zero = 0;
    sw_array *arrays[] = {y, y, ARRAY(SW_F32, float, 1), NULL};
    sw_array_list list = {arrays + 1, 2};
    FAILS(sw_for(queue, &add_all, 1, SW_ARGS(&one, &list, y)), SW_ERROR_TYPE, "x 1 has scalar type f32");
    list = (sw_array_list){arrays + 3, 1};
    FAILS(sw_for(queue, &add_all, 1, SW_ARGS(&one, &list, y)), SW_ERROR_ARGUMENT, "x 0 is NULL");
    list = (sw_array_list){NULL, 1};
    FAILS(sw_for(queue, &add_all, 1, SW_ARGS(&one, &list, y)), SW_ERROR_ARGUMENT, "list of x arrays is NULL");
    list = (sw_array_list){arrays, SW_MAX_LISTED + 1};
    FAILS(sw_for(queue, &add_all, 1, SW_ARGS(&one, &list, y)), SW_ERROR_ARGUMENT, "at most 4096");
    list.count = 2;
    FAILS(sw_for(queue, &poke, 1, SW_ARGS(&zero, &list, &zero)), SW_ERROR_ARGUMENT,
          "x 0 and x 1 are the same");
    FAILS(sw_for(queue, &add_all, 1, SW_ARGS(&one, y, y)), SW_ERROR_ARGUMENT, "x is a list");
    FAILS(sw_for(queue, &add_all, 1, SW_ARGS(&one, &arrays, y)), SW_ERROR_ARGUMENT, "x is a list");
    FAILS(sw_for(queue, &add_all, 1, SW_ARGS(&list, &list, y)), SW_ERROR_ARGUMENT, "was given a list");
    FAILS(sw_filter(queue, y, y, sw_satisfying(&has_any, 1, SW_ARGS(&list))), SW_ERROR_ARGUMENT,
          "only a loop");
}

TEST_WITH(compile_lists_for_a_gpu, TEST_ONCE, 1)
{
    if (sw_kernel_compile(&add_all, 0) == SW_ERROR_UNAVAILABLE)
        SKIP("no compiler for GPUs");
    OK(sw_kernel_compile(&add_all, 0));
    OK(sw_kernel_compile(&project, 0));
    OK(sw_kernel_compile(&mirror, 0));
}
