/* Pack, unpack and the combining scatters. */
#include "tests/support/arithmetic.h"

#include <math.h>

TEST(packs_larger_scalars_first_with_no_padding)
{
    sw_array *fields[] = {ARRAY(SW_U8, uint8_t, 1, 2, 3, 4), ARRAY(SW_F64, double, 0.5, 1.5, 2.5),
                          array_of(SW_I16, 2, 3, (int16_t[]){10, 11, 20, 21, 30, 31}),
                          ARRAY(SW_I64, int64_t, -1, -2, -3)};
    const struct {
        double reals[3];
        int64_t wholes[3];
        int16_t pairs[6];
        uint8_t bytes[3];
    } wanted = {{2.5, 0.5, 2.5}, {-3, -1, -3}, {30, 31, 10, 11, 30, 31}, {3, 1, 3}};
    size_t bytes = 0;
    OK(sw_pack_size(fields, 4, 3, &bytes));
    ck_assert_uint_eq(bytes, 63);
    const size_t offsets[] = {60, 0, 48, 24};
    for (size_t f = 0; f < 4; f++) {
        size_t offset = 1;
        OK(sw_pack_offset(fields, 4, 3, f, &offset));
        ck_assert_uint_eq(offset, offsets[f]);
    }
    sw_array *packed = new_array(SW_U8, 1, 100);
    OK(sw_pack(queue, packed, fields, 4, ARRAY(SW_I32, int32_t, 2, 0, 2)));
    HOLDS(packed, &wanted, bytes);

    OK(sw_unpack(queue, fields, 4, packed, ARRAY(SW_U64, uint64_t, 1, 1, 0)));
    HOLDS_VALUES(fields[0], uint8_t, 3, 1, 3, 4);
    HOLDS_VALUES(fields[1], double, 2.5, 0.5, 2.5);
    OK(sw_unpack_combine(queue, fields, 4, packed, ARRAY(SW_U32, uint32_t, 1, 1, 0), SW_SUM));
    HOLDS_VALUES(fields[0], uint8_t, 6, 5, 3, 4);
    HOLDS_VALUES(fields[3], int64_t, -6, -5, -3);
}

TEST(no_indexes_or_no_fields_pack_to_nothing)
{
    sw_array *field = ARRAY(SW_I32, int32_t, 1, 2);
    sw_array *packed = new_array(SW_U8, 1, 8);
    sw_array *none = new_array(SW_I32, 1, 0);
    OK(sw_pack(queue, packed, &field, 1, none));
    HOLDS(packed, NULL, 0);
    OK(sw_unpack(queue, &field, 1, packed, none));
    OK(sw_unpack_combine(queue, &field, 1, packed, none, SW_MAX));
    OK(sw_pack(queue, packed, NULL, 0, field));
    OK(sw_unpack(queue, NULL, 0, packed, field));
    OK(sw_unpack_combine(queue, NULL, 0, packed, field, SW_SUM));
    HOLDS(packed, NULL, 0);
    HOLDS_VALUES(field, int32_t, 1, 2);
}

TEST(takes_a_thousand_fields)
{
    enum {
        FIELDS = 1000
    };
    sw_array *fields[FIELDS];
    for (int32_t f = 0; f < FIELDS; f++)
        fields[f] = ARRAY(SW_I32, int32_t, f, 1, 2 * f);
    sw_array *packed = new_array(SW_U8, 1, 2 * FIELDS * sizeof(int32_t));
    OK(sw_pack(queue, packed, fields, FIELDS, ARRAY(SW_I32, int32_t, 2, 0)));
    OK(sw_unpack_combine(queue, fields, FIELDS, packed, ARRAY(SW_I32, int32_t, 1, 1), SW_SUM));
    OK(sw_unpack(queue, fields, FIELDS, packed, ARRAY(SW_I32, int32_t, 0, 2)));
    for (int32_t f = 0; f < FIELDS; f++)
        HOLDS_VALUES(fields[f], int32_t, 2 * f, 1 + 3 * f, f);
}

