#include "codelets/core/launch.cuh"
#include "codelets/indexed/series.h"

namespace
{

constexpr unsigned threads = 512;
constexpr unsigned most_words = 4 * threads;

template <class Word> __device__ void move(const sw_series_step &entry, uint32_t total)
{
    const sw_step *step = entry.resident;
    const auto direction = static_cast<sw_direction>(entry.direction);
    const sw_index_list list = sw_index_list_of(step);
    const sw_view *views = sw_views(step);
    const uint32_t first = sw_first_target(direction);

    for (uint32_t at = threadIdx.x; at < total; at += threads) {
        const uint32_t position = entry.words == 1 ? at : at / entry.words;
        const uint32_t part = at - position * entry.words;
        const sw_target target = sw_target_at(&list, position);
        if (!sw_target_exists(step, first, target)) {
            const bool has_array = target.array < step->view_count - first;
            sw_report_index(step, position, has_array ? target.index : target.array,
                            has_array ? first + static_cast<uint32_t>(target.array) : SW_FAULT_NO_ARRAY);
            continue;
        }
        Word &listed =
            static_cast<Word *>(views[first + target.array].data)[target.index * entry.words + part];
        if (direction == SW_FILLING) {
            listed = static_cast<const Word *>(sw_values(step))[part];
            continue;
        }
        Word &dense = reinterpret_cast<Word *>(sw_view_start(&views[1]))[at];
        (direction == SW_GATHERING ? dense : listed) = direction == SW_GATHERING ? listed : dense;
    }
}

__global__ void __launch_bounds__(threads) run_series(const __grid_constant__ sw_series series)
{
    constexpr unsigned sector_bytes = 32;
    constexpr unsigned sectors = threads / SW_SERIES_MOST_STEPS;
    sw_follow_previous_kernel();
    if (threadIdx.x / sectors < series.count)
        sw_prefetch(reinterpret_cast<const char *>(series.steps[threadIdx.x / sectors].resident) +
                    threadIdx.x % sectors * sector_bytes);
    for (uint32_t i = 0; i < series.count; i++) {
        const sw_series_step &entry = series.steps[i];
        const uint32_t total =
            entry.resident->halt ? 0 : static_cast<uint32_t>(entry.resident->count) * entry.words;
        if (threadIdx.x < total) {
            if (entry.word_size == sizeof(uint64_t))
                move<uint64_t>(entry, total);
            else if (entry.word_size == sizeof(uint32_t))
                move<uint32_t>(entry, total);
            else
                move<uint8_t>(entry, total);
        }
        __syncthreads();
    }
}

} // namespace

bool sw_series_add(sw_series *series, const sw_step *step, sw_direction direction, const sw_step *resident)
{
    const uint32_t item_size = sw_moved_item_size(step);
    uintptr_t bits = item_size;
    for (uint32_t v = 1; v < step->view_count; v++)
        bits |= uintptr_t(sw_views(step)[v].data);
    const uint8_t word_size = bits % sizeof(uint64_t) == 0   ? sizeof(uint64_t)
                              : bits % sizeof(uint32_t) == 0 ? sizeof(uint32_t)
                                                             : 1;
    const uint32_t words = item_size / word_size;
    const bool may_collide = direction == SW_SCATTERING && !(sw_views(step)->facts & SW_FACT_UNIQUE);
    if (may_collide || series->count == SW_SERIES_MOST_STEPS || words > most_words ||
        sw_views(step)->capacity > most_words / words)
        return false;
    series->steps[series->count++] = {resident, static_cast<uint8_t>(direction), word_size,
                                      static_cast<uint16_t>(words)};
    return true;
}

void sw_series_launch(const sw_series *series, sw_launch *launch)
{
    sw_launch_follower(launch, run_series, 1, threads, 0, *series);
    launch->grid = 1;
    launch->block = threads;
}
