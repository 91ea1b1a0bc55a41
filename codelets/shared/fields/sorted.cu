#include "codelets/shared/fields/sorted.cuh"
#include "codelets/shared/radix/radix.h"

namespace sw_fields
{
namespace
{

constexpr unsigned surveying_blocks_per_multiprocessor = 8;

__global__ void __launch_bounds__(threads) survey(SW_STEP_PARAMETER ref, const sw_index_list sorted)
{
    const sw_step *step = sw_device_step(ref);
    if (!step)
        return;
    const sw_index_list list = sw_index_list_of(step);
    const uint64_t count = step->count;
    const bool learns = !sw_views(step)->facts;
    uint64_t limit = UINT64_MAX;
    for (uint32_t number = 0; number < sw_field_count(step); number++)
        limit = sw_min(limit, sw_field_of(step, number).limit);
    uint64_t fault = no_fault;
    bool repeats = false;
    bool descends = false;
#pragma unroll 4
    for (uint64_t at = uint64_t{blockIdx.x} * threads + threadIdx.x; at < count;
         at += uint64_t{gridDim.x} * threads) {
        const uint64_t index = sw_index_at(&list, at);
        if (index >= limit)
            fault = sw_min(fault, at);
        if (learns && at > 0) {
            descends |= sw_index_at(&list, at - 1) >= index;
            repeats |= sw_index_at(&sorted, at - 1) == sw_index_at(&sorted, at);
        }
    }
    note_facts(step, repeats, descends);
    if (!is_reporter(fault))
        return;
    const uint64_t index = sw_index_at(&list, fault);
    uint32_t number = 0;
    while (index < sw_field_of(step, number).limit)
        number++;
    sw_report_index(step, fault, index, SW_FIRST_FIELD + number);
}

sw_radix_sort sort_of(const sw_step *step, bool carries)
{
    const sw_view *indexes = sw_views(step);
    const sw_field first = sw_field_of(step, 0);
    sw_radix_sort sort = {};
    sort.format = {{0, 0, sw_index_base(indexes)},
                   indexes->scalar_size,
                   carries ? first.item_size : sw_position_size(step->count)};
    sort.src = {static_cast<char *>(indexes->data), carries ? first.packed : nullptr};
    sort.count = step->count;
    sort.digits = 1;
    for (uint32_t number = 0; number < sw_field_count(step); number++)
        while (sw_field_of(step, number).limit > uint64_t{1} << sort.digits * SW_DIGIT_BITS)
            sort.digits++;
    return sort;
}

} // namespace

size_t sorted_list_scratch(const sw_step *step, bool carries)
{
    const sw_radix_sort sort = sort_of(step, carries);
    return sw_records_room(&sort.format, sort.count) + sw_radix_gpu_scratch(&sort);
}

sorted_list sort_list(const sw_step *step, bool carries, void *scratch, sw_launch *launch)
{
    sw_radix_sort sort = sort_of(step, carries);
    sort.dst = sw_records_in(scratch, &sort.format, sort.count);
    sw_radix_sort_gpu(&sort, static_cast<char *>(scratch) + sw_records_room(&sort.format, sort.count),
                      launch);
    sorted_list sorted = {sw_index_list_of(step),
                          {sort.dst.payloads, 0, sort.format.payload_size == sizeof(uint64_t), false},
                          carries ? sort.dst.payloads : nullptr,
                          (uint64_t{1} << sort.digits * SW_DIGIT_BITS) - 1};
    sorted.indexes.entries = sort.dst.keys;
    const uint64_t most = launch->multiprocessors * surveying_blocks_per_multiprocessor;
    sw_launch_kernel(launch, survey, sw_min(sw_divide_up(sort.count, threads), most), threads, 0,
                     sorted.indexes);
    return sorted;
}

} // namespace sw_fields
