/* Sizes and aliases at which other libraries fail. */
#include "tests/support/harness.h"

static const size_t wide_items[] = {128, 129, 192, 1000, 4096, 4100, 65535, 65536};

TEST_EACH(wide_items_move_whole, wide_items)
{
    enum {
        LENGTH = 37
    };
    const size_t size = wide_items[_i];
    const char *items = random_bytes(LENGTH * size);
    const char *item = random_bytes(size);
    char *expected = test_alloc(LENGTH * size);
    int32_t order[LENGTH];
    for (size_t i = 0; i < LENGTH; i++) {
        order[i] = (int32_t)(i * 10 % LENGTH);
        memcpy(expected + i * size, items + order[i] * size, size);
    }
    sw_array *indexes = array_of(SW_I32, 1, LENGTH, order);
    sw_array *src = array_of(SW_U8, size, LENGTH, items);
    sw_array *dst = new_array(SW_U8, size, LENGTH);
    OK(sw_gather(queue, dst, src, indexes));
    HOLDS(dst, expected, LENGTH);

    OK(sw_fill(queue, src, item));
    for (size_t i = 0; i < LENGTH; i++)
        memcpy(expected + i * size, item, size);
    HOLDS(src, expected, LENGTH);
    OK(sw_scatter(queue, src, dst, indexes));
    OK(sw_fill_indexed(queue, src, ARRAY(SW_I64, int64_t, LENGTH - 1), item));
    memcpy(expected, items, (LENGTH - 1) * size);
    HOLDS(src, expected, LENGTH);
}

TEST(an_empty_index_list_does_nothing)
{
    sw_array *field = ARRAY(SW_I32, int32_t, 1, 2, 3);
    sw_array *none = new_array(SW_I32, 1, 0);
    sw_array *no_pairs = new_array(SW_I32, 2, 0);
    OK(sw_fill_indexed(queue, field, none, &(int32_t){9}));
    OK(sw_scatter(queue, field, none, none));
    OK(sw_fill_indexed_multi(queue, &field, 1, no_pairs, &(int32_t){9}));
    OK(sw_scatter_multi(queue, &field, 1, none, no_pairs));
    OK(sw_gather_range(queue, field, 3, field, none));
    HOLDS_VALUES(field, int32_t, 1, 2, 3);
    OK(sw_gather(queue, field, field, none));
    HOLDS(field, NULL, 0);
}

TEST(an_index_list_may_be_its_own_destination)
{
    enum {
        LENGTH = 100003
    };
    int32_t *order = test_alloc(LENGTH * sizeof *order);
    int32_t *squared = test_alloc(LENGTH * sizeof *order);
    for (size_t i = 0; i < LENGTH; i++)
        order[i] = (int32_t)((i * 7919 + 5) % LENGTH);
    for (size_t i = 0; i < LENGTH; i++)
        squared[i] = order[order[i]];
    sw_array *list = array_of(SW_I32, 1, LENGTH, order);
    OK(sw_gather(queue, list, list, list));
    HOLDS(list, squared, LENGTH);

    OK(sw_scatter(queue, list, list, list));
    for (int32_t i = 0; i < LENGTH; i++)
        order[i] = i;
    HOLDS(list, order, LENGTH);
    OK(sw_fill_indexed(queue, list, list, &(int32_t){-1}));
    HOLDS(list, memset(order, -1, LENGTH * sizeof *order), LENGTH);
}

TEST(special_floats_move_bit_for_bit)
{
    const uint64_t bits[] = {0x8000000000000000U, 0x7FF0000000000001U, 0xFFF8DEADBEEF0001U, 1};
    sw_array *floats = new_array(SW_F64, 1, 4);
    OK(sw_gather(queue, floats, array_of(SW_F64, 1, 4, bits), ARRAY(SW_I32, int32_t, 0, 1, 2, 3)));
    HOLDS(floats, bits, 4);
    for (size_t i = 0; i < COUNT_OF(bits); i++) {
        OK(sw_fill(queue, floats, (const void *)&bits[i]));
        HOLDS_VALUES(floats, uint64_t, bits[i], bits[i], bits[i], bits[i]);
    }
}

