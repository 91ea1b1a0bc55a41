/* Finding the kernels in C text, before any macro is expanded. */
#ifndef SW_BINDINGS_FORTRAN_SCANNER_H
#define SW_BINDINGS_FORTRAN_SCANNER_H

#include <starweave/kernel.h>

typedef struct sw_piece {
    const char *start;
    int length;
} sw_piece;

/* Such as `SW_KERNEL(name, (parameters), body);`. */
typedef struct sw_definition {
    sw_kernel_kind kind;
    sw_piece whole;
    sw_piece name;
    sw_piece parameters;
    sw_piece body;
} sw_definition;

typedef struct sw_declared_parameter {
    sw_piece name;
    bool is_array;
    bool is_list;
    bool is_wide; /* its type is such as `double[3]` */
} sw_declared_parameter;

/* The first token from there on, which is empty at the text's end. Comments are passed over. */
sw_piece sw_scan(const char *text);
sw_piece sw_scan_after(sw_piece token);

/* The closing brace of the struct or union whose definition starts at this token, or else the token. */
sw_piece sw_skip_members(sw_piece token);

bool sw_piece_is(sw_piece piece, const char *text);

/* The number of the line of `text` that `place` is in. */
int sw_line_at(const char *text, const char *place);

/* Gives the first from there on. Returns false if there is none. */
bool sw_find_definition(const char *text, sw_definition *found);

/* Gives those that take an argument, and returns their number. */
size_t sw_read_parameters(sw_piece list, sw_declared_parameter parameters[SW_MAX_PARAMETERS]);

/* Whether the macro whose name this is in a #define uses a variable that is none of its parameters. */
bool sw_macro_uses(sw_piece macro, sw_piece variable);

#endif
