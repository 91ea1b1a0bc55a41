/* One kernel counts every digit, and then one sweep per digit moves the records, lowest digit first. */
#include "codelets/combine/combiner.cuh"
#include "codelets/core/launch.cuh"
#include "codelets/radix/sweep.cuh"

#include <algorithm>

using namespace sw_radix;

namespace
{

constexpr unsigned counting_threads = 512;
constexpr unsigned counted_per_thread = 8;
constexpr unsigned counting_blocks_per_multiprocessor = 4;

/* A sweep's kernel, and how to launch it. */
struct sweeper {
    void (*kernel)(sw_step_ref, sweep);
    unsigned threads;
    unsigned tile_size;
    unsigned shared_bytes;
};

template <class Key, class Payload> sweeper sweeper_for()
{
    // Registers hold a thread's records, and none has fewer than four bytes.
    constexpr size_t held =
        std::max(sizeof(Key), sizeof(uint32_t)) + (std::is_empty_v<Payload> ? 0 : sizeof(Payload));
    constexpr unsigned threads = 384;
    constexpr unsigned items = held == 4 ? 22 : held == 8 ? 20 : held == 12 ? 14 : 11;
    using Tile = tile<Key, Payload, threads, items, 4>;
    return {sweep_digit < Tile, held == 4 ? 3 : 2 >, threads, Tile::size, sizeof(typename Tile::storage)};
}

sweeper sweeper_for(const sw_record_format &format)
{
    sweeper found = {};
    sw_combine::with_unsigned(format.key_size, [&](auto key) {
        using Key = decltype(key);
        found = format.payload_size == 0                  ? sweeper_for<Key, no_payload>()
                : format.payload_size == sizeof(uint32_t) ? sweeper_for<Key, uint32_t>()
                                                          : sweeper_for<Key, uint64_t>();
    });
    return found;
}

template <class Key>
__global__ void __launch_bounds__(counting_threads, counting_blocks_per_multiprocessor)
    count_digits(SW_STEP_PARAMETER ref, const Key *keys, const sw_ranking ranking, unsigned long long *totals)
{
    constexpr unsigned entries = sizeof(Key) * SW_DIGIT_VALUES;
    constexpr unsigned stretch = counting_threads * counted_per_thread;
    __shared__ uint32_t counts[entries];
    const sw_step *step = sw_device_step(ref);
    if (!step)
        return;
    for (unsigned entry = threadIdx.x; entry < entries; entry += counting_threads)
        counts[entry] = 0;
    __syncthreads();
    const uint64_t count = step->count;
    for (uint64_t first = uint64_t{blockIdx.x} * stretch + threadIdx.x; first < count;
         first += uint64_t{gridDim.x} * stretch) {
        const auto left = static_cast<unsigned>(sw_min(count - first, stretch));
        Key held[counted_per_thread];
#pragma unroll
        for (unsigned i = 0; i < counted_per_thread; i++)
            if (i * counting_threads < left)
                held[i] = keys[first + i * counting_threads];
#pragma unroll
        for (unsigned i = 0; i < counted_per_thread; i++) {
            if (i * counting_threads >= left)
                break;
            const Key rank = SW_RANK(Key, ranking, held[i]);
#pragma unroll
            for (unsigned d = 0; d < sizeof(Key); d++)
                atomicAdd(&counts[d * SW_DIGIT_VALUES + digit_of(rank, d)], 1);
        }
    }
    __syncthreads();
    for (unsigned entry = threadIdx.x; entry < entries; entry += counting_threads)
        if (counts[entry] > 0)
            atomicAdd(&totals[entry], counts[entry]);
}

uint64_t tile_count(const sw_radix_sort *sort)
{
    return sw_divide_up(sort->count, sweeper_for(sort->format).tile_size);
}

/* Of the totals, and the notices after them. */
size_t table_bytes(const sw_radix_sort *sort)
{
    return (sort->format.key_size + tile_count(sort)) * SW_DIGIT_VALUES * sizeof(uint64_t);
}

void find_totals(const sw_radix_sort *sort, unsigned long long *totals, sw_launch *launch)
{
    cudaMemsetAsync(totals, 0, table_bytes(sort), launch->stream);
    // No block may count 2^32 keys.
    const uint64_t most = launch->multiprocessors * counting_blocks_per_multiprocessor + (sort->count >> 31);
    sw_combine::with_unsigned(sort->format.key_size, [&](auto key) {
        using Key = decltype(key);
        sw_launch_kernel(launch, count_digits<Key>, sw_min(tile_count(sort), most), counting_threads, 0,
                         reinterpret_cast<const Key *>(sort->src.keys), sort->format.ranking, totals);
    });
}

} // namespace

size_t sw_radix_cuda_scratch(const sw_radix_sort *sort)
{
    return table_bytes(sort) + (sort->digits > 1 ? sw_records_room(&sort->format, sort->count) : 0);
}

void sw_radix_sort_cuda(const sw_radix_sort *sort, void *scratch, sw_launch *launch)
{
    const sw_record_format &format = sort->format;
    auto *totals = static_cast<unsigned long long *>(scratch);
    const uint64_t tiles = tile_count(sort);
    if (tiles > 1)
        find_totals(sort, totals, launch);
    const sweeper shape = sweeper_for(format);
    cudaFuncSetAttribute(shape.kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, shape.shared_bytes);
    const sw_records spare =
        sw_records_in(static_cast<char *>(scratch) + table_bytes(sort), &format, sort->count);
    const bool plain = sw_ranking_is_plain(&format.ranking);
    sweep pass = {};
    pass.dst = sort->src;
    pass.ranking = format.ranking;
    pass.notices = static_cast<uint64_t *>(scratch) + format.key_size * SW_DIGIT_VALUES;
    pass.base = sort->base;
    for (; pass.number < sort->digits; pass.number++) {
        const unsigned later = sort->digits - 1 - pass.number;
        pass.src = pass.dst;
        pass.dst = later % 2 ? spare : sort->dst;
        pass.totals = tiles > 1 ? totals + pass.number * SW_DIGIT_VALUES : nullptr;
        pass.ranks = !plain && pass.number == 0;
        pass.unranks = !plain && later == 0;
        sw_launch_kernel(launch, shape.kernel, tiles, shape.threads, shape.shared_bytes, pass);
    }
}
