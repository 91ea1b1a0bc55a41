#include "codelets/gpu/cuda/launch.cuh"
#include "codelets/iota/iota.h"
#include "codelets/shared/combine/combiner.cuh"

using namespace sw_combine;

namespace
{

constexpr unsigned threads = 256;
constexpr unsigned rows_per_thread = 16;

/* A thread keeps to one component, so a block takes `threads` scalars from each of several runs of rows. */
template <class T>
__global__ void __launch_bounds__(threads) count_up(SW_STEP_PARAMETER ref, T *dst, const uint32_t width)
{
    using Held = in_register<T>;
    const sw_step *step = sw_device_step(ref);
    if (!step)
        return;
    const auto *terms = static_cast<const sw_progression *>(sw_values(step));
    const uint64_t count = step->count;
    for (uint64_t block = blockIdx.x; block / width * threads * rows_per_thread < count; block += gridDim.x) {
        const uint64_t scalar = block % width * threads + threadIdx.x;
        const uint64_t component = scalar % width;
        const Held first =
            SW_PROGRESSION_TERM(T, terms, terms->first, component, sw_index_base(sw_views(step)));
        const Held increment = SW_PROGRESSION_TERM(T, terms, terms->step, component, 1);
        uint64_t row = block / width * threads * rows_per_thread + scalar / width;
#pragma unroll
        for (unsigned i = 0; i < rows_per_thread; i++, row += threads)
            if (row < count)
                dst[row * width + component] = adder<T>{}.store(first + static_cast<Held>(row) * increment);
    }
}

} // namespace

void sw_iota_gpu(const sw_step *step, sw_launch *launch)
{
    const sw_view *view = sw_views(step);
    const uint32_t width = view->item_size / view->scalar_size;
    const auto launch_with = [&](auto scalar) {
        using T = decltype(scalar);
        sw_launch_kernel(launch, count_up<T>, sw_divide_up(step->count, threads * rows_per_thread) * width,
                         threads, 0, static_cast<T *>(view->data), width);
    };
    if (!static_cast<const sw_progression *>(sw_values(step))->real)
        with_unsigned(view->scalar_size, launch_with);
    else if (view->scalar_size == sizeof(float))
        launch_with(float{});
    else
        launch_with(double{});
}
