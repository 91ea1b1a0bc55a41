/* One kernel counts every digit, and then one sweep per digit moves the records, lowest digit first. */
#include "codelets/combine/combiner.cuh"
#include "codelets/core/launch.cuh"
#include "codelets/radix/sweep.cuh"

using namespace sw_radix;

namespace
{

constexpr unsigned counting_threads = 512;
constexpr unsigned counted_per_thread = 8;
constexpr unsigned counting_blocks_per_multiprocessor = 4;
constexpr unsigned sweeping_threads = 384;

constexpr unsigned items_per_thread(size_t key_size, size_t payload_size)
{
    return key_size == sizeof(uint64_t) || payload_size == sizeof(uint64_t) ? 15 : 20;
}

constexpr unsigned sweeping_blocks_per_multiprocessor(size_t payload_size)
{
    return payload_size > 0 ? 2 : 3;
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
                atomicAdd(&counts[d * SW_DIGIT_VALUES + digit_at{d * SW_DIGIT_BITS}.Digit(rank)], 1);
        }
    }
    __syncthreads();
    for (unsigned entry = threadIdx.x; entry < entries; entry += counting_threads)
        if (counts[entry] > 0)
            atomicAdd(&totals[entry], counts[entry]);
}

uint64_t tile_count(const sw_radix_sort *sort)
{
    return sw_divide_up(sort->count, sweeping_threads *
                                         items_per_thread(sort->format.key_size, sort->format.payload_size));
}

/* Of the totals, and the notices after them. */
size_t table_bytes(const sw_radix_sort *sort)
{
    return (sort->format.key_size + tile_count(sort)) * SW_DIGIT_VALUES * sizeof(uint64_t);
}

template <class Key, class Payload> auto sweep_kernel()
{
    constexpr size_t payload_size = std::is_empty_v<Payload> ? 0 : sizeof(Payload);
    return sweep_digit<Key, Payload, sweeping_threads, items_per_thread(sizeof(Key), payload_size),
                       sweeping_blocks_per_multiprocessor(payload_size)>;
}

template <class Key> void sort_keys(const sw_radix_sort *sort, void *scratch, sw_launch *launch)
{
    const sw_record_format &format = sort->format;
    auto *totals = static_cast<unsigned long long *>(scratch);
    const uint64_t tiles = tile_count(sort);
    if (tiles > 1) {
        cudaMemsetAsync(totals, 0, table_bytes(sort), launch->stream);
        // No block may count 2^32 keys.
        const uint64_t most =
            launch->multiprocessors * counting_blocks_per_multiprocessor + (sort->count >> 31);
        sw_launch_kernel(launch, count_digits<Key>, sw_min(tiles, most), counting_threads, 0,
                         reinterpret_cast<const Key *>(sort->src.keys), format.ranking, totals);
    }
    const auto kernel = format.payload_size == 0                  ? sweep_kernel<Key, no_payload>()
                        : format.payload_size == sizeof(uint32_t) ? sweep_kernel<Key, uint32_t>()
                                                                  : sweep_kernel<Key, uint64_t>();
    const sw_records spare =
        sw_records_in(static_cast<char *>(scratch) + table_bytes(sort), &format, sort->count);
    const bool plain = sw_ranking_is_plain(&format.ranking);
    sweep pass = {};
    pass.dst = sort->src;
    pass.ranking = format.ranking;
    pass.notices = static_cast<uint64_t *>(scratch) + sizeof(Key) * SW_DIGIT_VALUES;
    pass.base = sort->base;
    for (; pass.number < sort->digits; pass.number++) {
        const unsigned later = sort->digits - 1 - pass.number;
        pass.src = pass.dst;
        pass.dst = later % 2 ? spare : sort->dst;
        pass.totals = tiles > 1 ? totals + pass.number * SW_DIGIT_VALUES : nullptr;
        pass.ranks = !plain && pass.number == 0;
        pass.unranks = !plain && later == 0;
        sw_launch_kernel(launch, kernel, tiles, sweeping_threads, 0, pass);
    }
}

} // namespace

size_t sw_radix_cuda_scratch(const sw_radix_sort *sort)
{
    return table_bytes(sort) + (sort->digits > 1 ? sw_records_room(&sort->format, sort->count) : 0);
}

void sw_radix_sort_cuda(const sw_radix_sort *sort, void *scratch, sw_launch *launch)
{
    sw_combine::with_unsigned(sort->format.key_size,
                              [&](auto key) { sort_keys<decltype(key)>(sort, scratch, launch); });
}
