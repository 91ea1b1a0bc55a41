/** @file
 * Shapes, for arrays that hold grids. A kernel subscripts a shaped array with SW_AT(), within the shape's
 * bounds. Ghost cells lie at negative indexes and past the interior's end:
 *
 *     sw_array_set_shape(u, sw_range_2d(-1, ny + 1, -1, nx + 1));
 *
 * A shaped array keeps its length. An operation, a message or a release that would give it another fails with
 * SW_ERROR_LENGTH, and a filter cannot write to it. As a loop's SW_OUT it keeps the items outside the loop's
 * range. Everything else sees its items as one row, counted from 0, with the last index varying fastest.
 */
#ifndef STARWEAVE_SHAPE_H
#define STARWEAVE_SHAPE_H

#include <starweave/array.h>
#include <starweave/kernel.h>

SW_BEGIN_DECLS

/** Gives an array a shape of rank 1 to 3, for operations submitted afterwards. No item moves. The shape's
 * size must be the live length; if pending work decides that, this waits for it. Refused while the array is
 * acquired for writing. A graph launches only while its arrays have the shapes that it was recorded with. */
SW_API sw_status sw_array_set_shape(sw_array *array, sw_range shape);

/** Gives the shape, without waiting. Its rank is 0 if the array has none. */
SW_API sw_status sw_array_get_shape(const sw_array *array, sw_range *shape);

/** Removes the shape, if there is one, so that later operations may change the length. */
SW_API sw_status sw_array_clear_shape(sw_array *array);

SW_END_DECLS
#endif
