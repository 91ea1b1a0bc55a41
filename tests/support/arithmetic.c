#include "tests/support/arithmetic.h"

#include <math.h>

static bool is_real(sw_scalar scalar)
{
    return scalar >= SW_F32;
}

static size_t size_of(sw_scalar scalar)
{
    static const size_t sizes[] = {[SW_I8] = 1, 2, 4, 8, 1, 2, 4, 8, 4, 8};
    return sizes[scalar];
}

static uint64_t sign_bit(sw_scalar scalar)
{
    return 1ULL << (8 * size_of(scalar) - 1);
}

static uint64_t all_bits(sw_scalar scalar)
{
    return 2 * sign_bit(scalar) - 1;
}

size_t size_of_item(item_type type)
{
    return size_of(type.scalar) * type.width;
}

typedef union any_scalar {
    uint8_t u8;
    uint16_t u16;
    uint32_t u32;
    uint64_t u64;
    float f32;
    double f64;
} any_scalar;

uint64_t scalar_at(sw_scalar scalar, const void *scalars, size_t at)
{
    const size_t size = size_of(scalar);
    const char *place = (const char *)scalars + at * size;
    any_scalar value;
    switch (size) {
    case 1:
        return (uint8_t)*place;
    case 2:
        memcpy(&value, place, 2);
        return value.u16;
    case 4:
        memcpy(&value, place, 4);
        return value.u32;
    default:
        memcpy(&value, place, 8);
        return value.u64;
    }
}

void set_scalar(sw_scalar scalar, void *scalars, size_t at, uint64_t bits)
{
    const size_t size = size_of(scalar);
    char *place = (char *)scalars + at * size;
    if (size == 1)
        *place = (char)bits;
    else if (size == 2)
        memcpy(place, &(uint16_t){(uint16_t)bits}, 2);
    else if (size == 4)
        memcpy(place, &(uint32_t){(uint32_t)bits}, 4);
    else
        memcpy(place, &bits, 8);
}

static double value_of(sw_scalar scalar, uint64_t bits)
{
    return scalar == SW_F32 ? (any_scalar){.u32 = (uint32_t)bits}.f32 : (any_scalar){.u64 = bits}.f64;
}

/* A sum or product of floats that is computed in double and rounded here is the correctly rounded one. */
static uint64_t bits_of(sw_scalar scalar, double value)
{
    if (isnan(value))
        return scalar == SW_F32 ? 0x7FC00000 : 0x7FF8000000000000;
    return scalar == SW_F32 ? (any_scalar){.f32 = (float)value}.u32 : (any_scalar){.f64 = value}.u64;
}

static uint64_t random_number(sw_scalar scalar)
{
    const uint64_t bits = random_bits();
    return is_real(scalar) ? bits_of(scalar, (double)(int64_t)bits / (double)(1ULL << (44 + bits % 20)))
                           : bits;
}

void *random_numbers(sw_scalar scalar, size_t count)
{
    void *scalars = test_alloc(count * size_of(scalar));
    for (size_t at = 0; at < count; at++)
        set_scalar(scalar, scalars, at, random_number(scalar));
    return scalars;
}

void *random_oddities(sw_scalar scalar, size_t count)
{
    const uint64_t sign = sign_bit(scalar);
    const uint64_t infinity = is_real(scalar) ? bits_of(scalar, INFINITY) : sign / 2;
    const uint64_t magnitudes[] = {0, 0, 1, 2, infinity - 1, infinity, infinity + 1, infinity + 2, sign - 1};
    void *scalars = test_alloc(count * size_of(scalar));
    for (size_t at = 0; at < count; at++) {
        const uint64_t bits = random_bits();
        const size_t choice = (bits >> 8) % (COUNT_OF(magnitudes) + 2);
        set_scalar(scalar, scalars, at,
                   choice < COUNT_OF(magnitudes) ? magnitudes[choice] | (bits & 1 ? sign : 0)
                                                 : random_bits());
    }
    return scalars;
}

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

int compare_scalars(sw_scalar scalar, uint64_t a, uint64_t b)
{
    const bool a_signed = a & sign_bit(scalar);
    const bool b_signed = b & sign_bit(scalar);
    if (!is_real(scalar))
        return scalar <= SW_I64 && a_signed != b_signed ? b_signed - a_signed : COMPARE(a, b);
    const double x = value_of(scalar, a);
    const double y = value_of(scalar, b);
    if (isnan(x) && isnan(y))
        return a_signed != b_signed ? a_signed - b_signed : a_signed ? COMPARE(b, a) : COMPARE(a, b);
    if (isnan(x) || isnan(y))
        return isnan(x) ? 1 : -1;
    return x == y ? b_signed - a_signed : COMPARE(x, y);
}

static uint64_t combine(sw_scalar scalar, sw_reduction reduction, uint64_t a, uint64_t b)
{
    if (reduction == SW_MIN || reduction == SW_MAX)
        return (compare_scalars(scalar, a, b) < 0) == (reduction == SW_MIN) ? a : b;
    if (reduction == SW_COUNT_NONZERO)
        return a + b;
    return is_real(scalar) ? bits_of(scalar, value_of(scalar, a) + value_of(scalar, b))
                           : (a + b) & all_bits(scalar);
}

void combine_item(item_type type, sw_reduction reduction, void *dst, const void *src)
{
    for (size_t c = 0; c < type.width; c++)
        set_scalar(
            type.scalar, dst, c,
            combine(type.scalar, reduction, scalar_at(type.scalar, dst, c), scalar_at(type.scalar, src, c)));
}

