/* Names and settings that a thread gives to its next operation. */
#ifndef SW_RUNTIME_LABEL_H
#define SW_RUNTIME_LABEL_H

#include "codelets/base/launch.h"
#include "codelets/shared/kernel/call.h"
#include "lib/base/error.h"

enum {
    SW_NAME_SIZE = 64
};

/* How errors and profiles speak of an operation. */
typedef struct sw_label {
    const char *function;
    const char *file;
    int line;
    char name[SW_NAME_SIZE];
    sw_call calls[2]; /* of users' kernels: a loop or a predicate, and a setter */
} sw_label;

/* How errors speak of an operand: `noun` alone, or followed by `number` if that is not negative. */
typedef struct sw_operand_name {
    const char *noun; /* not copied */
    int number;
} sw_operand_name;

typedef struct sw_phrase {
    char text[2 * SW_NAME_SIZE];
} sw_phrase;

/* `sw_gather "halo"` and `source 3`, as errors spell them. */
sw_phrase sw_label_phrase(const sw_label *label);
sw_phrase sw_operand_phrase(sw_operand_name name);

/* Copies as much of `text`, which may be NULL, as fits. */
void sw_name_copy(char name[SW_NAME_SIZE], const char *text);

/* Takes up this thread's sw_with() options. */
sw_status sw_take_operation_options(sw_label *label, sw_tuning *tuning);

#endif
