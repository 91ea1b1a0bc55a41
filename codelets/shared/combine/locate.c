#include "codelets/shared/combine/locate.h"

#include "codelets/shared/combine/rows.h"

enum {
    RUN = 1024
};

/* Vectors find the run that has the first least scalar, and only that one is searched. */
#define DEFINE_LOCATE(type)                                                                                  \
    static sw_place among_scalars_##type(const sw_combiner *combiner, const void *items, size_t stride,      \
                                         size_t count)                                                       \
    {                                                                                                        \
        const type *scalars = items;                                                                         \
        const sw_ranking ranking = combiner->ranking;                                                        \
        const size_t run = stride == 1 ? RUN : 1;                                                            \
        type least = scalars[0];                                                                             \
        size_t at = 0;                                                                                       \
        for (size_t begin = 0; begin < count; begin += run) {                                                \
            type found = scalars[begin * stride];                                                            \
            if (stride == 1)                                                                                 \
                sw_row_kernels_for(combiner)->line(combiner, &found, scalars + begin,                        \
                                                   sw_min(run, count - begin));                              \
            if (SW_RANK(type, ranking, found) < SW_RANK(type, ranking, least)) {                             \
                least = found;                                                                               \
                at = begin;                                                                                  \
            }                                                                                                \
        }                                                                                                    \
        while (scalars[at * stride] != least)                                                                \
            at++;                                                                                            \
        return (sw_place){least, (int64_t)at};                                                               \
    }                                                                                                        \
    static sw_place among_places_##type(const sw_combiner *combiner, const void *items, size_t stride,       \
                                        size_t count)                                                        \
    {                                                                                                        \
        const sw_place *places = items;                                                                      \
        sw_place least = places[0];                                                                          \
        for (size_t at = stride; at < count * stride; at += stride)                                          \
            if (SW_RANK(type, combiner->ranking, places[at].bits) <                                          \
                SW_RANK(type, combiner->ranking, least.bits))                                                \
                least = places[at];                                                                          \
        return least;                                                                                        \
    }

DEFINE_LOCATE(uint8_t)
DEFINE_LOCATE(uint16_t)
DEFINE_LOCATE(uint32_t)
DEFINE_LOCATE(uint64_t)

typedef sw_place locator(const sw_combiner *combiner, const void *items, size_t stride, size_t count);

sw_place sw_locate(const sw_combiner *combiner, const void *items, size_t width, size_t column, size_t first,
                   size_t count)
{
    static locator *const among_scalars[SW_SIZE_CLASSES] = {among_scalars_uint8_t, among_scalars_uint16_t,
                                                            among_scalars_uint32_t, among_scalars_uint64_t};
    static locator *const among_places[SW_SIZE_CLASSES] = {among_places_uint8_t, among_places_uint16_t,
                                                           among_places_uint32_t, among_places_uint64_t};
    const int size_class = sw_size_class(combiner->size);
    const size_t start = first * width + column;
    if (combiner->locates == SW_PLACES_OF_PLACES)
        return among_places[size_class](combiner, (const sw_place *)items + start, width, count);
    sw_place place =
        among_scalars[size_class](combiner, (const char *)items + start * combiner->size, width, count);
    place.position += combiner->first_position + (int64_t)first;
    return place;
}
