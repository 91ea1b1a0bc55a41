/* Filters and partitions by flags and comparisons. */
#include "tests/support/comparison.h"
#include "tests/support/flags.h"

#include <float.h>
#include <math.h>

TEST(keeps_items_in_their_order)
{
    sw_array *src = ARRAY(SW_I32, int32_t, 5, -1, 7, 0, -3, 9);
    sw_array *dst = new_array(SW_I32, 1, 6);
    OK(sw_filter(queue, dst, src, sw_where(src, SW_GT, &(int32_t){0})));
    HOLDS_VALUES(dst, int32_t, 5, 7, 9);
    HOLDS_VALUES(src, int32_t, 5, -1, 7, 0, -3, 9);
}

TEST(copies_the_scalar_when_the_selector_is_made)
{
    sw_array *src = ARRAY(SW_F64, double, 1, 2, 3);
    double limit = 2;
    const sw_selector selector = sw_where(src, SW_GE, &limit);
    memset(&limit, 0, sizeof limit);
    OK(sw_filter(queue, src, src, selector));
    HOLDS_VALUES(src, double, 2, 3);
}

TEST(takes_any_set_bit_of_a_flag)
{
    const size_t length = 1000;
    const uint16_t *items = random_bytes(length * sizeof *items);
    sw_array *src = array_of(SW_U16, 1, length, items);
    for (sw_scalar scalar = SW_I8; scalar <= SW_U64; scalar++) {
        const size_t size = sw_scalar_size(scalar);
        const uint8_t *set = random_flags(length, 50);
        uint8_t *flags = test_alloc(length * size);
        for (size_t at = 0; at < length; at++)
            flags[at * size + at / 8 % size] = (uint8_t)((set[at] != 0) << at % 8);
        sw_array *dst = new_array(SW_U16, 1, length);
        OK(sw_filter(queue, dst, src, sw_flagged(array_of(scalar, 1, length, flags))));
        expect_flagged(dst, items, sizeof *items, set, length, true);
    }
}

/* Writes value number `which`, of EXTREMES, among those where comparisons of this type go wrong. */
enum {
    EXTREMES = 12
};
static void write_extreme(void *to, sw_scalar scalar, size_t which)
{
    const float floats[EXTREMES] = {0.0F,     -0.0F, NAN,   -NAN,    INFINITY,     -INFINITY,
                                    -FLT_MAX, 1.5F,  -1.5F, FLT_MAX, FLT_TRUE_MIN, -FLT_TRUE_MIN};
    const double doubles[EXTREMES] = {0.0,      -0.0, NAN,  -NAN,    INFINITY,     -INFINITY,
                                      -DBL_MAX, 1.5,  -1.5, DBL_MAX, DBL_TRUE_MIN, -DBL_TRUE_MIN};
    const size_t size = sw_scalar_size(scalar);
    const uint64_t integer = which % 2 * (1ULL << (8 * size - 1)) + which / 2 - EXTREMES / 4;
    const uint8_t byte = (uint8_t)integer;
    const uint16_t half = (uint16_t)integer;
    const uint32_t word = (uint32_t)integer;
    const void *const by_size[] = {[1] = &byte, [2] = &half, [4] = &word, [8] = &integer};
    const void *real = scalar == SW_F32 ? (const void *)&floats[which] : &doubles[which];
    memcpy(to, scalar >= SW_F32 ? real : by_size[size], size);
}

TEST_WITH(compares_as_c_does, 0, SW_F64)
{
    const sw_scalar scalar = (sw_scalar)(SW_I8 + _i);
    const size_t size = sw_scalar_size(scalar);
    const size_t length = 288 + 32 * 128 * (size == 1);
    char *keys = test_alloc(length * size);
    for (size_t at = 0; at < length; at++)
        write_extreme(keys + at * size, scalar, at % EXTREMES);
    sw_array *src = array_of(scalar, 1, length, keys);
    sw_array *dst = new_array(scalar, 1, length);
    uint8_t *flags = test_alloc(length);
    for (sw_comparison comparison = SW_LT; comparison <= SW_NE; comparison++) {
        for (const char *value = keys; value < keys + EXTREMES * size; value += size) {
            for (size_t at = 0; at < length; at++)
                flags[at] = compares(scalar, keys + at * size, comparison, value);
            OK(sw_filter(queue, dst, src, sw_where(src, comparison, value)));
            expect_flagged(dst, keys, size, flags, length, true);
        }
    }
}

