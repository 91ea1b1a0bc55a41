/* Defines the sw_row_table ROW_TABLE, compiled with the attribute ROW_TARGET. */
#include "codelets/shared/combine/rows.h"

#define SIMD _Pragma("omp simd")
#define PRAGMA(text) _Pragma(#text)

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types

/* Runs the statement for each pair of rows, `pair`, and each `column`. It is compiled a second time for
 * items of one scalar, where the vectors run across pairs. */
#define EACH_PAIR(rows, ...)                                                                                 \
    if (rows.stride == 1) {                                                                                  \
        const size_t stride = 1, columns = 1, column = 0;                                                    \
        SIMD for (size_t pair = 0; pair < rows.count / 2; pair++) __VA_ARGS__                                \
    } else {                                                                                                 \
        const size_t stride = rows.stride, columns = rows.columns;                                           \
        for (size_t pair = 0; pair < rows.count / 2; pair++) {                                               \
            SIMD for (size_t column = 0; column < columns; column++) __VA_ARGS__                             \
        }                                                                                                    \
    }

#define DEFINE_FOLD(name, kind, type, result, LOAD)                                                          \
    ROW_TARGET static void fold_##name(const sw_combiner *combiner, void *results, sw_rows rows)             \
    {                                                                                                        \
        const sw_combiner how = *combiner;                                                                   \
        const type *in = rows.scalars;                                                                       \
        result *out = results;                                                                               \
        EACH_PAIR(rows, {                                                                                    \
            const result a = LOAD(type, in[2 * pair * stride + column]);                                     \
            const result b = LOAD(type, in[(2 * pair + 1) * stride + column]);                               \
            out[pair * columns + column] = SW_COMBINE(kind, result, how.ranking, a, b);                      \
        })                                                                                                   \
        for (size_t column = 0; rows.count % 2 && column < rows.columns; column++) {                         \
            const result last = LOAD(type, in[(rows.count - 1) * rows.stride + column]);                     \
            out[rows.count / 2 * rows.columns + column] = kind##_ALONE(result, last);                        \
        }                                                                                                    \
    }

#define AS_IT_IS(type, scalar) (scalar)
#define IS_NONZERO(type, scalar) (((scalar) & (type)how.significant) != 0)
#define SW_ADD_INTEGERS_ALONE AS_IT_IS
#define SW_ADD_REALS_ALONE SW_SETTLE_NAN
#define SW_KEEP_LEAST_ALONE AS_IT_IS

#define DEFINE_SPREAD(name, kind, type)                                                                      \
    ROW_TARGET static void spread_##name(const sw_combiner *combiner, void *results, const void *before,     \
                                         sw_rows rows, bool inclusive)                                       \
    {                                                                                                        \
        const sw_ranking ranking = combiner->ranking;                                                        \
        const type *in = rows.scalars;                                                                       \
        const type *carries = before;                                                                        \
        type *out = results;                                                                                 \
        if (inclusive) {                                                                                     \
            EACH_PAIR(rows, {                                                                                \
                const type carry = carries[pair * columns + column];                                         \
                const type a = in[2 * pair * stride + column];                                               \
                const type b = in[(2 * pair + 1) * stride + column];                                         \
                const type middle = SW_COMBINE(kind, type, ranking, carry, a);                               \
                const type end = SW_COMBINE(kind, type, ranking, middle, b);                                 \
                out[2 * pair * columns + column] = middle;                                                   \
                out[(2 * pair + 1) * columns + column] = end;                                                \
            })                                                                                               \
        } else {                                                                                             \
            EACH_PAIR(rows, {                                                                                \
                const type carry = carries[pair * columns + column];                                         \
                const type a = in[2 * pair * stride + column];                                               \
                const type middle = SW_COMBINE(kind, type, ranking, carry, a);                               \
                out[2 * pair * columns + column] = carry;                                                    \
                out[(2 * pair + 1) * columns + column] = middle;                                             \
            })                                                                                               \
        }                                                                                                    \
        for (size_t column = 0; rows.count % 2 && column < rows.columns; column++) {                         \
            const type carry = carries[rows.count / 2 * rows.columns + column];                              \
            const type last = in[(rows.count - 1) * rows.stride + column];                                   \
            out[(rows.count - 1) * rows.columns + column] =                                                  \
                inclusive ? SW_COMBINE(kind, type, ranking, carry, last) : carry;                            \
        }                                                                                                    \
    }

