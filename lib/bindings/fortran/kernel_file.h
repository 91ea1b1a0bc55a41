/* A file of kernels, read as a C compiler would: top to bottom, and with its conditionals. */
#ifndef SW_BINDINGS_FORTRAN_KERNEL_FILE_H
#define SW_BINDINGS_FORTRAN_KERNEL_FILE_H

#include "lib/bindings/fortran/scanner.h"

#include <stdio.h>

/* Gives its text, with no byte order mark and with plain line ends. Free it even after a failure. */
sw_status sw_kernel_file_read(const char *function, const char *path, char **text);

/* Gives the one definition of that name that the preprocessor keeps. `origin` names the text in errors. */
sw_status sw_kernel_file_find(const char *function, const char *origin, const char *text, const char *name,
                              sw_definition *found);

/* Writes what a kernel sees: the text before it, without the other kernels. */
void sw_kernel_file_write_preamble(FILE *out, const char *text, const sw_definition *kernel);

#endif
