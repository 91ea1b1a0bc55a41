/* Copies, gathers and scatters that are large enough for streaming stores and prefetching, with every way of
 * moving an item, through lists in which runs and scattered stretches take turns. */
#include "tests/support/harness.h"

enum {
    BYTES = 11 << 20,
    STRETCH = 1300,
    PARTS = 3
};

static const size_t item_sizes[] = {7, 8, 12, 28, 64, 100, 192, 4099, 20000};

/* One thread streams from the smallest size on. */
#define ALONE SW_WITH(queue, .threads = 1)

static void swap(int32_t *list, size_t one, size_t other)
{
    const int32_t held = list[one];
    list[one] = list[other];
    list[other] = held;
}

/* Every index once. Odd stretches are runs, and the positions of even ones trade indexes at random. */
static int32_t *mixed_list(size_t count)
{
    int32_t *list = test_alloc(count * sizeof *list);
    for (size_t at = 0; at < count; at++)
        list[at] = (int32_t)at;
    for (size_t at = 0; at < count; at++) {
        const size_t other = random_below(count);
        if (at / STRETCH % 2 == 0 && other / STRETCH % 2 == 0)
            swap(list, at, other);
    }
    return list;
}

typedef struct problem {
    size_t size;
    size_t count;
    int32_t *list;
    char *items;
    char *gathered;
} problem;

static problem make_problem(size_t size)
{
    problem made = {.size = size, .count = BYTES / size / PARTS * PARTS};
    made.list = mixed_list(made.count);
    made.items = random_bytes(BYTES);
    made.gathered = test_alloc(BYTES);
    for (size_t at = 0; at < made.count; at++)
        memcpy(made.gathered + at * size, made.items + made.list[at] * size, size);
    return made;
}

/* The second scatter knows that the list has no repeats, if the first ran on a team or a GPU. */
TEST_EACH(a_scatter_undoes_a_gather, item_sizes)
{
    const problem with = make_problem(item_sizes[_i]);
    sw_array *list = array_of(SW_I32, 1, with.count, with.list);
    sw_array *items = array_of(SW_U8, with.size, with.count, with.items);
    sw_array *gathered = new_array(SW_U8, with.size, with.count);
    OK(sw_gather(ALONE, gathered, items, list));
    HOLDS(gathered, with.gathered, with.count);
    for (int round = 0; round < 2; round++) {
        OK(sw_fill(queue, items, with.items));
        OK(sw_scatter(round ? ALONE : queue, items, gathered, list));
        HOLDS(items, with.items, with.count);
    }
}

static const size_t paired_item_sizes[] = {8, 100, 192};

TEST_EACH(so_it_does_over_several_arrays, paired_item_sizes)
{
    const problem with = make_problem(paired_item_sizes[_i]);
    const size_t slice = with.count / PARTS;
    ck_assert_uint_gt(slice, 0);
    int64_t *entries = test_alloc(2 * with.count * sizeof *entries);
    for (size_t at = 0; at < with.count; at++) {
        entries[2 * at] = with.list[at] / (int64_t)slice;
        entries[2 * at + 1] = with.list[at] % (int64_t)slice;
    }
    sw_array *pairs = array_of(SW_I64, 2, with.count, entries);
    sw_array *parts[PARTS];
    for (size_t part = 0; part < PARTS; part++)
        parts[part] = array_of(SW_U8, with.size, slice, with.items + part * slice * with.size);
    sw_array *gathered = new_array(SW_U8, with.size, with.count);
    OK(sw_gather_multi(ALONE, gathered, parts, PARTS, pairs));
    HOLDS(gathered, with.gathered, with.count);
    for (int round = 0; round < 2; round++) {
        OK(sw_fill_multi(queue, parts, PARTS, with.items));
        OK(sw_scatter_multi(round ? ALONE : queue, parts, PARTS, gathered, pairs));
        for (size_t part = 0; part < PARTS; part++)
            HOLDS(parts[part], with.items + part * slice * with.size, slice);
    }
}

TEST_EACH(the_lowest_bad_index_is_named, paired_item_sizes)
{
    const size_t size = paired_item_sizes[_i];
    const size_t count = BYTES / size;
    int32_t *list = mixed_list(count);
    list[count - 1] = INT32_MAX;
    list[2003] = -1;
    list[2001] = 2000000000;
    sw_array *items = array_of(SW_U8, size, count, test_alloc(BYTES));
    OK(sw_gather(ALONE, new_array(SW_U8, size, count), items, array_of(SW_I32, 1, count, list)));
    FAILS(sw_queue_wait(queue), SW_ERROR_INDEX, "indexes[2001] is 2000000000");
}

/* The second scatter knows that the list ascends. */
TEST_EACH(an_ascending_scatter_leaves_the_gaps, item_sizes)
{
    const size_t size = item_sizes[_i];
    const size_t length = BYTES / 8 / size;
    char *before = random_bytes(length * size);
    const char *items = random_bytes(length * size);
    char *expected = memcpy(test_alloc(length * size), before, length * size);
    int32_t *list = test_alloc(length * sizeof *list);
    size_t count = 0;
    for (size_t at = 1; at < length; at += 1 + random_below(2)) {
        memcpy(expected + at * size, items + count * size, size);
        list[count++] = (int32_t)at;
    }
    sw_array *indexes = array_of(SW_I32, 1, count, list);
    sw_array *source = array_of(SW_U8, size, count, items);
    for (int round = 0; round < 2; round++) {
        sw_array *target = array_of(SW_U8, size, length, before);
        OK(sw_scatter(queue, target, source, indexes));
        HOLDS(target, expected, length);
    }
    OK(sw_scatter(queue, array_of(SW_U8, size, (size_t)list[count - 1], before), source, indexes));
    FAILS(sw_queue_wait(queue), SW_ERROR_INDEX, "indexes[");
}

/* With the pieces before it, each starts at another distance from a line, a vector and a word. */
TEST(appended_pieces_start_and_end_anywhere)
{
    static const size_t pieces[] = {1, 1, 2, 4, 8, 16, 95, 1, 129, 4099, 12, 70002, 2, 5 << 20, 3, 5 << 20};
    const char *bytes = random_bytes(BYTES);
    sw_array *whole = new_array(SW_U8, 1, BYTES);
    OK(sw_set_length(queue, whole, 0));
    size_t length = 0;
    for (size_t i = 0; i < COUNT_OF(pieces); length += pieces[i++])
        OK(sw_append(queue, whole, array_of(SW_U8, 1, pieces[i], bytes + length)));
    HOLDS(whole, bytes, length);
}