TEST(compares_one_component)
{
    sw_array *points = array_of(SW_F32, 3, 3, (const float[]){1, -2, 3, 4, 5, -6, 7, -8, 9});
    OK(sw_filter(queue, points, points, sw_where_component(points, 1, SW_LT, &(float){0})));
    HOLDS(points, ((const float[]){1, -2, 3, 7, -8, 9}), 2);
}

TEST(gives_an_empty_result_after_a_full_one)
{
    sw_array *src = ARRAY(SW_I64, int64_t, 1, 2, 3);
    sw_array *dst = new_array(SW_I64, 1, 3);
    sw_array *again = ARRAY(SW_I64, int64_t, 7, 7);
    OK(sw_filter(queue, dst, src, sw_where(src, SW_GT, &(int64_t){0})));
    HOLDS_VALUES(dst, int64_t, 1, 2, 3);
    OK(sw_filter(queue, dst, src, sw_where(src, SW_GT, &(int64_t){3})));
    OK(sw_filter(queue, again, dst, sw_flagged(dst)));
    HOLDS(dst, "", 0);
    HOLDS(again, "", 0);
}

static const size_t item_sizes[] = {1, 2, 3, 4, 8, 12, 16, 28, 100, 192, 5000, 65536, 300001};

/* Several tiles of every kernel, with the source at the given offset from an aligned address. */
static void filter_every_way(size_t size, size_t offset, size_t percent)
{
    const size_t length = 600000 / size + 7;
    const char *items = random_bytes(length * size);
    const uint8_t *flags = random_flags(length, percent);
    const sw_selector selector = sw_flagged(array_of(SW_U8, 1, length, flags));
    char *memory = memcpy((char *)test_alloc(length * size + offset) + offset, items, length * size);
    sw_array *src = NULL;
    OK(sw_array_wrap(runner, memory, SW_U8, size, length, &src));
    sw_array *results[5];
    for (size_t i = 0; i < COUNT_OF(results); i++)
        results[i] = new_array(SW_U8, size, length);

    OK(sw_filter(queue, results[0], src, selector));
    OK(sw_copy(queue, results[1], src));
    OK(sw_partition(queue, results[1], results[2], results[1], selector));
    OK(sw_copy(queue, results[4], src));
    OK(sw_partition(queue, results[3], results[4], results[4], selector));
    OK(sw_filter(queue, src, src, selector));
    expect_flagged(src, items, size, flags, length, true);
    for (size_t i = 0; i < COUNT_OF(results); i++)
        expect_flagged(results[i], items, size, flags, length, i != 2 && i != 4);
}

TEST_EACH(moves_items_of_any_size, item_sizes)
{
    filter_every_way(item_sizes[_i], 0, 50);
    filter_every_way(item_sizes[_i], 1, 90);
}

static const size_t wide_sizes[] = {8, 136, 4096, 65536, 200000};

/* With few items dropped, each tile overwrites what its neighbour is reading at that moment. */
TEST_EACH(filters_in_place_under_load, wide_sizes)
{
    const size_t size = wide_sizes[_i];
    const size_t length = (4 << 20) / size;
    const char *items = random_bytes(length * size);
    uint8_t *flags = random_flags(length, 99);
    flags[0] = 0;
    sw_array *original = array_of(SW_U64, size / 8, length, items);
    const sw_selector selector = sw_flagged(array_of(SW_U8, 1, length, flags));
    sw_queue **queues = NULL;
    const size_t queue_count = all_queues(&queues);
    sw_array *copies[6];
    for (size_t i = 0; i < COUNT_OF(copies); i++) {
        copies[i] = new_array(SW_U64, size / 8, length);
        OK(sw_copy(queues[i % queue_count], copies[i], original));
        OK(sw_filter(queues[i % queue_count], copies[i], copies[i], selector));
    }
    for (size_t i = 0; i < COUNT_OF(copies); i++)
        expect_flagged(copies[i], items, size, flags, length, true);
}

TEST(writes_a_result_too_large_for_the_caches)
{
    const size_t length = (size_t)12 << 20;
    uint32_t *items = test_alloc(length * sizeof *items);
    for (size_t at = 0; at < length; at++)
        items[at] = (uint32_t)at * 2654435761U;
    sw_array *src = array_of(SW_U32, 1, length, items);
    sw_array *dst = new_array(SW_U32, 1, length);
    OK(sw_filter(queue, dst, src, sw_where(src, SW_LT, &(uint32_t){3000000000U})));
    OK(sw_filter(queue, src, src, sw_where(src, SW_LT, &(uint32_t){3000000000U})));
    size_t kept = 0;
    for (size_t at = 0; at < length; at++) {
        items[kept] = items[at];
        kept += items[at] < 3000000000U;
    }
    HOLDS(dst, items, kept);
    HOLDS(src, items, kept);
}