static uint64_t of_nothing(sw_scalar scalar, sw_reduction reduction)
{
    if (reduction != SW_MIN && reduction != SW_MAX)
        return 0;
    if (is_real(scalar))
        return bits_of(scalar, reduction == SW_MIN ? INFINITY : -INFINITY);
    if (scalar <= SW_I64)
        return reduction == SW_MIN ? sign_bit(scalar) - 1 : sign_bit(scalar);
    return reduction == SW_MIN ? all_bits(scalar) : 0;
}

static uint64_t of_one(sw_scalar scalar, sw_reduction reduction, uint64_t bits)
{
    if (reduction == SW_COUNT_NONZERO)
        return is_real(scalar) ? value_of(scalar, bits) != 0 : bits != 0;
    return is_real(scalar) && reduction != SW_MIN && reduction != SW_MAX
               ? bits_of(scalar, value_of(scalar, bits))
               : bits;
}

/* The component of `length` items whose first is scalar number `at`. */
static uint64_t reduce_column(item_type type, sw_reduction reduction, const void *items, size_t at,
                              size_t length)
{
    if (length <= 1)
        return length ? of_one(type.scalar, reduction, scalar_at(type.scalar, items, at))
                      : of_nothing(type.scalar, reduction);
    size_t half = 1;
    while (2 * half < length)
        half *= 2;
    return combine(type.scalar, reduction, reduce_column(type, reduction, items, at, half),
                   reduce_column(type, reduction, items, at + half * type.width, length - half));
}

/* The same with its position. */
static sw_location locate_in_column(item_type type, sw_reduction extreme, const void *items, size_t at,
                                    size_t length)
{
    sw_location found = {.value.u64 = reduce_column(type, extreme, items, at, length), .position = -1};
    while (length-- > 0)
        if (scalar_at(type.scalar, items, at + length * type.width) == found.value.u64)
            found.position = (int64_t)(at / type.width + length);
    return found;
}

void *expected_reduction(item_type type, sw_reduction reduction, const void *items, size_t length,
                         size_t block)
{
    const sw_scalar result = reduction == SW_COUNT_NONZERO ? SW_U64 : type.scalar;
    const size_t blocks = block ? length / block + (length % block != 0) : 1;
    const bool locates = reduction == SW_MINLOC || reduction == SW_MAXLOC;
    void *results = test_alloc(blocks * type.width * (locates ? sizeof(sw_location) : size_of(result)));
    for (size_t b = 0; b < blocks; b++) {
        const size_t left = length - b * block;
        const size_t count = block && block < left ? block : left;
        for (size_t c = 0; c < type.width; c++) {
            const size_t at = b * block * type.width + c;
            if (locates)
                ((sw_location *)results)[b * type.width + c] =
                    locate_in_column(type, reduction == SW_MINLOC ? SW_MIN : SW_MAX, items, at, count);
            else
                set_scalar(result, results, b * type.width + c,
                           reduce_column(type, reduction, items, at, count));
        }
    }
    return results;
}

void *expected_scan(item_type type, sw_reduction reduction, const void *items, size_t length, bool inclusive)
{
    const sw_scalar scalar = type.scalar;
    void *results = test_alloc(length * size_of_item(type));
    for (size_t c = 0; c < type.width; c++) {
        // One run for each bit of i: its own result, and that of all runs up to it.
        uint64_t runs[64] = {0};
        uint64_t so_far[64] = {0};
        size_t depth = 0;
        for (size_t i = 0; i < length; i++) {
            uint64_t run = of_one(scalar, reduction, scalar_at(scalar, items, i * type.width + c));
            const uint64_t before = depth ? so_far[depth - 1] : of_nothing(scalar, reduction);
            set_scalar(scalar, results, i * type.width + c,
                       !inclusive ? before
                       : depth    ? combine(scalar, reduction, before, run)
                                  : run);
            for (size_t bits = i; bits & 1 && depth > 0; bits >>= 1)
                run = combine(scalar, reduction, runs[--depth], run);
            runs[depth] = run;
            so_far[depth] = depth ? combine(scalar, reduction, so_far[depth - 1], run) : run;
            depth++;
        }
    }
    return results;
}

static uint64_t term(sw_scalar scalar, uint64_t first, uint64_t step, size_t i)
{
    if (!is_real(scalar))
        return first + i * step;
    const double position = value_of(scalar, bits_of(scalar, (double)i));
    return combine(scalar, SW_SUM, first, bits_of(scalar, position * value_of(scalar, step)));
}

void *expected_iota(item_type type, const void *first, const void *step, size_t length)
{
    const sw_scalar scalar = type.scalar;
    const uint64_t one = is_real(scalar) ? bits_of(scalar, 1) : 1;
    void *results = test_alloc(length * size_of_item(type));
    for (size_t i = 0; i < length; i++)
        for (size_t c = 0; c < type.width; c++)
            set_scalar(scalar, results, i * type.width + c,
                       term(scalar, first ? scalar_at(scalar, first, c) : 0,
                            step ? scalar_at(scalar, step, c) : one, i));
    return results;
}

typedef struct sorting {
    sw_scalar scalar;
    int direction;
    const void *keys;
} sorting;

static int compare_positions(const void *one, const void *other, void *context)
{
    const sorting *by = context;
    const size_t a = *(const size_t *)one;
    const size_t b = *(const size_t *)other;
    const int order =
        compare_scalars(by->scalar, scalar_at(by->scalar, by->keys, a), scalar_at(by->scalar, by->keys, b));
    return order ? order * by->direction : COMPARE(a, b);
}

size_t *expected_order(sw_scalar scalar, sw_sort_order order, const void *keys, size_t length)
{
    size_t *positions = test_alloc(length * sizeof *positions);
    for (size_t i = 0; i < length; i++)
        positions[i] = i;
    qsort_r(positions, length, sizeof *positions, compare_positions,
            &(sorting){scalar, order == SW_DESCENDING ? -1 : 1, keys});
    return positions;
}