TEST(a_thousand_arrays_of_wide_items_go_in_one_call)
{
    enum {
        ARRAYS = 1000
    };
    typedef struct triple {
        int64_t parts[3];
    } triple;
    const triple plain = {{1, 2, 3}};
    const triple marked = {{4, 5, 6}};
    sw_array **arrays = test_alloc(ARRAYS * sizeof(sw_array *));
    const triple *values = random_bytes(ARRAYS * sizeof *values);
    int32_t(*firsts)[2] = test_alloc(ARRAYS * sizeof *firsts);
    int32_t(*lasts)[2] = test_alloc(ARRAYS * sizeof *lasts);
    for (int32_t a = 0; a < ARRAYS; a++) {
        arrays[a] = new_array(SW_I64, 3, 3);
        firsts[a][0] = lasts[a][0] = ARRAYS - 1 - a;
        lasts[a][1] = 2;
    }
    sw_array *pairs = array_of(SW_I32, 2, ARRAYS, firsts);
    sw_array *gathered = new_array(SW_I64, 3, ARRAYS);
    OK(sw_fill_multi(queue, arrays, ARRAYS, &plain));
    OK(sw_scatter_multi(queue, arrays, ARRAYS, array_of(SW_I64, 3, ARRAYS, values), pairs));
    OK(sw_fill_indexed_multi(queue, arrays, ARRAYS, array_of(SW_I32, 2, ARRAYS, lasts), &marked));
    OK(sw_gather_multi(queue, gathered, arrays, ARRAYS, pairs));
    HOLDS(gathered, values, ARRAYS);
    for (size_t a = 0; a < ARRAYS; a++)
        HOLDS(arrays[a], ((const triple[]){values[ARRAYS - 1 - a], plain, marked}), 3);
}

/* It takes 9 GiB. */
TEST_WITH(more_than_2_to_the_32_items_move, TEST_LONG, 1)
{
    const int64_t beyond = (1LL << 32) + 5;
    const size_t length = beyond + 1000;
    sw_array *field = new_array(SW_U8, 1, length);
    sw_array *copy = new_array(SW_U8, 1, length);
    sw_array *probes =
        ARRAY(SW_I64, int64_t, 5, beyond - 1, beyond, beyond + 1, beyond + 2, beyond + 3, length - 1);
    sw_array *seen = new_array(SW_U8, 1, 7);
    OK(sw_fill(queue, field, "."));
    OK(sw_scatter(queue, field, ARRAY(SW_U8, char, 's'), ARRAY(SW_I64, int64_t, beyond)));
    OK(sw_fill_indexed(queue, field, ARRAY(SW_U64, uint64_t, beyond + 1), "i"));
    OK(sw_fill_range(queue, field, beyond + 2, 1, "r"));
    OK(sw_copy(queue, copy, field));
    OK(sw_gather(queue, seen, copy, probes));
    HOLDS(seen, "..sir..", 7);
    OK(sw_gather(queue, seen, copy, ARRAY(SW_I32, int32_t, -1)));
    FAILS(sw_queue_wait(queue), SW_ERROR_INDEX, "indexes[0] is -1, but the source has 4294968301 items");
}

/* It takes 21 GiB. */
TEST_WITH(more_than_2_to_the_32_indexes_are_followed, TEST_LONG, 1)
{
    const size_t length = ((size_t)1 << 32) + 1000;
    sw_array *indexes = new_array(SW_I32, 1, length);
    sw_array *many = new_array(SW_U8, 1, length);
    sw_array *few = ARRAY(SW_U8, char, 'a', 'b');
    sw_array *seen = new_array(SW_U8, 1, 3);
    OK(sw_fill(queue, indexes, &(int32_t){0}));
    OK(sw_fill_range(queue, indexes, length - 2, 1, &(int32_t){1}));
    OK(sw_gather(queue, many, few, indexes));
    OK(sw_gather(queue, seen, many, ARRAY(SW_U64, uint64_t, 998, length - 2, length - 1)));
    HOLDS(seen, "aba", 3);
    OK(sw_fill_range(queue, many, length - 1, 1, "z"));
    OK(sw_scatter(queue, few, many, indexes));
    HOLDS(few, "zb", 2);
    OK(sw_fill_range(queue, indexes, length - 3, 1, &(int32_t){2}));
    OK(sw_gather(queue, many, few, indexes));
    FAILS(sw_queue_wait(queue), SW_ERROR_INDEX, "indexes[4294968293] is 2");
}

