/** @file
 * Lists of arrays as a loop's parameters, for a number of arrays that is known only at run time:
 *
 *     SW_KERNEL(add_all, (SW_INOUT(double, y), SW_IN_LIST(double, x)), {
 *         for (int64_t k = 0; k < SW_LIST_COUNT(x); k++)
 *             y[i] += SW_ITEM(x, k, i);
 *     });
 *     ...
 *     sw_array_list terms = {vectors, count};
 *     sw_for_each(queue, &add_all, y, SW_ARGS(y, &terms));
 */
#ifndef STARWEAVE_KERNEL_LISTS_H
#define STARWEAVE_KERNEL_LISTS_H

#include <starweave/kernel_failure.h>

/** The most arrays in all the lists of one call. */
#define SW_MAX_LISTED 4096

/** The argument for a list, which is passed by its address and read at submission. */
typedef struct sw_array_list {
    sw_array *const *arrays;
    size_t count;
} sw_array_list;

/** A list of arrays that are only read. They may differ in length. */
#define SW_IN_LIST(type, name) SW_LIST_(SW_READ, const, type, name)

/** A list of arrays that keep their lengths, and the items that the loop does not write. */
#define SW_INOUT_LIST(type, name) SW_LIST_(SW_READ_WRITE, , type, name)

/** In a body: the number of arrays in a list, as an `int64_t`. */
#define SW_LIST_COUNT(name) sw_list_count_(name)

/** In a body: the live length of array `k` of a list. */
#define SW_LIST_LENGTH(name, k) sw_list_length_or_fail_(name, k)

/** In a body: item `at` of array `k` of a list. Both count from 0, and are always checked. */
#define SW_ITEM(name, k, at) (*(__typeof__(*name[0]) *)sw_list_item_or_fail_(name, k, at, sizeof *name[0]))

/** @cond */
/* A body takes a list as a value. Its type tells what the items are, and its bytes are an sw_list_. */
#define SW_LIST_(access, qualifier, type, name)                                                              \
    (SW_IF_VALUE_, (sizeof(type), __alignof__(type), SW_SCALAR_OF_(type), access), SW_PARAMETER_VALUE,       \
     qualifier __typeof__(type) *[2], name)

/* In place of a scalar, in an argument that points to an sw_array_list. */
#define SW_LIST_SCALAR_ ((sw_scalar)14)

/* A fault's target is this, plus the number of the array in the list, from 1, if that was not what strayed.
 */
#define SW_LIST_FAULT_(parameter) (1U << 22 | (uint32_t)(parameter) << 13)

struct sw_list_ {
    const char *views; /* on a CPU, the first of them; each starts with its array's address and length */
    uint16_t view_size;
    uint16_t first; /* among the step's views */
    uint16_t count;
    uint16_t parameter;
};

struct sw_listed_ {
    char *data;
    uint64_t length;
};

__attribute__((always_inline)) static inline struct sw_list_ sw_list_of_(const void *value)
{
    struct sw_list_ list;
    __builtin_memcpy(&list, value, sizeof list);
    return list;
}

__attribute__((always_inline)) static inline int64_t sw_list_count_(const void *value)
{
    return sw_list_of_(value).count;
}

__attribute__((always_inline)) static inline struct sw_listed_ sw_listed_at_(const void *value, int64_t k)
{
    const struct sw_list_ list = sw_list_of_(value);
    if (k < 0 || k >= list.count)
        sw_fault_((uint64_t)k, SW_LIST_FAULT_(list.parameter));
    struct sw_listed_ array;
    __builtin_memcpy(&array, list.views + k * list.view_size, sizeof array);
    return array;
}

__attribute__((always_inline)) static inline int64_t sw_list_length_or_fail_(const void *value, int64_t k)
{
    return (int64_t)sw_listed_at_(value, k).length;
}

__attribute__((always_inline)) static inline void *sw_list_item_or_fail_(const void *value, int64_t k,
                                                                         int64_t at, size_t size)
{
    const struct sw_listed_ array = sw_listed_at_(value, k);
    if ((uint64_t)at >= array.length)
        sw_fault_((uint64_t)at, SW_LIST_FAULT_(sw_list_of_(value).parameter) + (uint32_t)k + 1);
    return array.data + (size_t)at * size;
}
/** @endcond */

#endif
