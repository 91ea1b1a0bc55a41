/* One digit of a radix sort in one pass, as in Adinets and Merrill's Onesweep. CUB ranks the keys of a tile.
 * Its whole-device sort is not used, since that takes its count from the host, orders zeros and NaNs
 * otherwise, and is compiled anew for every key type and direction.
 *
 * As in CUB's scan, a block waits only for blocks with lower numbers, which GPUs start first. */
#ifndef SW_RADIX_SWEEP_CUH
#define SW_RADIX_SWEEP_CUH

#include "codelets/core/device.cuh"
#include "codelets/radix/radix.h"

#include <cub/block/block_radix_rank.cuh>
#include <cub/block/block_scan.cuh>
#include <type_traits>

namespace sw_radix
{

constexpr unsigned lanes = 32;

struct no_payload {
};

/* Between sweeps, keys are held as their ranks. */
struct sweep {
    sw_records dst;
    sw_records src;
    sw_ranking ranking;
    const unsigned long long *totals; /* of each digit among all keys; NULL if there is only one tile */
    uint64_t *notices;                /* one for each tile and digit, zeros before the first sweep */
    uint32_t base;
    uint32_t number;
    bool ranks;
    bool unranks;
};

/* A notice has a count below a tag. Tags rise from sweep to sweep, so that one clearing serves them all. */
constexpr unsigned tag_shift = 56;

static __device__ __forceinline__ uint64_t tag_of_own_count(const sweep &pass)
{
    return uint64_t{2 * pass.number + 1} << tag_shift;
}

static __device__ __forceinline__ uint64_t tag_of_end(const sweep &pass)
{
    return uint64_t{2 * pass.number + 2} << tag_shift;
}

static __device__ __forceinline__ volatile uint64_t *own_notice(const sweep &pass)
{
    return pass.notices + uint64_t{blockIdx.x} * SW_DIGIT_VALUES + threadIdx.x;
}

/* Where this tile's first record of the thread's digit goes. */
static __device__ __forceinline__ uint64_t look_back(const sweep &pass)
{
    uint64_t place = 0;
    for (const volatile uint64_t *earlier = own_notice(pass);;) {
        earlier -= SW_DIGIT_VALUES;
        uint64_t notice;
        while ((notice = *earlier) < tag_of_own_count(pass))
            continue;
        place += notice;
        if (notice >= tag_of_end(pass))
            return place & ((uint64_t{1} << tag_shift) - 1);
    }
}

struct digit_at {
    unsigned shift;

