/* Kernels in C's syntax whose subscripts are Fortran's. They are rewritten as ordinary C kernels. */
#ifndef SW_BINDINGS_FORTRAN_KERNEL_TEXT_H
#define SW_BINDINGS_FORTRAN_KERNEL_TEXT_H

#include "lib/bindings/fortran/kernel.h"

/* Makes the kernel of that name among those that `text` defines. */
sw_status sw_fortran_kernel_parse(const char *text, const char *name, const sw_kernel **kernel);

/* The same for the text of a file. */
sw_status sw_fortran_kernel_load(const char *path, const char *name, const sw_kernel **kernel);

#endif
