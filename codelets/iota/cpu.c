#include "codelets/iota/iota.h"
#include "codelets/shared/combine/combiner.h"

#define AS_IT_IS(type, value) ((type)(value))
#define SIMD _Pragma("omp simd")

/* `arithmetic` is at least as wide as an int, since narrower unsigned types would multiply as signed. */
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types
#define DEFINE_CHUNK(name, type, arithmetic, FINISH)                                                         \
    static void name(void *context, size_t begin, size_t end)                                                \
    {                                                                                                        \
        const sw_view *view = sw_views(context);                                                             \
        const sw_progression *terms = sw_values(context);                                                    \
        const size_t width = view->item_size / sizeof(type);                                                 \
        type *dst = view->data;                                                                              \
        for (size_t c = 0; c < width; c++) {                                                                 \
            const arithmetic first = SW_PROGRESSION_TERM(type, terms, terms->first, c, sw_index_base(view)); \
            const arithmetic step = SW_PROGRESSION_TERM(type, terms, terms->step, c, 1);                     \
            if (width == 1) {                                                                                \
                SIMD for (int64_t i = (int64_t)begin; i < (int64_t)end; i++) dst[i] =                        \
                    FINISH(type, first + (arithmetic)i * step);                                              \
            } else {                                                                                         \
                for (size_t i = begin; i < end; i++)                                                         \
                    dst[i * width + c] = FINISH(type, first + (arithmetic)(int64_t)i * step);                \
            }                                                                                                \
        }                                                                                                    \
    }
// NOLINTEND(bugprone-macro-parentheses)

DEFINE_CHUNK(count_8, uint8_t, uint32_t, AS_IT_IS)
DEFINE_CHUNK(count_16, uint16_t, uint32_t, AS_IT_IS)
DEFINE_CHUNK(count_32, uint32_t, uint32_t, AS_IT_IS)
DEFINE_CHUNK(count_64, uint64_t, uint64_t, AS_IT_IS)
DEFINE_CHUNK(count_float, float, float, SW_SETTLE_NAN)
DEFINE_CHUNK(count_double, double, double, SW_SETTLE_NAN)

void sw_iota_cpu(const sw_step *step, sw_team *team)
{
    static sw_chunk_function *const chunks[2][SW_SIZE_CLASSES] = {{count_8, count_16, count_32, count_64},
                                                                  {[2] = count_float, count_double}};
    const sw_view *view = sw_views(step);
    const sw_progression *terms = sw_values(step);
    sw_team_for(team, step->count, sw_team_grain(team, step->count, view->item_size),
                chunks[terms->real][sw_size_class(view->scalar_size)], (void *)step);
}
