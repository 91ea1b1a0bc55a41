/* A kernel that is made in Fortran leaves some things to its arguments, such as their bounds. So each call
 * submits the variant that suits those. */
#ifndef SW_BINDINGS_FORTRAN_KERNEL_H
#define SW_BINDINGS_FORTRAN_KERNEL_H

#include "lib/base/error.h"

#include <starweave.h>

/* Variants with the same bytes here are the same. */
typedef struct sw_variant_key {
    uint32_t kind; /* an sw_kernel_kind */
    struct {
        uint32_t size;
        uint16_t scalar;
        uint16_t rank;
    } arguments[SW_MAX_PARAMETERS];
} sw_variant_key;

typedef struct sw_variant {
    struct sw_variant *next;
    sw_variant_key key;
    const sw_kernel *kernel;
} sw_variant;

/* A call as the C API gets it. */
typedef struct sw_fortran_call {
    const sw_kernel *kernel;
    const sw_argument *arguments;
    size_t count;
    sw_range *range; /* NULL if the loop counts from 1 */
    sw_argument more_arguments[SW_MAX_PARAMETERS];
    uint64_t more_values[2];
    sw_argument list_arguments[SW_MAX_PARAMETERS];
    sw_array_list lists[SW_MAX_PARAMETERS];
} sw_fortran_call;

typedef struct sw_fortran_kernel {
    sw_kernel kernel; /* the program's handle, which has SW_DIALECT_FORTRAN */
    /* Puts a variant into the call, and adapts the rest of it. */
    sw_status (*adapt)(const char *function, struct sw_fortran_kernel *self, sw_fortran_call *call);
    sw_status (*make)(const struct sw_fortran_kernel *self, sw_variant *variant);
    sw_variant *_Atomic variants;
    struct sw_fortran_kernel *next;
} sw_fortran_kernel;

/* Gives the variant with that key, and makes it at its first use. */
sw_status sw_fortran_variant(sw_fortran_kernel *kernel, const sw_variant_key *key,
                             const sw_variant **variant);

/* Kernels live as long as the process. This keeps `made`, or else gives an earlier one that `are_same`. */
sw_fortran_kernel *sw_fortran_keep(sw_fortran_kernel *made,
                                   bool (*are_same)(const sw_fortran_kernel *, const sw_fortran_kernel *));

/* What the module calls in place of the C functions that take a kernel. */
__typeof__(sw_for) sw_fortran_for;
__typeof__(sw_for_each) sw_fortran_for_each;
__typeof__(sw_for_range) sw_fortran_for_range;
__typeof__(sw_for_kept) sw_fortran_for_kept;
__typeof__(sw_satisfying) sw_fortran_satisfying;
__typeof__(sw_satisfying_each) sw_fortran_satisfying_each;

#endif