TEST(may_overwrite_its_own_flags)
{
    const size_t length = 200000;
    const uint8_t *flags = random_flags(length, 70);
    const uint8_t *items = random_bytes(length);
    sw_array *both = array_of(SW_U8, 1, length, flags);
    OK(sw_filter(queue, both, array_of(SW_U8, 1, length, items), sw_flagged(both)));
    expect_flagged(both, items, 1, flags, length, true);
}

TEST(lists_positions_from_the_index_base)
{
    sw_array *flags = ARRAY(SW_I32, int32_t, 0, 4, 0, -1, 2);
    sw_array *list = new_array(SW_I64, 1, 3);
    OK(sw_filter_indexes(queue, list, sw_flagged(flags)));
    OK(sw_array_set_index_base(flags, 1));
    OK(sw_filter_indexes(queue, flags, sw_flagged(flags)));
    HOLDS_VALUES(list, int64_t, 1, 3, 4);
    HOLDS_VALUES(flags, int32_t, 2, 4, 5);
}

TEST(feeds_a_gather_and_a_scatter_with_no_wait)
{
    const size_t length = 150001;
    const uint8_t *flags = random_flags(length, 30);
    const uint64_t *items = random_bytes(length * sizeof *items);
    uint64_t *expected = test_alloc(length * sizeof *expected);
    sw_array *list = new_array(SW_I32, 1, length);
    sw_array *packed = new_array(SW_U64, 1, length);
    sw_array *dst = array_of(SW_U64, 1, length, expected);
    OK(sw_filter_indexes(queue, list, sw_flagged(array_of(SW_U8, 1, length, flags))));
    OK(sw_gather(queue, packed, array_of(SW_U64, 1, length, items), list));
    OK(sw_scatter(queue, dst, packed, list));
    for (size_t at = 0; at < length; at++)
        expected[at] = flags[at] ? items[at] : 0;
    HOLDS(dst, expected, length);
}

TEST(filters_many_arrays_by_one_of_them)
{
    sw_array *fields[] = {ARRAY(SW_I16, int16_t, 1, 0, 0, 4), ARRAY(SW_F64, double, 0.5, 1.5, 2.5, 3.5),
                          array_of(SW_U8, 3, 4, "abcdefghijkl")};
    OK(sw_filter_many(queue, fields, fields, COUNT_OF(fields), sw_flagged(fields[0])));
    HOLDS_VALUES(fields[0], int16_t, 1, 4);
    HOLDS_VALUES(fields[1], double, 0.5, 3.5);
    HOLDS(fields[2], "abcjkl", 2);
    OK(sw_filter_many(queue, NULL, NULL, 0, sw_flagged(fields[0])));
}

TEST(reads_every_source_before_it_writes)
{
    sw_array *a = ARRAY(SW_I32, int32_t, 1, 0, 3);
    sw_array *b = ARRAY(SW_I32, int32_t, 4, 5, 6);
    OK(sw_filter_many(queue, (sw_array *[]){b, a}, (sw_array *[]){a, b}, 2, sw_flagged(a)));
    HOLDS_VALUES(a, int32_t, 4, 6);
    HOLDS_VALUES(b, int32_t, 1, 3);
}

TEST(filters_a_thousand_arrays_in_one_call)
{
    enum {
        ARRAYS = 1000,
        LENGTH = 300
    };
    const uint8_t *flags = random_flags(LENGTH, 50);
    const char *items = random_bytes(LENGTH * 9 + ARRAYS);
    sw_array *fields[ARRAYS];
    for (size_t i = 0; i < ARRAYS; i++)
        fields[i] = array_of(SW_U8, 1 + i % 9, LENGTH, items + i);
    OK(sw_filter_many(queue, fields, fields, ARRAYS, sw_flagged(array_of(SW_U8, 1, LENGTH, flags))));
    for (size_t i = 0; i < ARRAYS; i++)
        expect_flagged(fields[i], items + i, 1 + i % 9, flags, LENGTH, true);
}

