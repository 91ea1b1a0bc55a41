/* CUB's scan, reduction and radix sort, with the 32-bit counts that they are fastest with. */
#include "apps/bench/peers/gpu.cuh"

#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <thrust/iterator/counting_iterator.h>

namespace
{

template <class T> void sum(const bench_problem *problem, bool scans)
{
    const auto *src = static_cast<const T *>(problem->src);
    auto *dst = static_cast<T *>(problem->dst);
    const auto count = static_cast<int32_t>(problem->count);
    gpu::with_scratch([&](void *storage, size_t &bytes) {
        return scans ? cub::DeviceScan::InclusiveSum(storage, bytes, src, dst, count, gpu::stream)
                     : cub::DeviceReduce::Sum(storage, bytes, src, dst, count, gpu::stream);
    });
}

struct product_at {
    const double *x, *y;
    __device__ double operator()(int32_t i) const
    {
        return x[i] * y[i];
    }
};

constexpr int key_bits = 32;

} // namespace

void gpu::cub_scan(const bench_problem *problem)
{
    (problem->scalar == SW_F64 ? sum<double> : sum<uint32_t>)(problem, true);
}

void gpu::cub_reduce(const bench_problem *problem)
{
    (problem->scalar == SW_F64 ? sum<double> : sum<uint32_t>)(problem, false);
}

void gpu::cub_dot(const bench_problem *problem)
{
    const product_at product = {static_cast<const double *>(problem->src),
                                static_cast<const double *>(problem->second_src)};
    with_scratch([&](void *storage, size_t &bytes) {
        return cub::DeviceReduce::TransformReduce(
            storage, bytes, thrust::counting_iterator<int32_t>(0), static_cast<double *>(problem->dst),
            static_cast<int32_t>(problem->count), cuda::std::plus<>{}, product, 0.0, stream);
    });
}

void gpu::cub_sort(const bench_problem *problem)
{
    with_scratch([&](void *storage, size_t &bytes) {
        return cub::DeviceRadixSort::SortKeys(storage, bytes, static_cast<const int32_t *>(problem->src),
                                              static_cast<int32_t *>(problem->dst),
                                              static_cast<int32_t>(problem->count), 0, key_bits, stream);
    });
}

void gpu::cub_sort_pairs(const bench_problem *problem)
{
    with_scratch([&](void *storage, size_t &bytes) {
        return cub::DeviceRadixSort::SortPairs(
            storage, bytes, static_cast<const int32_t *>(problem->src), static_cast<int32_t *>(problem->dst),
            static_cast<const int32_t *>(problem->second_src), static_cast<int32_t *>(problem->second_dst),
            static_cast<int32_t>(problem->count), 0, key_bits, stream);
    });
}