TEST(a_combining_scatter_adds_in_the_order_of_the_list)
{
    sw_array *dst = ARRAY(SW_F32, float, 0, 0, -0.0F, INFINITY);
    sw_array *src = ARRAY(SW_F32, float, 0x1p24F, 1, 1, 1, 1, 0x1p24F, -INFINITY);
    OK(sw_scatter_combine(queue, dst, src, ARRAY(SW_I32, int32_t, 0, 1, 0, 1, 0, 1, 3), SW_SUM));
    HOLDS_VALUES(dst, float, 0x1p24F, 0x1p24F + 2, -0.0F, NAN);
}

typedef enum spread {
    SHUFFLED,
    SORTED,
    DISTINCT
} spread;

typedef struct scattering {
    item_type type;
    size_t length;
    size_t count;
    spread spread;
} scattering;

static int64_t *indexes_for(const scattering *shape)
{
    int64_t *indexes = test_alloc(shape->count * sizeof *indexes);
    for (size_t i = 0; i < shape->count; i++)
        indexes[i] = (int64_t)(shape->spread == SHUFFLED ? random_below(shape->length)
                               : shape->spread == SORTED ? i * shape->length / shape->count
                                                         : i * 7919 % shape->length);
    return indexes;
}

static sw_array *list_of(const int64_t *indexes, size_t count)
{
    const sw_scalar scalar = random_below(2) ? SW_I32 : SW_I64;
    const int base = (int)random_below(2);
    void *entries = test_alloc(count * sizeof *indexes);
    for (size_t i = 0; i < count; i++)
        set_scalar(scalar, entries, i, (uint64_t)(indexes[i] + base));
    sw_array *list = array_of(scalar, 1, count, entries);
    OK(sw_array_set_index_base(list, base));
    return list;
}

/* Small whole numbers add up exactly in any order. */
static void *items_for(item_type type, size_t length, sw_reduction reduction)
{
    const size_t count = length * type.width;
    void *items = (reduction == SW_SUM ? random_numbers : random_oddities)(type.scalar, count);
    for (size_t i = 0; reduction == SW_SUM_FAST && i < count; i++)
        if (type.scalar == SW_F32)
            ((float *)items)[i] = (float)random_below(9) - 4;
        else if (type.scalar == SW_F64)
            ((double *)items)[i] = (double)random_below(9) - 4;
    return items;
}

/* A reduction of 0 stands for sw_unpack(). A second round sees what the first has learnt of the list. */
static void check_scattering(const scattering *shape, sw_reduction reduction)
{
    const item_type type = shape->type;
    const size_t size = size_of_item(type);
    const int64_t *indexes = indexes_for(shape);
    const char *added = items_for(type, shape->count, reduction);
    char *items = items_for(type, shape->length, reduction);
    sw_array *list = list_of(indexes, shape->count);
    sw_array *dst = array_of(type.scalar, type.width, shape->length, items);
    sw_array *src = array_of(type.scalar, type.width, shape->count, added);
    sw_array *packed = NULL;
    char *misaligned = (char *)test_alloc(shape->count * size + 1) + 1;
    memcpy(misaligned, added, shape->count * size);
    OK(sw_array_wrap(runner, misaligned, SW_U8, 1, shape->count * size, &packed));
    for (int round = 0; round < 2; round++) {
        OK(!reduction   ? sw_unpack(queue, &dst, 1, packed, list)
           : round == 0 ? sw_scatter_combine(queue, dst, src, list, reduction)
                        : sw_unpack_combine(queue, &dst, 1, packed, list, reduction));
        for (size_t i = 0; i < shape->count; i++)
            if (reduction)
                combine_item(type, reduction, items + indexes[i] * size, added + i * size);
            else
                memcpy(items + indexes[i] * size, added + i * size, size);
        HOLDS(dst, items, shape->length);
    }
}

static const sw_reduction ways[] = {0, SW_SUM, SW_MIN, SW_MAX, SW_SUM_FAST};

