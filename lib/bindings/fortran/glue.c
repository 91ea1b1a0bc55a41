#include "lib/bindings/fortran/glue.h"

#include <pthread.h>
#include <search.h>
#include <starweave.h>
#include <stdlib.h>
#include <string.h>

static int compare_texts(const void *left, const void *right)
{
    return strcmp(left, right);
}

const char *sw_fortran_intern(const char *text)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static void *texts;

    pthread_mutex_lock(&lock);
    char *const *found = tfind(text, &texts, compare_texts);
    char *kept = found ? *found : strdup(text);
    if (!found && kept && !tsearch(kept, &texts, compare_texts)) {
        free(kept);
        kept = NULL;
    }
    pthread_mutex_unlock(&lock);
    return kept;
}

sw_status sw_fortran_profile_text(char **text)
{
    size_t size = 0;
    *text = NULL;
    FILE *stream = open_memstream(text, &size);
    if (!stream)
        return sw_set_last_error(SW_ERROR_MEMORY, "sw_profile_print: out of memory");
    const sw_status status = sw_profile_print(stream);
    if (fclose(stream) != 0 && status == SW_OK)
        return sw_set_last_error(SW_ERROR_MEMORY, "sw_profile_print: out of memory");
    return status;
}

#ifdef SW_GFORTRAN_BINDING
#include SW_GFORTRAN_BINDING

/* gfortran passes `particles%y` with the address of `particles`, and calls it contiguous. Its descriptor
 * still has the size of a particle: as that of an element, or else in the first stride. Fortran cannot read
 * either. */
size_t sw_fortran_element_size(const CFI_cdesc_t *array);
CFI_index_t sw_fortran_first_stride(const CFI_cdesc_t *array);

size_t sw_fortran_element_size(const CFI_cdesc_t *array)
{
    return array->elem_len;
}

CFI_index_t sw_fortran_first_stride(const CFI_cdesc_t *array)
{
    return array->dim[0].sm;
}
#endif

static sw_status count_from_one(sw_array *array)
{
    sw_range shape;
    SW_TRY(sw_array_get_shape(array, &shape));
    return sw_array_set_shape(array, sw_range_1d(1, shape.end[0] + 1));
}

sw_status sw_fortran_array_view(sw_array *array, size_t first, size_t count, sw_array **view)
{
    sw_range shape = {0};
    if (array)
        SW_TRY(sw_array_get_shape(array, &shape));
    SW_TRY(sw_array_view(array, first, count, view));
    SW_TRY(count_from_one(*view));
    return shape.rank == 0 ? count_from_one(array) : SW_OK;
}
