/* What the Fortran module cannot do in Fortran. */
#ifndef SW_BINDINGS_FORTRAN_GLUE_H
#define SW_BINDINGS_FORTRAN_GLUE_H

#include <starweave/status.h>

/* Gives a copy of `text` that lasts as long as the process, the same one each time, or NULL without memory.
 */
const char *sw_fortran_intern(const char *text);

/* Gives what sw_profile_print() prints. The caller frees it, even after a failure. */
sw_status sw_fortran_profile_text(char **text);

/* sw_array_view(), whose new shapes start at 1. */
sw_status sw_fortran_array_view(sw_array *array, size_t first, size_t count, sw_array **view);

#endif
