#include "codelets/scatter_combine/loops.h"

#include <string.h>

enum {
    PREFETCH_AHEAD = 32,
    /* A larger field misses the caches. */
    FAR_BYTES = 1 << 20
};

#define DEFINE_LOOPS(name, kind, type, size_class)                                                           \
    static inline __attribute__((always_inline)) bool shaped_##name(sw_deposit job, size_t begin,            \
                                                                    size_t end, bool wide, size_t width)     \
    {                                                                                                        \
        const sw_ranking ranking = job.combiner->ranking;                                                    \
        type *items = (type *)job.field.items;                                                               \
        const bool far = job.field.limit * job.field.item_size > FAR_BYTES && end > PREFETCH_AHEAD;          \
        const size_t prefetching_end = far ? end - PREFETCH_AHEAD : 0;                                       \
        bool valid = true;                                                                                   \
        job.list.wide = wide;                                                                                \
        for (size_t at = begin; at < end; at++) {                                                            \
            if (at < prefetching_end)                                                                        \
                __builtin_prefetch((void *)((uintptr_t)items + sw_index_at(&job.list, at + PREFETCH_AHEAD) * \
                                                                   width * sizeof(type)),                    \
                                   1);                                                                       \
            const uint64_t index = sw_index_at(&job.list, at);                                               \
            if (__builtin_expect(index >= job.field.limit, 0)) {                                             \
                valid = false;                                                                               \
                continue;                                                                                    \
            }                                                                                                \
            for (size_t c = 0; c < width; c++) {                                                             \
                const type old = items[index * width + c];                                                   \
                type added;                                                                                  \
                memcpy(&added, job.field.packed + (at * width + c) * sizeof added, sizeof added);            \
                items[index * width + c] = SW_COMBINE(kind, type, ranking, old, added);                      \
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
