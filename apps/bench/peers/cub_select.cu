/* CUB's filters and partition. */
#include "apps/bench/bodies.h"
#include "apps/bench/peers/gpu.cuh"

#include <cub/device/device_partition.cuh>
#include <cub/device/device_select.cuh>

namespace
{

template <class T> struct below {
    T bound;
    __device__ bool operator()(T key) const
    {
        return key < bound;
    }
};

struct users_predicate {
    double bound;
    __device__ bool operator()(double key) const
    {
        return BENCH_PREDICATE(key, bound);
    }
};

template <class T, class Predicate> void select_if(const bench_problem *problem, Predicate predicate)
{
    gpu::with_scratch([&](void *storage, size_t &bytes) {
        return cub::DeviceSelect::If(storage, bytes, static_cast<const T *>(problem->src),
                                     static_cast<T *>(problem->dst), gpu::kept, problem->count, predicate,
                                     gpu::stream);
    });
}

template <class T> void partition_below(const bench_problem *problem, T bound)
{
    gpu::with_scratch([&](void *storage, size_t &bytes) {
        return cub::DevicePartition::If(storage, bytes, static_cast<const T *>(problem->src),
                                        static_cast<T *>(problem->dst), gpu::kept,
                                        static_cast<int32_t>(problem->count), below<T>{bound}, gpu::stream);
    });
}

} // namespace

void gpu::cub_filter(const bench_problem *problem)
{
    if (problem->scalar == SW_F64)
        select_if<double>(problem, below<double>{problem->value.f64});
    else if (problem->scalar == SW_I32)
        select_if<int32_t>(problem, below<int32_t>{problem->value.i32});
    else
        select_if<uint8_t>(problem, below<uint8_t>{problem->value.u8});
}

void gpu::cub_predicate(const bench_problem *problem)
{
    select_if<double>(problem, users_predicate{problem->value.f64});
}

void gpu::cub_filter_flagged(const bench_problem *problem)
{
    with_scratch([&](void *storage, size_t &bytes) {
        return cub::DeviceSelect::Flagged(storage, bytes, static_cast<const int32_t *>(problem->src),
                                          static_cast<const uint8_t *>(problem->second_src),
                                          static_cast<int32_t *>(problem->dst), kept, problem->count, stream);
    });
}

void gpu::cub_partition(const bench_problem *problem)
{
    if (problem->scalar == SW_F64)
        partition_below(problem, problem->value.f64);
    else
        partition_below(problem, problem->value.i32);
}