TEST_WITH(every_type_scatters_as_a_plain_loop, 0, SW_F64)
{
    const sw_scalar scalar = (sw_scalar)(SW_I8 + _i);
    for (size_t w = 0; w < COUNT_OF(ways); w++) {
        check_scattering(&(scattering){{scalar, 1 + w % 2}, 90, 300, SHUFFLED}, ways[w]);
        check_scattering(&(scattering){{scalar, 2 - w % 2}, 700, 5000, SHUFFLED}, ways[w]);
    }
}

static const scattering shapes[] = {
    {{SW_F64, 1}, 1, 2048, SHUFFLED},         {{SW_F64, 1}, 2048, 2048, DISTINCT},
    {{SW_F32, 1}, 3, 40001, SHUFFLED},        {{SW_F64, 1}, 256, 70001, SHUFFLED},
    {{SW_F64, 3}, 1500, 50000, SORTED},       {{SW_F32, 1}, 70001, 70001, DISTINCT},
    {{SW_F64, 1}, 1 << 20, 100003, SHUFFLED}, {{SW_F64, 8192}, 5, 12, SHUFFLED},
    {{SW_F32, 100}, 40, 2049, SHUFFLED},
};

TEST_EACH(every_shape_scatters_as_a_plain_loop, shapes)
{
    check_scattering(&shapes[_i], 0);
    check_scattering(&shapes[_i], SW_SUM);
    check_scattering(&shapes[_i], _i % 2 ? SW_SUM_FAST : SW_MAX);
}

static const size_t fault_counts[] = {40, 40000};

TEST_EACH(reports_the_lowest_fault_and_does_the_rest, fault_counts)
{
    const size_t count = fault_counts[_i];
    int32_t *indexes = test_alloc(count * sizeof *indexes);
    // In their low bits, the wrong indexes look like the right ones.
    indexes[17] = 2;
    indexes[23] = 256;
    indexes[count - 1] = -256;
    sw_array *list = array_of(SW_I32, 1, count, indexes);
    const char *text = "indexes[17] is 2, but field 1 has 2 items";
    sw_array *packed = new_array(SW_U8, 1, 2 * count * sizeof(float));
    float *ones = test_alloc(2 * count * sizeof *ones);
    for (size_t i = 0; i < 2 * count; i++)
        ones[i] = 1;
    for (size_t w = 0; w < COUNT_OF(ways); w++) {
        sw_array *fields[] = {ARRAY(SW_F32, float, 0, 0, 0), ARRAY(SW_F32, float, 0, 0)};
        OK(sw_pack(queue, packed, fields, 2, list));
        FAILS(sw_queue_wait(queue), SW_ERROR_INDEX, text);

        sw_array *src = array_of(SW_U8, 1, 2 * count * sizeof *ones, ones);
        OK(ways[w] ? sw_unpack_combine(queue, fields, 2, src, list, ways[w])
                   : sw_unpack(queue, fields, 2, src, list));
        FAILS(sw_queue_wait(queue), SW_ERROR_INDEX, text);
        OK(sw_array_clear_error(fields[0]));
        const float one = ways[w] == SW_MIN ? 0 : 1;
        HOLDS_VALUES(fields[0], float, ways[w] == SW_SUM || ways[w] == SW_SUM_FAST ? (float)count - 3 : one,
                     0, one);
    }
    OK(sw_scatter_combine(queue, ARRAY(SW_F32, float, 0, 0, 0), array_of(SW_F32, 1, count, ones), list,
                          SW_SUM));
    FAILS(sw_queue_wait(queue), SW_ERROR_INDEX, "indexes[23] is 256, but the destination has 3 items");
}

