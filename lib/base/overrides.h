/* Changing environment variables while StarPU starts: for many of its settings there is no other way in. */
#ifndef SW_BASE_OVERRIDES_H
#define SW_BASE_OVERRIDES_H

#include "lib/base/error.h"

/* It starts as zeros. */
typedef struct sw_overrides {
    struct sw_override *latest;
    bool failed; /* memory ran out */
} sw_overrides;

/* A null `value` removes the variable. */
void sw_override(sw_overrides *overrides, const char *name, const char *value);
void sw_override_number(sw_overrides *overrides, const char *name, size_t value);

/* Leaves a variable that is set as it is. */
void sw_override_default(sw_overrides *overrides, const char *name, const char *value);

void sw_overrides_undo(sw_overrides *overrides);

/* A variable's value, or NULL if it is unset or empty. */
const char *sw_variable(const char *name);

#endif
