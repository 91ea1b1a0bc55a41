#include "codelets/copy/copy.h"
#include "codelets/core/launch.cuh"

namespace
{

constexpr unsigned threads = 256;
constexpr unsigned unroll = 4;
constexpr unsigned tile = threads * unroll;
/* Below this a kernel starts sooner than the runtime's copy. */
constexpr uint64_t runtime_copy_bytes = 4 << 20;

template <class Word> __global__ void __launch_bounds__(threads) copy_words(SW_STEP_PARAMETER ref)
{
    const sw_step *step = sw_device_step(ref);
    if (!step)
        return;
    const sw_view *views = sw_views(step);
    Word *dst = reinterpret_cast<Word *>(sw_view_start(&views[0]));
    const Word *src = reinterpret_cast<const Word *>(sw_view_start(&views[1]));
    const uint64_t words = step->count * (views[0].item_size / sizeof(Word));
    for (uint64_t first = uint64_t{blockIdx.x} * tile + threadIdx.x; first < words;
         first += uint64_t{gridDim.x} * tile) {
        Word held[unroll];
#pragma unroll
        for (unsigned u = 0; u < unroll; u++)
            if (first + u * threads < words)
                held[u] = src[first + u * threads];
#pragma unroll
        for (unsigned u = 0; u < unroll; u++)
            if (first + u * threads < words)
                dst[first + u * threads] = held[u];
    }
}

} // namespace

void sw_copy_cuda(const sw_step *step, sw_launch *launch)
{
    const sw_view *views = sw_views(step);
    const uint64_t bytes = step->count * views[0].item_size;
    if (launch->exact && bytes >= runtime_copy_bytes) {
        cudaMemcpyAsync(sw_view_start(&views[0]), sw_view_start(&views[1]), bytes, cudaMemcpyDefault,
                        launch->stream);
        return;
    }
    const uintptr_t bits = uintptr_t(views[0].data) | uintptr_t(views[1].data) | views[0].item_size;
    sw_with_word(bits, [&](auto word) {
        sw_launch_kernel(launch, copy_words<decltype(word)>, sw_divide_up(bytes / sizeof word, tile), threads,
                         0);
    });
}
