#include <starweave.h>

/* A loop, written once for CPUs and GPUs. */
SW_KERNEL(cool, (SW_INOUT(double, t), SW_VALUE(double, air)), { t[i] = (t[i] + air) / 2; });

static sw_status simulate(double *cells, size_t n, double air)
{
    sw_runner *runner;
    sw_queue *queue;
    sw_array *t;
    SW_TRY(sw_runner_create(NULL, &runner));
    SW_TRY(sw_queue_create(runner, NULL, &queue));
    SW_TRY(sw_array_wrap(runner, cells, SW_F64, 1, n, &t));
    for (int step = 0; step < 3; step++)
        SW_TRY(sw_for(queue, &cool, n, SW_ARGS(t, &air))); // Starweave picks the device, and moves the data
    return sw_runner_destroy(runner);                      // waits, and leaves the result in `cells`
}

int main(void)
{
    double cells[] = {20, 100, 340};
    if (simulate(cells, 3, 20) != SW_OK) {
        fprintf(stderr, "%s\n", sw_last_error());
        return 1;
    }
    printf("%g %g %g\n", cells[0], cells[1], cells[2]); // 20 30 60, on every device
    return 0;
}
