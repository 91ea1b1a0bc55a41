#include "codelets/gpu/cuda/launch.cuh"
#include "codelets/write/write.h"

namespace
{

constexpr unsigned threads = 256;

template <class Word> __global__ void __launch_bounds__(threads) write_words(SW_STEP_PARAMETER ref)
{
    const sw_step *step = sw_device_step(ref);
    if (!step)
        return;
    const sw_write_part *part = sw_write_part_of(step);
    const uint64_t at = uint64_t{blockIdx.x} * threads + threadIdx.x;
    if (at < part->bytes / sizeof(Word))
        reinterpret_cast<Word *>(sw_write_destination(step))[at] =
            reinterpret_cast<const Word *>(part + 1)[at];
}

} // namespace

void sw_write_gpu(const sw_step *step, sw_launch *launch)
{
    const uint64_t bytes = sw_write_part_of(step)->bytes;
    sw_with_word(uintptr_t(sw_write_destination(step)) | bytes, [&](auto word) {
        sw_launch_kernel(launch, write_words<decltype(word)>, sw_divide_up(bytes / sizeof word, threads),
                         threads, 0);
    });
}
