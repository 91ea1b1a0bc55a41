/* The repeats of a long index list, brought together by a stable sort. */
#ifndef SW_FIELDS_SORTED_CUH
#define SW_FIELDS_SORTED_CUH

#include "codelets/shared/fields/fields.cuh"

namespace sw_fields
{

/* Only the bits that valid indexes have are sorted by, so a faulty index lies among the valid ones that it
 * matches in `mask`. */
struct sorted_list {
    sw_index_list indexes;
    sw_index_list positions; /* unless items are carried */
    const char *items;       /* the packed items of the only field, if they are carried */
    uint64_t mask;
};

/* With `carries`, the step has one field, whose items have 4 or 8 bytes and are aligned to that. */
size_t sorted_list_scratch(const sw_step *step, bool carries);

/* Also reports the list's faults and learns its facts. */
sorted_list sort_list(const sw_step *step, bool carries, void *scratch, sw_launch *launch);

} // namespace sw_fields

#endif
