/* Highway's CopyIf, compiled for each vector level and chosen at run time. */
#include "apps/bench/peers/cpu.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "apps/bench/peers/highway.cc"
#include <hwy/foreach_target.h>

#include <hwy/contrib/algo/copy-inl.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace bench
{
namespace HWY_NAMESPACE
{
namespace hn = hwy::HWY_NAMESPACE;

template <class T> size_t keep_below(const bench_problem *problem, T bound)
{
    T *dst = static_cast<T *>(problem->dst);
    const auto below = [bound](auto d, auto keys) HWY_ATTR { return hn::Lt(keys, hn::Set(d, bound)); };
    return hn::CopyIf(hn::ScalableTag<T>(), static_cast<const T *>(problem->src), problem->count, dst,
                      below) -
           dst;
}

size_t filter(const bench_problem *problem)
{
    return problem->scalar == SW_F64 ? keep_below(problem, problem->value.f64)
                                     : keep_below(problem, problem->value.i32);
}

} // namespace HWY_NAMESPACE
} // namespace bench
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bench
{
HWY_EXPORT(filter);

extern "C" size_t highway_filter(const bench_problem *problem)
{
    return HWY_DYNAMIC_DISPATCH(filter)(problem);
}
} // namespace bench
#endif
