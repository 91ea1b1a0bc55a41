/* A recorded graph's kernels are chosen for the capacities, and must then suit every shorter length. */
#include "tests/support/arithmetic.h"

enum {
    CELLS = 300,
    FIELDS = 2,
    RESULTS = 12
};

typedef struct inputs {
    sw_array *cells;
    sw_array *masses;
} inputs;

static void create_results(sw_array *results[RESULTS], size_t capacity)
{
    const struct {
        item_type type;
        size_t length;
    } shapes[RESULTS] = {{{SW_F64, 1}, CELLS},        {{SW_U8, 3}, CELLS},     {{SW_F64, 1}, CELLS},
                         {{SW_U8, 1}, 11 * capacity}, {{SW_F64, 1}, 1},        {{SW_F64, 1}, capacity},
                         {{SW_F64, 1}, capacity},     {{SW_I32, 1}, capacity}, {{SW_F64, 1}, capacity},
                         {{SW_U32, 1}, capacity},     {{SW_F64, 1}, capacity}, {{SW_U8, 1}, 11 * capacity}};
    for (size_t r = 0; r < RESULTS; r++) {
        results[r] = new_array(shapes[r].type.scalar, shapes[r].type.width, shapes[r].length);
        OK(sw_iota(queue, results[r], NULL, NULL));
    }
}

static void submit_all(sw_queue *on, sw_array *const results[RESULTS], inputs from)
{
    OK(sw_scatter_combine(on, results[0], from.masses, from.cells, SW_SUM));
    OK(sw_scatter_combine(on, results[2], from.masses, from.cells, SW_MAX));
    OK(sw_reduce(on, results[4], from.masses, SW_SUM));
    OK(sw_reduce_blocks(on, results[5], from.masses, 1500, SW_SUM));
    OK(sw_scan_exclusive(on, results[6], from.masses, SW_SUM));
    OK(sw_sort_by_key(on, results[7], results[8], from.cells, from.masses, SW_DESCENDING));
    OK(sw_sort_indexes(on, results[9], from.masses, SW_ASCENDING));
    OK(sw_sort(on, results[10], from.masses, SW_DESCENDING));
    OK(sw_pack(on, results[3], results, FIELDS, results[7]));
    OK(sw_unpack_combine(on, results, FIELDS, results[3], from.cells, SW_SUM));
    OK(sw_pack(on, results[11], results, FIELDS, results[7]));
    OK(sw_unpack(on, results, FIELDS, results[11], from.cells));
}

static void write_inputs(inputs to, size_t length)
{
    void *data = NULL;
    OK(sw_array_acquire(to.cells, SW_WRITE, &data, NULL));
    for (size_t i = 0; i < length; i++)
        ((int32_t *)data)[i] = (int32_t)random_below(CELLS);
    OK(sw_array_release_length(to.cells, length));
    OK(sw_array_acquire(to.masses, SW_WRITE, &data, NULL));
    memcpy(data, random_numbers(SW_F64, length), length * sizeof(double));
    OK(sw_array_release_length(to.masses, length));
}

static const size_t capacities[] = {1000, 20000};

TEST_EACH(give_what_one_thread_gives_at_any_length, capacities)
{
    const size_t capacity = capacities[_i];
    const inputs from = {new_array(SW_I32, 1, capacity), new_array(SW_F64, 1, capacity)};
    sw_array *replayed[RESULTS];
    sw_array *wanted[RESULTS];
    create_results(replayed, capacity);
    create_results(wanted, capacity);
    write_inputs(from, capacity);
    sw_queue *alone = NULL;
    OK(sw_queue_create(runner, &(sw_queue_options){.policy = SW_POLICY_SEQUENTIAL}, &alone));
    sw_graph *graph = NULL;
    OK(sw_graph_begin(queue, &graph));
    submit_all(queue, replayed, from);
    OK(sw_graph_end(graph));

    const size_t lengths[] = {capacity, 37, 0, capacity / 2 + 1, 1, capacity};
    for (size_t l = 0; l < COUNT_OF(lengths); l++) {
        write_inputs(from, lengths[l]);
        OK(sw_graph_launch(queue, graph));
        submit_all(alone, wanted, from);
        for (size_t r = 0; r < RESULTS; r++) {
            void *items = NULL;
            size_t length = 0;
            OK(sw_array_acquire(wanted[r], SW_READ, &items, &length));
            HOLDS(replayed[r], items, length);
            OK(sw_array_release(wanted[r]));
        }
    }
}
