/* The kinds of loop that the tutorial's plate does not have. It checks its own results. */
#include <starweave.h>
#include <stdio.h>

// clang-format off
SW_PREAMBLE(physics,
    typedef struct { double x, v; } particle;
    static const double stiffness = 4;
    static inline double force(double x) { return -stiffness * x; }
);

SW_KERNEL(push, (SW_USES(physics), SW_INOUT(particle, p), SW_VALUE(double, dt)),
{
    p[i].v += force(p[i].x) * dt;
    p[i].x += p[i].v * dt;
});

SW_KERNEL(count, (SW_USES(physics), SW_IN(particle, p), SW_INOUT(int, bins)),
          { sw_atomic_add(&bins[p[i].x > 0], 1); });

SW_KERNEL(multiply, (SW_OUT(double, y), SW_IN(int, starts), SW_IN(int, columns), SW_IN(double, x)),
{
    double sum = 0;
    SW_FOR(k, starts[i], starts[i + 1], SW_SUM_OF(sum))
        sum += x[columns[k]];
    y[i] = sum;
});
// clang-format on

static sw_status move_particles(sw_runner *runner, sw_queue *queue, particle *particles, size_t n,
                                int counts[2])
{
    sw_array *p;
    sw_array *bins;
    SW_TRY(sw_array_wrap(runner, particles, SW_F64, 2, n, &p));
    const double dt = 0.5;
    SW_TRY(sw_for(queue, &push, n, SW_ARGS(p, &dt)));

    const int zero = 0;
    SW_TRY(sw_array_create(runner, SW_I32, 1, 2, &bins));
    SW_TRY(sw_fill(queue, bins, &zero));
    SW_TRY(sw_for(queue, &count, n, SW_ARGS(p, bins)));
    return sw_array_read(bins, 0, 2, counts);
}

static sw_status find_fibonacci(sw_runner *runner, sw_queue *queue, double numbers[2])
{
    static int row_starts[] = {0, 1, 3};
    static int row_columns[] = {1, 0, 1};
    sw_array *starts;
    sw_array *columns;
    sw_array *x;
    sw_array *y;
    SW_TRY(sw_array_wrap(runner, row_starts, SW_I32, 1, 3, &starts));
    SW_TRY(sw_array_wrap(runner, row_columns, SW_I32, 1, 3, &columns));
    SW_TRY(sw_array_create(runner, SW_F64, 1, 2, &x));
    SW_TRY(sw_array_create(runner, SW_F64, 1, 2, &y));
    SW_TRY(sw_array_write(queue, x, 0, 2, numbers));
    for (int step = 0; step < 9; step++) {
        SW_TRY(sw_for(queue, &multiply, 2, SW_ARGS(y, starts, columns, x)));
        sw_array *const newest = y;
        y = x;
        x = newest;
    }
    return sw_array_read(x, 0, 2, numbers);
}

int main(void)
{
    particle particles[] = {{1, 2}, {-1, -4}, {0, 6}};
    int counts[2];
    double numbers[] = {0, 1};
    sw_runner *runner;
    sw_queue *queue;
    if (sw_runner_create(NULL, &runner) || sw_queue_create(runner, NULL, &queue) ||
        move_particles(runner, queue, particles, 3, counts) || find_fibonacci(runner, queue, numbers) ||
        sw_runner_destroy(runner)) {
        fprintf(stderr, "%s\n", sw_last_error());
        return 1;
    }
    return particles[1].x == -2 && counts[0] == 1 && counts[1] == 2 && numbers[1] == 55 ? 0 : 1;
}