/* Fills a destination that has room for `capacity` of the `length` items, all of which it should get. */
static void overflow(size_t width, size_t length, size_t capacity, int form)
{
    const size_t guard = 64;
    uint32_t *memory = test_alloc((capacity + guard) * width * sizeof *memory);
    sw_array *small = NULL;
    OK(sw_array_wrap(runner, memory, SW_U32, width, capacity, &small));
    sw_array *src = array_of(SW_U32, width, length, random_bytes(length * width * sizeof *memory));
    const sw_selector all = sw_where_component(src, 0, SW_GE, &(uint32_t){0});
    const sw_selector none = sw_where_component(src, 0, SW_LT, &(uint32_t){0});
    OK(form == 0   ? sw_filter(queue, small, src, all)
       : form == 1 ? sw_partition(queue, new_array(SW_U32, width, 1), small, src, none)
                   : sw_filter_indexes(queue, small, all));
    FAILS(sw_queue_wait(queue), SW_ERROR_CAPACITY, "is too small: the result has");
    size_t needed = 0;
    OK(sw_array_needed_capacity(small, &needed));
    ck_assert_uint_eq(needed, length);
    FAILS(sw_array_length(small, &needed), SW_ERROR_CAPACITY, "is too small");
    OK(sw_array_destroy(small));
    for (size_t at = 0; at < guard * width; at++)
        ck_assert_uint_eq(memory[capacity * width + at], 0);
}

TEST_WITH(fails_if_the_result_does_not_fit, 0, 3)
{
    overflow(1, 100, 99, _i);
    overflow(1, 100000, 0, _i);
    overflow(_i < 2 ? 3 : 1, 100000, 40001, _i);
}

TEST(succeeds_once_the_destination_has_grown)
{
    sw_array *src = ARRAY(SW_I32, int32_t, 1, 0, 3, 4);
    sw_array *dst = new_array(SW_I32, 1, 2);
    OK(sw_filter(queue, dst, src, sw_flagged(src)));
    FAILS(sw_queue_wait(queue), SW_ERROR_CAPACITY,
          "sw_filter: the destination is too small: the result has 3 items, but its capacity is 2");
    OK(sw_array_reserve(dst, 3));
    OK(sw_filter(queue, dst, src, sw_flagged(src)));
    HOLDS_VALUES(dst, int32_t, 1, 3, 4);
}

TEST(needs_a_selector_as_long_as_the_source)
{
    sw_array *src = ARRAY(SW_I32, int32_t, 1, 0, 3);
    sw_array *flags = ARRAY(SW_U8, uint8_t, 1, 1, 1);
    sw_array *dst = new_array(SW_I32, 1, 3);
    FAILS(sw_filter(queue, dst, src, sw_flagged(ARRAY(SW_U8, uint8_t, 1, 1))), SW_ERROR_LENGTH,
          "the source has length 3, but flags has length 2");
    FAILS(sw_filter_many(queue, (sw_array *[]){dst, flags}, (sw_array *[]){src, ARRAY(SW_U8, uint8_t, 1)}, 2,
                         sw_flagged(src)),
          SW_ERROR_LENGTH, "source 1 has length 1, but flags has length 3");
    OK(sw_filter(queue, src, src, sw_flagged(src)));
    OK(sw_filter(queue, dst, src, sw_flagged(flags)));
    FAILS(sw_queue_wait(queue), SW_ERROR_LENGTH, "the source has length 2, but flags has length 3");
}

TEST_WITH(refuses_an_invalid_selector, TEST_ONCE, 1)
{
    sw_array *src = ARRAY(SW_I32, int32_t, 1, 2);
    sw_array *pairs = array_of(SW_I32, 2, 2, (const int32_t[]){1, 2, 3, 4});
    const int32_t zero = 0;
    const struct {
        sw_selector selector;
        sw_status status;
        const char *text;
    } cases[] = {
        {{{0}}, SW_ERROR_ARGUMENT, "the selector is invalid"},
        {sw_flagged(NULL), SW_ERROR_ARGUMENT, "flags is NULL"},
        {sw_flagged(ARRAY(SW_F32, float, 1, 0)), SW_ERROR_TYPE, "flags has scalar type f32"},
        {sw_flagged(pairs), SW_ERROR_TYPE, "flags has width 2"},
        {sw_flagged(new_array(SW_U8, 1, 2)), SW_ERROR_UNWRITTEN, "flags has never been written"},
        {sw_where(NULL, SW_LT, &zero), SW_ERROR_ARGUMENT, "keys is NULL"},
        {sw_where(src, SW_LT, NULL), SW_ERROR_ARGUMENT, "the selector's scalar is NULL"},
        {sw_where(src, (sw_comparison)0, &zero), SW_ERROR_ARGUMENT, "comparison is 0"},
        {sw_where(src, (sw_comparison)7, &zero), SW_ERROR_ARGUMENT, "comparison is 7"},
        {sw_where(pairs, SW_LT, &zero), SW_ERROR_TYPE, "keys has width 2"},
        {sw_where_component(pairs, 2, SW_LT, &zero), SW_ERROR_ARGUMENT,
         "component is 2, but keys has width 2"},
    };
    sw_array *other = new_array(SW_I32, 1, 2);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        FAILS(sw_filter(queue, src, src, cases[i].selector), cases[i].status, cases[i].text);
        FAILS(sw_filter_indexes(queue, src, cases[i].selector), cases[i].status, cases[i].text);
        FAILS(sw_partition(queue, other, src, src, cases[i].selector), cases[i].status, cases[i].text);
        FAILS(sw_filter_many(queue, &src, &src, 1, cases[i].selector), cases[i].status, cases[i].text);
    }
    HOLDS_VALUES(src, int32_t, 1, 2);
}

