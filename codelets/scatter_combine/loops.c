#include "codelets/scatter_combine/loops.h"

#include "codelets/shared/indexed/item.h"

#include <string.h>

enum {
    LONG_RUN = 8,
    PREFETCH_AHEAD = 32,
    /* A larger field misses the caches. */
    FAR_BYTES = 1 << 20
};

static inline void prefetch_item(const sw_deposit *job, size_t position, size_t item_size)
{
    __builtin_prefetch((void *)((uintptr_t)job->field.items + sw_index_at(&job->list, position) * item_size),
                       1);
}

/* Sorted particles give long runs of one index, whose result is best kept in a register. */
#define DEFINE_LOOPS(name, kind, type, size_class)                                                           \
    SW_ALWAYS_INLINE type with_##name(const sw_deposit *job, sw_ranking ranking, type old, size_t scalar)    \
    {                                                                                                        \
        type added;                                                                                          \
        memcpy(&added, job->field.packed + scalar * sizeof added, sizeof added);                             \
        return SW_COMBINE(kind, type, ranking, old, added);                                                  \
    }                                                                                                        \
    SW_ALWAYS_INLINE bool shaped_##name(sw_deposit job, size_t begin, size_t end, bool wide, size_t width)   \
    {                                                                                                        \
        const sw_ranking ranking = job.combiner->ranking;                                                    \
        const bool far = job.field.limit * job.field.item_size > FAR_BYTES && end > PREFETCH_AHEAD;          \
        const size_t prefetching_end = far ? end - PREFETCH_AHEAD : 0;                                       \
        bool valid = true;                                                                                   \
        job.list.wide = wide;                                                                                \
        for (size_t at = begin; at < end; at++) {                                                            \
            if (at < prefetching_end)                                                                        \
                prefetch_item(&job, at + PREFETCH_AHEAD, width * sizeof(type));                              \
            const uint64_t index = sw_index_at(&job.list, at);                                               \
            if (__builtin_expect(index >= job.field.limit, 0)) {                                             \
                valid = false;                                                                               \
                continue;                                                                                    \
            }                                                                                                \
            type *item = (type *)(void *)job.field.items + index * width;                                    \
            for (size_t c = 0; c < width; c++)                                                               \
                item[c] = with_##name(&job, ranking, item[c], at * width + c);                               \
            if (width == 1 &&                                                                                \
                __builtin_expect(sw_index_at(&job.list, sw_min(at + LONG_RUN, end - 1)) == index, 0)) {      \
                type held = *item;                                                                           \
                while (at + 1 < end && sw_index_at(&job.list, at + 1) == index)                              \
                    held = with_##name(&job, ranking, held, ++at);                                           \
                *item = held;                                                                                \
            }                                                                                                \
        }                                                                                                    \
        return valid;                                                                                        \
    }                                                                                                        \
    static bool deposit_##name(const sw_deposit *job, size_t begin, size_t end)                              \
    {                                                                                                        \
        const size_t width = job->field.item_size / sizeof(type);                                            \
        if (width > 1)                                                                                       \
            return shaped_##name(*job, begin, end, job->list.wide, width);                                   \
        return job->list.wide ? shaped_##name(*job, begin, end, true, 1)                                     \
                              : shaped_##name(*job, begin, end, false, 1);                                   \
    }                                                                                                        \
    static void merge_##name(const sw_combiner *combiner, void *dst, const void *src, size_t count)          \
    {                                                                                                        \
        const sw_ranking ranking = combiner->ranking;                                                        \
        type neutral;                                                                                        \
        sw_set_scalars(&neutral, 1, sizeof neutral, combiner->neutral);                                      \
        for (size_t at = 0; at < count; at++) {                                                              \
            const type old = ((type *)dst)[at];                                                              \
            const type added = ((const type *)src)[at];                                                      \
            if (memcmp(&added, &neutral, sizeof added) != 0)                                                 \
                ((type *)dst)[at] = SW_COMBINE(kind, type, ranking, old, added);                             \
        }                                                                                                    \
    }
SW_EACH_COMBINER(DEFINE_LOOPS)

#define ENTRY(name, kind, type, size_class) [kind][size_class] = {deposit_##name, merge_##name},
static const struct {
    bool (*deposit)(const sw_deposit *job, size_t begin, size_t end);
    void (*merge)(const sw_combiner *combiner, void *dst, const void *src, size_t count);
} loops[SW_COMBINER_KINDS][SW_SIZE_CLASSES] = {SW_EACH_COMBINER(ENTRY)};

bool sw_deposit_range(const sw_deposit *deposit, size_t begin, size_t end)
{
    return loops[deposit->combiner->kind][sw_size_class(deposit->combiner->size)].deposit(deposit, begin,
                                                                                          end);
}

void sw_merge_scalars(const sw_combiner *combiner, void *dst, const void *src, size_t count)
{
    loops[combiner->kind][sw_size_class(combiner->size)].merge(combiner, dst, src, count);
}