    template <class Key> __device__ uint32_t Digit(Key rank) const
    {
        return static_cast<uint32_t>(rank >> shift) % SW_DIGIT_VALUES;
    }
};

template <class Key, class Payload, unsigned threads, unsigned items> struct tile {
    static constexpr unsigned size = threads * items;
    static constexpr bool has_payloads = !std::is_same_v<Payload, no_payload>;
    using Ranker = cub::BlockRadixRankMatchEarlyCounts<threads, SW_DIGIT_BITS, false>;
    using Scanner = cub::BlockScan<uint64_t, threads, cub::BLOCK_SCAN_WARP_SCANS>;

    struct storage {
        union {
            typename Ranker::TempStorage ranking;
            Key keys[size];
            Payload payloads[size];
        };
        typename Scanner::TempStorage scanning;
        uint64_t shifts[SW_DIGIT_VALUES]; /* from a place in the sorted tile to one in the destination */
    };

    storage &shared;
    const sweep &pass;
    const unsigned present;

    __device__ bool has(unsigned local) const
    {
        return local < present;
    }

    /* The first of the thread's records, which are a warp apart. */
    static __device__ unsigned own()
    {
        return threadIdx.x / lanes * (lanes * items) + threadIdx.x % lanes;
    }

    template <class T> __device__ void load(T (&held)[items], const char *array, T absent) const
    {
        const T *first = reinterpret_cast<const T *>(array) + uint64_t{blockIdx.x} * size + own();
        if (present == size) {
#pragma unroll
            for (unsigned i = 0; i < items; i++)
                held[i] = first[i * lanes];
        } else {
#pragma unroll
            for (unsigned i = 0; i < items; i++)
                held[i] = has(own() + i * lanes) ? first[i * lanes] : absent;
        }
    }

    /* Absent keys get the last rank, and so the last places. */
    __device__ void load_ranks(Key (&keys)[items]) const
    {
        const auto last = static_cast<Key>(UINT64_MAX);
        load(keys, pass.src.keys, pass.ranks ? SW_UNRANK(Key, pass.ranking, last) : last);
        if (pass.ranks) {
#pragma unroll
            for (unsigned i = 0; i < items; i++)
                keys[i] = SW_RANK(Key, pass.ranking, keys[i]);
        }
    }

    __device__ void find_shifts(int count, int first_place) const
    {
        const bool has_digit = threadIdx.x < SW_DIGIT_VALUES;
        uint64_t place = first_place;
        if (pass.totals && blockIdx.x == 0)
            Scanner(shared.scanning).ExclusiveSum(has_digit ? pass.totals[threadIdx.x] : 0, place);
        if (!has_digit)
            return;
        if (blockIdx.x > 0)
            place = look_back(pass);
        if (pass.totals)
            *own_notice(pass) = tag_of_end(pass) | (place + count);
        shared.shifts[threadIdx.x] = place - first_place;
    }

    template <class Store> __device__ void for_sorted(Store store) const
    {
        if (present == size) {
#pragma unroll
            for (unsigned i = 0; i < items; i++)
                store(i, i * threads + threadIdx.x);
        } else {
#pragma unroll
            for (unsigned i = 0; i < items; i++)
                if (has(i * threads + threadIdx.x))
                    store(i, i * threads + threadIdx.x);
        }
    }

    __device__ void move_payloads(const int (&places)[items], const uint32_t (&digits)[items]) const
    {
        Payload payloads[items];
        if (pass.src.payloads) {
            load(payloads, pass.src.payloads, Payload{});
        } else {
#pragma unroll
            for (unsigned i = 0; i < items; i++)
                payloads[i] = Payload{blockIdx.x} * size + own() + i * lanes + pass.base;
        }
        __syncthreads();
#pragma unroll
        for (unsigned i = 0; i < items; i++)
            shared.payloads[places[i]] = payloads[i];
        __syncthreads();
        for_sorted([&](unsigned i, unsigned local) {
            reinterpret_cast<Payload *>(pass.dst.payloads)[shared.shifts[digits[i]] + local] =
                shared.payloads[local];
        });
    }

    __device__ void run() const
    {
        const digit_at digit = {pass.number * SW_DIGIT_BITS};
        Key keys[items];
        load_ranks(keys);
        int places[items];
        int first_place[1];
        int count = 0;
        Ranker(shared.ranking).RankKeys(keys, places, digit, first_place, [&](int(&counts)[1]) {
            count = counts[0];
            if (blockIdx.x > 0 && threadIdx.x < SW_DIGIT_VALUES)
                *own_notice(pass) = tag_of_own_count(pass) | count;
        });
        __syncthreads();
#pragma unroll
        for (unsigned i = 0; i < items; i++)
            shared.keys[places[i]] = keys[i];
        find_shifts(count, first_place[0]);
        __syncthreads();

        uint32_t digits[items];
        const auto store_keys = [&](auto finish) {
            for_sorted([&](unsigned i, unsigned local) {
                const Key rank = shared.keys[local];
                digits[i] = digit.Digit(rank);
                reinterpret_cast<Key *>(pass.dst.keys)[shared.shifts[digits[i]] + local] = finish(rank);
            });
        };
        if (pass.unranks)
            store_keys([&](Key rank) { return SW_UNRANK(Key, pass.ranking, rank); });
        else
            store_keys([](Key rank) { return rank; });
        if constexpr (has_payloads)
            move_payloads(places, digits);
    }
};

template <class Key, class Payload, unsigned threads, unsigned items, unsigned blocks_per_multiprocessor>
__global__ void __launch_bounds__(threads, blocks_per_multiprocessor)
    sweep_digit(SW_STEP_PARAMETER ref, const __grid_constant__ sweep pass)
{
    using Tile = tile<Key, Payload, threads, items>;
    __shared__ typename Tile::storage shared;
    const sw_step *step = sw_device_step(ref);
    const uint64_t first = uint64_t{blockIdx.x} * Tile::size;
    if (step && first < step->count)
        Tile{shared, pass, static_cast<unsigned>(sw_min(step->count - first, Tile::size))}.run();
}

} // namespace sw_radix

#endif
