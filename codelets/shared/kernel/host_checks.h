/* Checking subscripts on a CPU, under SW_CHECK=1. lib/jit/checked_build.c puts faults.h and this text before
 * a kernel's, which may be C or C++. It goes on after a stray subscript as checks.cuh does, so as to report
 * the same. */
#ifndef SW_CODELETS_KERNEL_HOST_CHECKS_H
#define SW_CODELETS_KERNEL_HOST_CHECKS_H

#include <starweave/kernel_macros.h>

typedef struct sw_checked_kernel {
    const sw_kernel *kernel;
    void (*note_write)(int parameter, uint64_t position, uint64_t offset, uint64_t size);
} sw_checked_kernel;

#ifdef SW_CHECKED_KERNEL
extern sw_checked_kernel sw_exported_kernel;

typedef struct sw_watch {
    int parameter;
    uint32_t target;
    int64_t position;
    const sw_binding *array;
    char *items;
    size_t item_size;
    bool is_writable;
    char *spare;
    bool has_strayed[SW_FAULT_PART + 1];
    uint64_t worst[SW_FAULT_PART + 1];
} sw_watch;

static inline bool sw_admits(sw_watch *watch, int axis, uint64_t at, int64_t size)
{
    if (at < (uint64_t)size)
        return true;
    watch->has_strayed[axis] = true;
    watch->worst[axis] = at > watch->worst[axis] ? at : watch->worst[axis];
    return false;
}

/* The spare item starts as one of the array's, since a CPU traps on a division by zero. */
static inline char *sw_place(const sw_watch *watch, bool is_within, uint64_t at)
{
    if (watch->array->length == 0)
        return watch->spare;
    char *item = watch->items + at * watch->item_size;
    return watch->is_writable && !is_within ? (char *)__builtin_memcpy(watch->spare, item, watch->item_size)
                                            : item;
}

static inline char *sw_find_item(sw_watch *watch, uint64_t at, bool may_be_end)
{
    const int64_t length = watch->array->length;
    if (may_be_end && at == (uint64_t)length)
        return watch->items + at * watch->item_size;
    const bool is_within = sw_admits(watch, SW_FAULT_LENGTH, at, length);
    return sw_place(watch, is_within, is_within ? at : (uint64_t)length - 1);
}

/* Returns whether it is within the shape. Only if `notes` is a stray one remembered. */
static inline bool sw_find_offset(sw_watch *watch, bool notes, int rank, int64_t i, int64_t j, int64_t k,
                                  uint64_t *offset)
{
    const int64_t subscripts[] = {i, j, k};
    bool is_within = true;
    *offset = 0;
    for (int axis = 0; axis < rank; axis++) {
        const uint64_t at = (uint64_t)subscripts[axis] - (uint64_t)watch->array->first[axis];
        const int64_t extent = watch->array->extent[axis];
        is_within &= notes ? sw_admits(watch, axis, at, extent) : at < (uint64_t)extent;
        *offset = *offset * (uint64_t)extent + at;
    }
    return is_within;
}

static inline char *sw_find_item_at(sw_watch *watch, int rank, int64_t i, int64_t j, int64_t k)
{
    uint64_t offset;
    const bool is_within = sw_find_offset(watch, true, rank, i, j, k, &offset);
    return sw_place(watch, is_within, is_within ? offset : 0);
}

static inline void sw_expect_write(sw_watch *watch, int rank, int64_t i, int64_t j, int64_t k)
{
    uint64_t offset;
    if (sw_find_offset(watch, false, rank, i, j, k, &offset))
        sw_exported_kernel.note_write(watch->parameter, 0, offset * watch->item_size, 0);
}

static inline uint64_t sw_part(sw_watch *watch, int64_t parts, uint64_t at)
{
    return sw_admits(watch, SW_FAULT_PART, at, parts) ? at : (uint64_t)parts - 1;
}

static inline int64_t sw_end_within(sw_watch *watch, int offset, int64_t begin, int64_t end)
{
    const uint64_t first = (uint64_t)begin + (uint64_t)offset, last = (uint64_t)end - 1 + (uint64_t)offset;
    return begin >= end ||
                   sw_admits(watch, SW_FAULT_LENGTH, first > last ? first : last, watch->array->length)
               ? end
               : INT64_MIN;
}

static inline int sw_stray_axis(const sw_watch *watch)
{
    int axis = 0;
    while (axis <= SW_FAULT_PART && !watch->has_strayed[axis])
        axis++;
    return axis;
}

static inline const sw_watch *sw_first_strayed(sw_watch *const *watches)
{
    while (*watches && sw_stray_axis(*watches) > SW_FAULT_PART)
        watches++;
    return *watches;
}

static inline void sw_note_write(sw_watch *const *watches, const sw_watch *watch, const void *place,
                                 size_t size)
{
    if (!sw_first_strayed(watches))
        sw_exported_kernel.note_write(watch->parameter, (uint64_t)watch->position,
                                      (uintptr_t)place - (uintptr_t)watch->items, size);
}

/* The name makes the kernel's macros keep track of the position. */
static inline void sw_fault_if_strayed(const void *watches)
{
    const sw_watch *watch = sw_first_strayed((sw_watch *const *)watches);
    if (watch)
        sw_fault_(watch->worst[sw_stray_axis(watch)], watch->target + (uint32_t)sw_stray_axis(watch));
}

#ifdef __cplusplus
#define __auto_type auto
#endif
#define sw_has_strayed() (sw_first_strayed(sw_watches) != 0)
#define sw_any_lane(condition) (condition)
#define sw_item(watch, items, at) ((__typeof__(*items) *)sw_find_item(watch, at, false))
#define sw_item_or_end(watch, items, at) ((__typeof__(*items) *)sw_find_item(watch, at, true))
#define sw_item_at1(watch, items, i) ((__typeof__(*items) *)sw_find_item_at(watch, 1, i, 0, 0))
#define sw_item_at2(watch, items, i, j) ((__typeof__(*items) *)sw_find_item_at(watch, 2, i, j, 0))
#define sw_item_at3(watch, items, i, j, k) ((__typeof__(*items) *)sw_find_item_at(watch, 3, i, j, k))
#define sw_written(watch, place)                                                                             \
    ({                                                                                                       \
        __auto_type sw_target = place;                                                                       \
        sw_note_write(sw_watches, watch, sw_target, sizeof *sw_target);                                      \
        sw_target;                                                                                           \
    })
#endif

#endif