TEST_WITH(byte_offsets_beyond_2_to_the_32_are_reached_by_small_indexes, TEST_LONG, 1)
{
    enum {
        SIZE = 4096,
        LENGTH = (1 << 20) + 8
    };
    const char *items = random_bytes((size_t)3 * SIZE);
    char *expected = test_alloc((size_t)4 * SIZE);
    sw_array *field = new_array(SW_U8, SIZE, LENGTH);
    sw_array *seen = new_array(SW_U8, SIZE, 4);
    OK(sw_fill(queue, field, items));
    OK(sw_scatter(queue, field, array_of(SW_U8, SIZE, 1, items + SIZE), ARRAY(SW_I32, int32_t, LENGTH - 2)));
    OK(sw_fill_indexed(queue, field, ARRAY(SW_I32, int32_t, LENGTH - 1), items + (size_t)2 * SIZE));
    OK(sw_gather(queue, seen, field, ARRAY(SW_I32, int32_t, 6, LENGTH - 3, LENGTH - 2, LENGTH - 1)));
    memcpy(mempcpy(expected, items, SIZE), items, (size_t)3 * SIZE);
    HOLDS(seen, expected, 4);
}

static sw_array **wrap_each(int32_t *items, size_t count, size_t length)
{
    sw_array **arrays = test_alloc(count * sizeof(sw_array *));
    for (size_t i = 0; i < count; i++)
        if (sw_array_wrap(runner, items + i * length, SW_I32, 1, length, &arrays[i]) != SW_OK)
            ck_abort_msg("%s", sw_last_error());
    return arrays;
}

TEST_WITH(the_most_arrays_in_one_operation, TEST_ONCE, 1)
{
    enum {
        MOST = 1 << 16,
        MOST_LISTED = 1 << 20
    };
    int32_t *items = test_alloc((MOST + 1) * sizeof *items);
    sw_array **arrays = wrap_each(items, MOST + 1, 1);
    FAILS(sw_fill_multi(queue, arrays, MOST + 1, &(int32_t){1}), SW_ERROR_ARGUMENT, "at most 65536");
    OK(sw_fill_multi(queue, arrays, MOST, &(int32_t){2}));
    OK(sw_queue_wait(queue));
    ck_assert(items[0] == 2 && items[MOST - 1] == 2 && items[MOST] == 0);

    sw_array **listed = test_alloc(MOST_LISTED * sizeof(sw_array *));
    for (size_t i = 0; i < MOST_LISTED; i++)
        listed[i] = arrays[i % 2 ? 0 : MOST];
    sw_array *pairs = array_of(SW_I32, 2, 2, (const int32_t[]){MOST_LISTED - 3, 0, 0, 0});
    sw_array *out = new_array(SW_I32, 1, 2);
    FAILS(sw_gather_multi(queue, out, listed, MOST_LISTED - 1, pairs), SW_ERROR_ARGUMENT, "at most 1048576");
    OK(sw_gather_multi(queue, out, listed, MOST_LISTED - 2, pairs));
    HOLDS_VALUES(out, int32_t, 2, 0);
}

TEST_WITH(thousands_of_fields_are_filtered_in_place, TEST_ONCE, 1)
{
    enum {
        FIELDS = 5000
    };
    int32_t *items = test_alloc(sizeof(int32_t[FIELDS][2]));
    for (int32_t i = 0; i < 2 * FIELDS; i++)
        items[i] = i;
    sw_array **fields = wrap_each(items, FIELDS, 2);
    OK(sw_filter_many(queue, fields, fields, FIELDS, sw_flagged(ARRAY(SW_U8, uint8_t, 0, 1))));
    for (int32_t i = 0; i < FIELDS; i += 97)
        HOLDS_VALUES(fields[i], int32_t, 2 * i + 1);
}
