/* Thrust's gather and scatter, on items that are structs of their scalars. */
#include "apps/bench/peers/gpu.cuh"

#include <thrust/execution_policy.h>
#include <thrust/gather.h>
#include <thrust/scatter.h>
#include <thrust/system_error.h>

namespace
{

template <size_t size> struct item {
    using scalar = std::conditional_t<size % sizeof(double) == 0, double, float>;
    scalar scalars[size / sizeof(scalar)];
};

template <class Item> void move_items(const bench_problem *problem, bool gathers)
{
    const auto policy = thrust::cuda::par_nosync.on(gpu::stream);
    const auto *indexes = static_cast<const int32_t *>(problem->second_src);
    const auto *src = static_cast<const Item *>(problem->src);
    auto *dst = static_cast<Item *>(problem->dst);
    if (gathers)
        thrust::gather(policy, indexes, indexes + problem->count, src, dst);
    else
        thrust::scatter(policy, src, src + problem->count, indexes, dst);
}

void move(const bench_problem *problem, bool gathers)
{
#define MOVE_IF_SIZE(size)                                                                                   \
    if (problem->item_size == (size))                                                                        \
        move_items<item<size>>(problem, gathers);
    try {
        BENCH_EACH_ITEM_SIZE(MOVE_IF_SIZE)
    } catch (const thrust::system_error &error) {
        gpu::check(static_cast<cudaError_t>(error.code().value()));
    }
}

} // namespace

void gpu::thrust_gather(const bench_problem *problem)
{
    move(problem, true);
}

void gpu::thrust_scatter(const bench_problem *problem)
{
    move(problem, false);
}
