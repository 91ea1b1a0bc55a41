/* Drops the particles that have left a box, and then encodes the runs of their cells. */
#include <starweave.h>
#include <stdio.h>
#include <string.h>

SW_PREDICATE(starts_run, (SW_IN(int32_t, cell)), { return i == 0 || cell[i] != cell[i - 1]; });

SW_SETTER(note_run, (SW_OUT(int32_t[2], runs), SW_IN(int32_t, cell)), {
    runs[j][0] = cell[i];
    runs[j][1] = (int32_t)i;
});

static double positions[][2] = {{0.1, 0.2}, {0.2, 1.5}, {0.3, 0.4}, {0.6, 0.1}, {0.7, 2.0}, {0.9, 0.9}};
static int32_t cells[] = {3, 4, 3, 7, 8, 7};

static sw_status run(sw_runner *runner, bool *right)
{
    sw_queue *queue = NULL;
    sw_array *position = NULL;
    sw_array *cell = NULL;
    sw_array *runs = NULL;
    SW_TRY(sw_queue_create(runner, NULL, &queue));
    SW_TRY(sw_array_wrap(runner, positions, SW_F64, 2, 6, &position));
    SW_TRY(sw_array_wrap(runner, cells, SW_I32, 1, 6, &cell));
    SW_TRY(sw_array_create(runner, SW_I32, 2, 6, &runs));

    const double top = 1.0;
    sw_array *const fields[] = {position, cell};
    SW_TRY(sw_filter_many(queue, fields, fields, 2, sw_where_component(position, 1, SW_LT, &top)));
    // No wait: the selector takes the number of particles that are left.
    const sw_selector starts = sw_satisfying_each(&starts_run, cell, SW_ARGS(cell));
    SW_TRY(sw_for_kept(queue, &note_run, starts, SW_ARGS(runs, cell)));

    void *data = NULL;
    size_t length = 0;
    SW_TRY(sw_array_acquire(runs, SW_READ, &data, &length));
    const int32_t expected[][2] = {{3, 0}, {7, 2}};
    *right = length == 2 && memcmp(data, expected, sizeof expected) == 0;
    printf("%zu runs\n", length);
    return sw_array_release(runs);
}

int main(void)
{
    sw_runner *runner = NULL;
    bool right = false;
    if (sw_runner_create(NULL, &runner) != SW_OK || run(runner, &right) != SW_OK)
        fprintf(stderr, "%s\n", sw_last_error());
    return sw_runner_destroy(runner) == SW_OK && right ? 0 : 1;
}
