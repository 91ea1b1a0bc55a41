/* A loop's exact sums. They need no order, so they bypass the tree: each thread keeps its own part, each
 * block joins those in shared memory, and the block that ends last rounds the total. */
#ifndef SW_CODELETS_LOOP_EXACT_CUH
#define SW_CODELETS_LOOP_EXACT_CUH

#include "codelets/loop/shape.h"
#include "codelets/shared/combine/exact.cuh"
#include "codelets/shared/kernel/lanes.cuh"
#include "codelets/shared/kernel/reduction.cuh"

/* `each` calls `visit(number, value, view, component)` for the `count` scalars of a list of reductions that
 * are summed exactly. */
template <class Reductions> struct sw_exact_list {
    static constexpr unsigned count = 0;

    template <class Visit> static __forceinline__ void each(const Reductions &, Visit)
    {
    }
};

template <class Item, class Part, unsigned view, class Rest>
struct sw_exact_list<sw_reduction<Item, Part, view, Rest>> {
    using scalar = typename Part::scalar;
    static constexpr unsigned width = sw_is_exact<Part> ? sizeof(Item) / sizeof(scalar) : 0;
    static constexpr unsigned count = width + sw_exact_list<Rest>::count;

    template <class Visit>
    static __forceinline__ void each(const sw_reduction<Item, Part, view, Rest> &all, Visit visit)
    {
        if constexpr (width > 0) {
#pragma unroll
            for (unsigned c = 0; c < width; c++) {
                scalar value;
                memcpy(&value, reinterpret_cast<const scalar *>(&all.item) + c, sizeof value);
                visit(sw_exact_list<Rest>::count + c, value, view, c);
            }
        }
        sw_exact_list<Rest>::each(all.rest, visit);
    }
};

/* Every thread of the grid makes one, and finishes it. */
template <class Reductions> struct sw_exact_sums {
    using list = sw_exact_list<Reductions>;
    static constexpr unsigned words = list::count * SW_EXACT_WORDS;
    static constexpr unsigned bytes = SW_LOOP_RESULTS_AT + words * sizeof(int64_t); /* of scratch memory */
    sw_expansion own[list::count];

    static __forceinline__ sw_exact_sum *of_block()
    {
        __shared__ sw_exact_sum sums[list::count];
        return sums;
    }

    __forceinline__ sw_exact_sums()
    {
        for (unsigned w = threadIdx.x; w < words; w += blockDim.x)
            of_block()[w / SW_EXACT_WORDS].words[w % SW_EXACT_WORDS] = 0;
        __syncthreads();
    }

    __forceinline__ void add(const Reductions &contributions)
    {
        if (threadIdx.x % sw_group == 0)
            list::each(contributions, [&](unsigned number, double value, unsigned, unsigned) {
                own[number].add(of_block() + number, value);
            });
    }

    /* Returns whether this block is the last, and then has the totals. */
    static __forceinline__ bool join_blocks(char *scratch)
    {
        __shared__ bool is_last;
        auto *totals = reinterpret_cast<sw_exact_sum *>(scratch + SW_LOOP_RESULTS_AT);
        for (unsigned w = threadIdx.x; w < words; w += blockDim.x)
            sw_exact_merge_word(totals + w / SW_EXACT_WORDS, of_block() + w / SW_EXACT_WORDS,
                                w % SW_EXACT_WORDS);
        __threadfence();
        __syncthreads();
        if (threadIdx.x == 0)
            is_last = atomicAdd(reinterpret_cast<unsigned *>(scratch), 1) == gridDim.x - 1;
        __syncthreads();
        if (!is_last)
            return false;
        __threadfence();
        for (unsigned w = threadIdx.x; w < words; w += blockDim.x)
            of_block()[w / SW_EXACT_WORDS].words[w % SW_EXACT_WORDS] =
                reinterpret_cast<const volatile int64_t *>(totals)[w];
        __syncthreads();
        return true;
    }

    __forceinline__ void finish(const sw_step *step, const sw_view *views)
    {
#pragma unroll
        for (unsigned number = 0; number < list::count; number++)
            own[number].flush(of_block() + number);
        __syncthreads();
        if (gridDim.x > 1 && !join_blocks(static_cast<char *>(step->scratch)))
            return;
        const sw_view *mine = nullptr;
        unsigned my_component = 0;
        list::each(Reductions(), [&](unsigned number, double, unsigned view, unsigned component) {
            if (number == threadIdx.x) {
                mine = &views[view];
                my_component = component;
            }
        });
        if (mine)
            sw_exact_store(of_block() + threadIdx.x, mine->data, my_component, mine->scalar_size);
    }
};

#endif
