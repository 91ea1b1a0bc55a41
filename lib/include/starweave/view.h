/** @file
 * Views: parts of an array that are arrays themselves, such as the vectors of a Krylov basis or the blocks of
 * a field. Work on a view is ordered with work on the whole and on views that overlap it, and with nothing
 * else.
 *
 * A view has memory of its own. Its items are copied from the whole when it is next read after the whole was
 * written, and back when the whole is next read. So change between the two seldom.
 */
#ifndef STARWEAVE_VIEW_H
#define STARWEAVE_VIEW_H

#include <starweave/array.h>

SW_BEGIN_DECLS

/** Makes a view of `count` items from `first`, within the live length; if pending work decides that, this
 * waits for it. `array` may be a view too. Both keep their lengths from now on, as all shaped arrays do: the
 * view gets a shape of rank 1 from 0, and so does `array` if it has none. Destroy the view before the whole,
 * or leave both to the runner. Refused for wrapped memory that is not resident, and for an array that StarPU
 * code can see. */
SW_API sw_status sw_array_view(sw_array *array, size_t first, size_t count, sw_array **view);

SW_END_DECLS
#endif
