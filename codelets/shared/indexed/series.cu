#include "codelets/gpu/cuda/launch.cuh"
#include "codelets/shared/indexed/series.h"

namespace
{

constexpr unsigned threads = 512;
constexpr unsigned most_words = 4 * threads;

/* What the block needs of a step. All are loaded at once, so that no step waits for its own. */
struct prepared {
    sw_series_step entry;
    sw_index_list list;
    uint32_t total; /* words */
    void *dense;    /* the consecutive items, or the one item of a fill */
    void *single;   /* the one array that plain indexes point into */
    uint64_t limit; /* that those are below */
};

__device__ prepared prepare(const sw_series_step &entry)
{
    const sw_step *step = entry.resident;
    const sw_view *views = sw_views(step);
    prepared made = {entry, sw_index_list_of(step),
                     step->halt ? 0 : static_cast<uint32_t>(step->count) * entry.words};
    made.dense =
        entry.direction == SW_FILLING ? const_cast<void *>(sw_values(step)) : sw_view_start(&views[1]);
    if (!made.list.paired) {
        const sw_view &target = views[sw_first_target(static_cast<sw_direction>(entry.direction))];
        made.single = target.data;
        made.limit = sw_index_limit(views, target.length);
    }
    return made;
}

/* Returns the array that the position points into, or reports the position and returns NULL. */
__device__ __noinline__ void *look_up(const prepared &work, uint32_t position, sw_target target)
{
    const sw_step *step = work.entry.resident;
    const uint32_t first = sw_first_target(static_cast<sw_direction>(work.entry.direction));
    if (sw_target_exists(step, first, target))
        return sw_views(step)[first + target.array].data;
    const bool has_array = target.array < step->view_count - first;
    sw_report_index(step, position, has_array ? target.index : target.array,
                    has_array ? first + static_cast<uint32_t>(target.array) : SW_FAULT_NO_ARRAY);
    return nullptr;
}

/* Returns whether this thread met a fault. */
template <class Word> __device__ bool move(const prepared &work)
{
    const uint32_t words = work.entry.words;
    bool faulted = false;
    for (uint32_t at = threadIdx.x; at < work.total; at += threads) {
        const uint32_t position = words == 1 ? at : at / words;
        const uint32_t part = at - position * words;
        const sw_target target = sw_target_at(&work.list, position);
        void *items = target.index < work.limit ? work.single : look_up(work, position, target);
        faulted |= !items;
        if (!items)
            continue;
        Word *listed = static_cast<Word *>(items) + target.index * words + part;
        Word *dense = static_cast<Word *>(work.dense) + (work.entry.direction == SW_FILLING ? part : at);
        if (work.entry.direction == SW_GATHERING)
            *dense = *listed;
        else
            *listed = *dense;
    }
    return faulted;
}

__global__ void __launch_bounds__(threads) run_series(const __grid_constant__ sw_series series)
{
    __shared__ prepared steps[SW_SERIES_MOST_STEPS];
    sw_follow_previous_kernel();
    bool stale = true;
    for (uint32_t i = 0; i < series.count; i++) {
        // At the start, and after a fault, which has halted some of the later steps.
        if (stale) {
            if (threadIdx.x < series.count)
                steps[threadIdx.x] = prepare(series.steps[threadIdx.x]);
            __syncthreads();
        }
        const uint32_t word_size = steps[i].entry.word_size;
        stale = __syncthreads_or(word_size == sizeof(uint64_t)   ? move<uint64_t>(steps[i])
                                 : word_size == sizeof(uint32_t) ? move<uint32_t>(steps[i])
                                                                 : move<uint8_t>(steps[i]));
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
