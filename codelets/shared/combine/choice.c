#include "codelets/shared/combine/choice.h"

#include <float.h>
#include <limits.h>

static uint64_t sign_bit(const sw_view *view)
{
    return 1ULL << (CHAR_BIT * view->scalar_size - 1);
}

static bool is_real(const sw_view *view)
{
    return view->scalar >= SW_F32;
}

/* Also the number of NaNs of each sign. */
static uint64_t fraction_mask(const sw_view *view)
{
    return (1ULL << ((view->scalar == SW_F32 ? FLT_MANT_DIG : DBL_MANT_DIG) - 1)) - 1;
}

sw_ranking sw_ranking_of(const sw_view *view, bool descending)
{
    sw_ranking ranking = {.flip = view->scalar <= SW_I64 ? sign_bit(view) : 0};
    if (is_real(view))
        ranking = (sw_ranking){sign_bit(view), sign_bit(view) - 1, fraction_mask(view)};
    // This complements every rank.
    return descending ? (sw_ranking){~ranking.flip, ranking.negative_flip, -ranking.shift} : ranking;
}

static sw_combiner extreme_of(const sw_view *view, bool greatest)
{
    const uint64_t sign = sign_bit(view);
    const uint64_t magnitude = sign - 1;
    sw_combiner combiner = {.ranking = sw_ranking_of(view, greatest),
                            .kind = SW_KEEP_LEAST,
                            .size = view->scalar_size,
                            .any_order = true};
    if (is_real(view)) {
        const uint64_t infinity = magnitude & ~fraction_mask(view);
        const uint64_t last_nan = sign | infinity | 1;
        combiner.nothing = greatest ? sign | infinity : infinity;
        combiner.neutral = greatest ? combiner.nothing : last_nan;
    } else {
        combiner.neutral = combiner.nothing = (sign | magnitude) & ~combiner.ranking.flip;
    }
    return combiner;
}

sw_combiner sw_combiner_of(const sw_view *view, sw_reduction reduction)
{
    if (reduction == SW_MIN || reduction == SW_MAX)
        return extreme_of(view, reduction == SW_MAX);
    if (reduction == SW_MINLOC || reduction == SW_MAXLOC) {
        sw_combiner combiner = extreme_of(view, reduction == SW_MAXLOC);
        combiner.locates = SW_PLACES_OF_SCALARS;
        return combiner;
    }
    const uint64_t negative_zero = is_real(view) ? sign_bit(view) : 0;
    if (reduction == SW_COUNT_NONZERO)
        return (sw_combiner){
            .significant = ~negative_zero, .kind = SW_TALLY, .size = view->scalar_size, .any_order = true};
    return (sw_combiner){.neutral = negative_zero,
                         .kind = is_real(view) ? SW_ADD_REALS : SW_ADD_INTEGERS,
                         .size = view->scalar_size,
                         .any_order = !is_real(view) || reduction == SW_SUM_FAST,
                         .exact = is_real(view) && reduction == SW_SUM_EXACT};
}
