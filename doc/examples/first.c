#include <starweave.h>

SW_KERNEL(halve, (SW_INOUT(double, t)), { t[i] /= 2; });

static sw_status cool_hot_cells(sw_runner *runner, double *cells, size_t n, double limit)
{
    sw_queue *queue;
    sw_array *field, *hot, *values;
    SW_TRY(sw_queue_create(runner, NULL, &queue));
    SW_TRY(sw_array_wrap(runner, cells, SW_F64, 1, n, &field));
    SW_TRY(sw_array_create(runner, SW_I32, 1, n, &hot));
    SW_TRY(sw_array_create(runner, SW_F64, 1, n, &values));
    SW_TRY(sw_filter_indexes(queue, hot, sw_where(field, SW_GT, &limit))); // none of these four waits
    SW_TRY(sw_gather(queue, values, field, hot));
    SW_TRY(sw_for_each(queue, &halve, values, SW_ARGS(values)));
    SW_TRY(sw_scatter(queue, field, values, hot));
    return sw_array_destroy(field); // waits, and leaves the result in `cells`
}

int main(void)
{
    double cells[] = {20, 300, 25, 180};
    sw_runner *runner;
    if (sw_runner_create(NULL, &runner) || cool_hot_cells(runner, cells, 4, 100)) {
        fprintf(stderr, "%s\n", sw_last_error());
        return 1;
    }
    printf("%g %g %g %g\n", cells[0], cells[1], cells[2], cells[3]); // 20 150 25 90
    return sw_runner_destroy(runner);
}
