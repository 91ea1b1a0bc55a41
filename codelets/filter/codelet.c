#include "codelets/base/codelet.h"
#include "codelets/filter/filter.h"

static size_t scratch(const sw_step *step, sw_side side)
{
    return side == SW_SIDE_CPU ? sw_filter_cpu_scratch(step, sw_team_most_threads)
                               : SW_IF_GPU(sw_filter_gpu_scratch(step));
}

#define KERNELS .cpu = sw_filter_cpu, .gpu = SW_IF_GPU(sw_filter_gpu), .scratch = scratch

SW_CODELET(filter, KERNELS);
SW_CODELET(filter_indexes, KERNELS);
SW_CODELET(partition, KERNELS);
SW_CODELET(for_kept, KERNELS);

#define FRAME(function) "#define SW_FILTER_FUNCTION " function "\n#include \"codelets/filter/frame.cuh\"\n"
#define PREDICATE "by_predicate<sw_user_predicate>"
#define NARROW_FRAME(item) FRAME("filter_narrow<" PREDICATE ", " item ">")

const char *sw_filter_frame(const sw_filter_layout *layout, size_t item_size)
{
    static const char *const narrow[] = {NARROW_FRAME("uint8_t"), NARROW_FRAME("uint16_t"),
                                         NARROW_FRAME("uint32_t"), NARROW_FRAME("uint64_t"),
                                         NARROW_FRAME("uint4")};
    if (layout->selector == SW_BY_KEYS)
        return FRAME("call_setter<by_keys, sw_user_setter>");
    if (layout->selector == SW_BY_STORED_MASK)
        return FRAME("store_mask<" PREDICATE ">");
    return layout->form == SW_FILTER_NARROW    ? narrow[__builtin_ctzll(item_size)]
           : layout->form == SW_FILTER_GENERAL ? FRAME("filter_general<" PREDICATE ">")
           : layout->form == SW_FILTER_INDEXES ? FRAME("filter_indexes<" PREDICATE ">")
                                               : FRAME("call_setter<" PREDICATE ", sw_user_setter>");
}