TEST(refuses_bad_arguments)
{
    sw_array *field = ARRAY(SW_I32, int32_t, 1, 2);
    sw_array *list = ARRAY(SW_I32, int32_t, 1, 0);
    sw_array *twice[] = {field, field};
    sw_array *gap[] = {field, NULL};
    sw_array *huge = new_array(SW_F64, 1 << 21, 0);
    sw_array *packed = array_of(SW_U8, 1, 16, test_alloc(16));
    FAILS(sw_pack(queue, packed, NULL, 1, list), SW_ERROR_ARGUMENT, "the list of field arrays is NULL");
    FAILS(sw_pack(queue, packed, gap, 2, list), SW_ERROR_ARGUMENT, "field 1 is NULL");
    FAILS(sw_pack(queue, packed, &huge, 1, list), SW_ERROR_ARGUMENT, "less than 16 MiB");
    FAILS(sw_pack(queue, new_array(SW_I8, 1, 8), &field, 1, list), SW_ERROR_TYPE, "must have u8");
    FAILS(sw_pack(queue, new_array(SW_U8, 1, 7), &field, 1, list), SW_ERROR_CAPACITY,
          "the result has 8 items");
    FAILS(sw_unpack(queue, &field, 1, packed, list), SW_ERROR_LENGTH,
          "has length 16, but must have length 8");
    FAILS(sw_unpack(queue, twice, 2, packed, list), SW_ERROR_ARGUMENT,
          "field 0 and field 1 are the same array");
    FAILS(sw_unpack_combine(queue, gap, 2, packed, list, SW_SUM), SW_ERROR_ARGUMENT, "field 1 is NULL");
    FAILS(sw_unpack_combine(queue, twice, 2, packed, list, 9), SW_ERROR_ARGUMENT, "9 is not a reduction");
    FAILS(sw_scatter_combine(queue, field, list, list, SW_COUNT_NONZERO), SW_ERROR_ARGUMENT,
          "SW_COUNT_NONZERO");
    FAILS(sw_scatter_combine(queue, field, packed, list, SW_SUM), SW_ERROR_TYPE, "scalar type u8");
    FAILS(sw_scatter_combine(queue, field, ARRAY(SW_I32, int32_t, 1), list, SW_SUM), SW_ERROR_LENGTH,
          "the source has length 1");
    HOLDS_VALUES(field, int32_t, 1, 2);

    size_t bytes = 0;
    FAILS(sw_pack_size(&field, 1, 1, NULL), SW_ERROR_ARGUMENT, "result is NULL");
    FAILS(sw_pack_size(NULL, 1, 1, &bytes), SW_ERROR_ARGUMENT, "list of field arrays is NULL");
    FAILS(sw_pack_size(gap, 2, 1, &bytes), SW_ERROR_ARGUMENT, "field 1 is NULL");
    FAILS(sw_pack_size(&field, 1, SIZE_MAX / 2, &bytes), SW_ERROR_ARGUMENT, "overflows");
    FAILS(sw_pack_offset(&field, 1, 1, 1, &bytes), SW_ERROR_ARGUMENT, "no field 1 among 1");
}

TEST_WITH(reaches_beyond_32_bits, TEST_LONG | TEST_ONCE, 1)
{
    const uint64_t far = (1ULL << 32) + 5;
    sw_array *field = new_array(SW_U8, 1, far + 1);
    OK(sw_fill(queue, field, &(uint8_t){1}));
    // Long enough to be sorted on a GPU, and with indexes that differ only in bit 32.
    const size_t count = 40002;
    uint64_t *indexes = test_alloc(count * sizeof *indexes);
    uint8_t *added = test_alloc(count);
    for (size_t i = 0; i < count; i++) {
        indexes[i] = i % 2 ? far : 5;
        added[i] = i % 2 ? 3 : 2;
    }
    sw_array *list = array_of(SW_U64, 1, count, indexes);
    sw_array *src = array_of(SW_U8, 1, count, added);
    sw_array *packed = new_array(SW_U8, 1, 3);
    OK(sw_unpack(queue, &field, 1, src, list));
    OK(sw_scatter_combine(queue, field, src, list, SW_SUM));
    OK(sw_pack(queue, packed, &field, 1, ARRAY(SW_U64, uint64_t, 5, far, far - 1)));
    HOLDS_VALUES(packed, uint8_t, (uint8_t)(2 * 20002), (uint8_t)(3 * 20002), 1);
}