TEST_WITH(refuses_unsuitable_arrays, TEST_ONCE, 1)
{
    sw_array *src = ARRAY(SW_I32, int32_t, 1, 2);
    const sw_selector all = sw_flagged(src);
    FAILS(sw_filter(NULL, src, src, all), SW_ERROR_ARGUMENT, "queue is NULL");
    FAILS(sw_filter(queue, NULL, src, all), SW_ERROR_ARGUMENT, "the destination is NULL");
    FAILS(sw_filter(queue, src, NULL, all), SW_ERROR_ARGUMENT, "the source is NULL");
    FAILS(sw_filter(queue, new_array(SW_U32, 1, 2), src, all), SW_ERROR_TYPE, "has scalar type u32");
    FAILS(sw_partition(queue, src, new_array(SW_I32, 2, 2), src, all), SW_ERROR_TYPE, "rest has width 2");
    FAILS(sw_partition(queue, src, src, src, all), SW_ERROR_ARGUMENT, "are the same array");
    FAILS(sw_filter_many(queue, NULL, &src, 1, all), SW_ERROR_ARGUMENT, "list of destination arrays is NULL");
    FAILS(sw_filter_many(queue, (sw_array *[]){src, src}, (sw_array *[]){src, src}, 2, all),
          SW_ERROR_ARGUMENT, "destination 0 and destination 1 are the same array");
    FAILS(sw_filter_indexes(queue, new_array(SW_I16, 1, 2), all), SW_ERROR_TYPE, "32- or 64-bit integers");
    FAILS(sw_filter_indexes(queue, new_array(SW_F64, 1, 2), all), SW_ERROR_TYPE, "32- or 64-bit integers");
    FAILS(sw_filter_indexes(queue, new_array(SW_I32, 2, 2), all), SW_ERROR_TYPE, "must have width 1");
}

/* The large arrays are made and checked where the filter runs, since moving them would take the longest. */
TEST_WITH(counts_beyond_32_bits, TEST_LONG, 1)
{
    const uint64_t beyond = 1ULL << 32;
    const size_t length = beyond + 100000;
    sw_array *items = new_array(SW_U8, 1, length);
    sw_array *places = ARRAY(SW_U64, uint64_t, 3, 70000, beyond - 1, beyond, beyond + 77777, length - 1);
    sw_array *few = new_array(SW_U8, 1, 8);
    sw_array *list = new_array(SW_U64, 1, 8);
    const sw_selector unusual = sw_where(items, SW_NE, &(uint8_t){1});
    OK(sw_fill(queue, items, &(uint8_t){1}));
    OK(sw_scatter(queue, items, ARRAY(SW_U8, uint8_t, 0, 2, 3, 4, 0, 6), places));

    OK(sw_filter_indexes(queue, list, unusual));
    HOLDS_VALUES(list, uint64_t, 3, 70000, beyond - 1, beyond, beyond + 77777, length - 1);
    OK(sw_filter(queue, items, items, sw_flagged(items)));
    OK(sw_filter_indexes(queue, list, unusual));
    HOLDS_VALUES(list, uint64_t, 69999, beyond - 2, beyond - 1, length - 3);

    sw_array *again = new_array(SW_U8, 1, 8);
    OK(sw_filter_many(queue, (sw_array *[]){few, again}, (sw_array *[]){items, items}, 2, unusual));
    HOLDS_VALUES(again, uint8_t, 2, 3, 4, 6);
    OK(sw_partition(queue, few, items, items, unusual));
    HOLDS_VALUES(few, uint8_t, 2, 3, 4, 6);
    size_t left = 0;
    OK(sw_array_length(items, &left));
    ck_assert_uint_eq(left, length - 6);
    OK(sw_filter_indexes(queue, list, unusual));
    HOLDS(list, "", 0);
}
