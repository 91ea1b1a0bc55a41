/** @file
 * Moving many fields of different types through one index list, to or from one array of bytes, as a ghost
 * exchange does. Each call submits one operation and returns without waiting.
 *
 * The packed array has scalar SW_U8 and width 1. It holds all the listed items of one field, in the order of
 * the list, then all those of the next. Fields with larger scalars come first, and those with scalars of one
 * size keep the caller's order. So there is no padding, and each field's offset is a multiple of its scalar's
 * size. Fields may differ in length; an index outside any of them fails when the operation runs.
 */
#ifndef STARWEAVE_PACK_H
#define STARWEAVE_PACK_H

#include <starweave/reduce.h>

SW_BEGIN_DECLS

/** Gathers `fields[f][indexes[i]]`, for `count` fields, into `dst`, which takes the length that
 * sw_pack_size() gives. One item of every field must total less than 16 MiB. */
SW_API sw_status sw_pack(sw_queue *queue, sw_array *dst, sw_array *const *fields, size_t count,
                         sw_array *indexes);

/** Scatters `src`, which must have exactly the length that sw_pack_size() gives, to `fields[f][indexes[i]]`.
 * Of repeated indexes the last wins. A field listed twice is refused. */
SW_API sw_status sw_unpack(sw_queue *queue, sw_array *const *fields, size_t count, sw_array *src,
                           sw_array *indexes);

/** Like sw_unpack(), but combines into each field as sw_scatter_combine() does. */
SW_API sw_status sw_unpack_combine(sw_queue *queue, sw_array *const *fields, size_t count, sw_array *src,
                                   sw_array *indexes, sw_reduction reduction);

/** Gives the bytes that these fields take when packed through a list of `length` indexes. It submits nothing,
 * and fails on a NULL argument or a size beyond size_t. */
SW_API sw_status sw_pack_size(sw_array *const *fields, size_t count, size_t length, size_t *bytes);

/** Likewise gives the byte at which the items of `fields[field]` start. */
SW_API sw_status sw_pack_offset(sw_array *const *fields, size_t count, size_t length, size_t field,
                                size_t *offset);

SW_END_DECLS
#endif
