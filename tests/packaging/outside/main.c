/* A C program from outside the tree, built with pkg-config's flags alone. */
#include <starweave.h>
#include <stdio.h>

static sw_status keep_positive(double *values, size_t *count)
{
    const double zero = 0;
    sw_runner *runner = NULL;
    sw_queue *queue = NULL;
    sw_array *array = NULL;
    SW_TRY(sw_runner_create(NULL, &runner));
    SW_TRY(sw_queue_create(runner, NULL, &queue));
    SW_TRY(sw_array_wrap(runner, values, SW_F64, 1, *count, &array));
    SW_TRY(sw_filter(queue, array, array, sw_where(array, SW_GT, &zero)));
    SW_TRY(sw_array_length(array, count));
    return sw_runner_destroy(runner);
}

int main(void)
{
    double values[] = {1, -2, 3, -4, 5};
    size_t count = 5;
    if (keep_positive(values, &count) != SW_OK) {
        fprintf(stderr, "%s\n", sw_last_error());
        return 1;
    }
    printf("%zu kept\n", count);
    return values[1] == 3 && values[2] == 5 ? 0 : 1;
}
