/* The GPU's side of <starweave/kernel_lists.h>. A list's arrays are among the views of the running step. */
#ifndef SW_CODELETS_KERNEL_LISTS_CUH
#define SW_CODELETS_KERNEL_LISTS_CUH

#include "codelets/shared/kernel/failure.cuh"

/* A list is a value of two pointers. The second holds the four 16-bit numbers of an sw_list_, lowest first.
 */
template <class Item> __forceinline__ uint32_t sw_list_field(Item *const *list, int field)
{
    return reinterpret_cast<uint64_t>(list[1]) >> 16 * field & 0xffff;
}

template <class Item> __forceinline__ int64_t sw_list_count_(Item *const *list)
{
    return sw_list_field(list, 2);
}

#define sw_c_sw_list_count_ sw_list_count_

#ifdef SW_MAY_FAIL
template <class Item> __forceinline__ uint32_t sw_list_fault(Item *const *list)
{
    return SW_FAULT_LIST + sw_list_field(list, 3) * SW_FAULTS_PER_LIST;
}

/* Only loops take lists, so a fault ends the thread. */
template <class Item>
__forceinline__ const sw_view &sw_listed_view(const sw_step *step, Item *const *list, int64_t k)
{
    if (uint64_t(k) >= uint64_t(sw_list_count_(list)))
        sw_fault_(k, sw_list_fault(list));
    return sw_views(step)[sw_list_field(list, 1) + k];
}

template <class Item>
__forceinline__ void *sw_listed_item(const sw_step *step, Item *const *list, int64_t k, int64_t at,
                                     uint64_t size)
{
    const sw_view &view = sw_listed_view(step, list, k);
    if (uint64_t(at) >= view.length)
        sw_fault_(at, sw_list_fault(list) + uint32_t(k) + 1);
    return static_cast<char *>(view.data) + at * size;
}

#define sw_list_length_or_fail_(...) ::int64_t(sw_listed_view(sw_this_step, __VA_ARGS__).length)
#define sw_list_item_or_fail_(...) sw_listed_item(sw_this_step, __VA_ARGS__)
#define sw_c_sw_list_length_or_fail_ sw_list_length_or_fail_
#define sw_c_sw_list_item_or_fail_ sw_list_item_or_fail_
#endif

#endif
