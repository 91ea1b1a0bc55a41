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

/* Scalars whose tree is summed in one go. */
enum {
    SUM_LEAF = 1024
};

/* Each pass over a leaf takes two levels of its tree. A NaN lasts to the root, so only that is settled. */
#define DEFINE_SUM(type)                                                                                     \
    ROW_TARGET static type leaf_sum_##type(const type *in, size_t count)                                     \
    {                                                                                                        \
        _Alignas(64) type levels[SUM_LEAF / 2];                                                              \
        for (type *out = levels; count > 1; in = out, out += count) {                                        \
            const size_t whole = count / 4;                                                                  \
            PRAGMA(omp simd)                                                                                 \
            for (size_t i = 0; i < whole; i++)                                                               \
                out[i] = (in[4 * i] + in[4 * i + 1]) + (in[4 * i + 2] + in[4 * i + 3]);                      \
            for (size_t i = 4 * whole; i < count; i++)                                                       \
                out[whole] = i % 4 ? out[whole] + in[i] : in[i];                                             \
            count = (count + 3) / 4;                                                                         \
        }                                                                                                    \
        return in[0];                                                                                        \
    }                                                                                                        \
    ROW_TARGET static void line_add_##type(const sw_combiner *combiner, void *result, const void *scalars,   \
                                           size_t count)                                                     \
    {                                                                                                        \
        (void)combiner;                                                                                      \
        type roots[SW_POSITION_BITS];                                                                        \
        size_t depth = 0;                                                                                    \
        for (size_t done = 0; done < count; done += SUM_LEAF) {                                              \
            type root = leaf_sum_##type((const type *)scalars + done, sw_min(SUM_LEAF, count - done));       \
            for (size_t leaves = done / SUM_LEAF; leaves & 1; leaves >>= 1)                                  \
                root += roots[--depth];                                                                      \
            roots[depth++] = root;                                                                           \
        }                                                                                                    \
        type sum = (type)-0.0F;                                                                              \
        while (depth > 0)                                                                                    \
            sum += roots[--depth];                                                                           \
        *(type *)result = SW_SETTLE_NAN(type, sum);                                                          \
    }

// NOLINTEND(bugprone-macro-parentheses)

DEFINE_LINES(8, uint8_t)
DEFINE_LINES(16, uint16_t)
DEFINE_LINES(32, uint32_t)
DEFINE_LINES(64, uint64_t)
DEFINE_SUM(float)
DEFINE_SUM(double)

#define COMBINER(name)                                                                                       \
    {                                                                                                        \
        fold_##name, spread_##name, line_##name                                                              \
    }
#define TALLY(bits)                                                                                          \
    {                                                                                                        \
        fold_tally_##bits, NULL, line_tally_##bits                                                           \
    }

const sw_row_table ROW_TABLE = {
    [SW_ADD_INTEGERS] = {COMBINER(add_8), COMBINER(add_16), COMBINER(add_32), COMBINER(add_64)},
    [SW_ADD_REALS] = {[2] = COMBINER(add_float), COMBINER(add_double)},
    [SW_KEEP_LEAST] = {COMBINER(least_8), COMBINER(least_16), COMBINER(least_32), COMBINER(least_64)},
    [SW_TALLY] = {TALLY(8), TALLY(16), TALLY(32), TALLY(64)},
};
