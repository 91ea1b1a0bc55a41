/* What reduce.h and sort.h promise, written plainly and sharing no code with the library. A scalar is held as
 * its bits. */
#ifndef SW_TESTS_ARITHMETIC_H
#define SW_TESTS_ARITHMETIC_H

#include "tests/support/harness.h"

typedef struct item_type {
    sw_scalar scalar;
    size_t width;
} item_type;

size_t size_of_item(item_type type);

uint64_t scalar_at(sw_scalar scalar, const void *scalars, size_t at);
void set_scalar(sw_scalar scalar, void *scalars, size_t at, uint64_t bits);

/* Random scalars. Reals are finite and of many sizes, so that each order of summing them rounds differently.
 */
void *random_numbers(sw_scalar scalar, size_t count);

/* Random scalars of which many are equal, zero, infinite, subnormal, NaN or at the ends of their range. */
void *random_oddities(sw_scalar scalar, size_t count);

/* Below, at or above 0, as `a` comes before, with or after `b` in the total order. */
int compare_scalars(sw_scalar scalar, uint64_t a, uint64_t b);

/* Combines the item `src` into the item `dst`. */
void combine_item(item_type type, sw_reduction reduction, void *dst, const void *src);

/* The results come from test_alloc(). A `block` of 0 stands for sw_reduce(). */
void *expected_reduction(item_type type, sw_reduction reduction, const void *items, size_t length,
                         size_t block);
void *expected_scan(item_type type, sw_reduction reduction, const void *items, size_t length, bool inclusive);
void *expected_iota(item_type type, const void *first, const void *step, size_t length);
size_t *expected_order(sw_scalar scalar, sw_sort_order order, const void *keys, size_t length);

#endif