#define DEFINE_PAIRWISE(name, kind, type, size_class)                                                        \
    DEFINE_FOLD(name, kind, type, type, AS_IT_IS)                                                            \
    DEFINE_SPREAD(name, kind, type)
SW_EACH_COMBINER(DEFINE_PAIRWISE)

/* The most that the narrowest counter holds, in whole vectors. */
enum {
    TALLY_RUN = 192
};

#define DEFINE_LINES(bits, type)                                                                             \
    ROW_TARGET static void line_add_##bits(const sw_combiner *combiner, void *result, const void *scalars,   \
                                           size_t count)                                                     \
    {                                                                                                        \
        (void)combiner;                                                                                      \
        type sum = 0;                                                                                        \
        PRAGMA(omp simd reduction(+ : sum))                                                                  \
        for (size_t i = 0; i < count; i++)                                                                   \
            sum += ((const type *)scalars)[i];                                                               \
        *(type *)result = sum;                                                                               \
    }                                                                                                        \
    ROW_TARGET static void line_least_##bits(const sw_combiner *combiner, void *result, const void *scalars, \
                                             size_t count)                                                   \
    {                                                                                                        \
        const sw_ranking ranking = combiner->ranking;                                                        \
        type least = (type)UINT64_MAX;                                                                       \
        PRAGMA(omp simd reduction(min : least))                                                              \
        for (size_t i = 0; i < count; i++) {                                                                 \
            const type rank = SW_RANK(type, ranking, ((const type *)scalars)[i]);                            \
            least = rank < least ? rank : least;                                                             \
        }                                                                                                    \
        *(type *)result = SW_UNRANK(type, ranking, least);                                                   \
    }                                                                                                        \
    ROW_TARGET static void line_tally_##bits(const sw_combiner *combiner, void *result, const void *scalars, \
                                             size_t count)                                                   \
    {                                                                                                        \
        const sw_combiner how = *combiner;                                                                   \
        const size_t run = sizeof(type) == 1 ? TALLY_RUN : TALLY_RUN << 8;                                   \
        uint64_t total = 0;                                                                                  \
        for (size_t begin = 0; begin < count; begin += run) {                                                \
            const size_t end = sw_min(count, begin + run);                                                   \
            type found = 0;                                                                                  \
            PRAGMA(omp simd reduction(+ : found))                                                            \
            for (size_t i = begin; i < end; i++)                                                             \
                found += IS_NONZERO(type, ((const type *)scalars)[i]);                                       \
            total += found;                                                                                  \
        }                                                                                                    \
        *(uint64_t *)result = total;                                                                         \
    }                                                                                                        \
    DEFINE_FOLD(tally_##bits, SW_ADD_INTEGERS, type, uint64_t, IS_NONZERO)

// NOLINTEND(bugprone-macro-parentheses)

DEFINE_LINES(8, uint8_t)
DEFINE_LINES(16, uint16_t)
DEFINE_LINES(32, uint32_t)
DEFINE_LINES(64, uint64_t)

#define EXACT(name)                                                                                          \
    {                                                                                                        \
        fold_##name, spread_##name, line_##name                                                              \
    }
#define REAL(name)                                                                                           \
    {                                                                                                        \
        fold_##name, spread_##name, NULL                                                                     \
    }
#define TALLY(bits)                                                                                          \
    {                                                                                                        \
        fold_tally_##bits, NULL, line_tally_##bits                                                           \
    }

const sw_row_table ROW_TABLE = {
    [SW_ADD_INTEGERS] = {EXACT(add_8), EXACT(add_16), EXACT(add_32), EXACT(add_64)},
    [SW_ADD_REALS] = {[2] = REAL(add_float), REAL(add_double)},
    [SW_KEEP_LEAST] = {EXACT(least_8), EXACT(least_16), EXACT(least_32), EXACT(least_64)},
    [SW_TALLY] = {TALLY(8), TALLY(16), TALLY(32), TALLY(64)},
};
