#include "lib/base/overrides.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct sw_override {
    struct sw_override *earlier;
    const char *old_value; /* it follows the name, or is NULL */
    char name[];
} override;

static bool assign(const char *name, const char *value)
{
    return (value ? setenv(name, value, 1) : unsetenv(name)) == 0;
}

void sw_override(sw_overrides *overrides, const char *name, const char *value)
{
    const char *old = getenv(name);
    const size_t name_size = strlen(name) + 1;
    const size_t old_size = old ? strlen(old) + 1 : 0;
    override *saved = malloc(sizeof *saved + name_size + old_size);
    if (!saved) {
        overrides->failed = true;
        return;
    }
    memcpy(saved->name, name, name_size);
    saved->old_value = old ? memcpy(saved->name + name_size, old, old_size) : NULL;
    saved->earlier = overrides->latest;
    overrides->latest = saved;
    overrides->failed |= !assign(name, value);
}

void sw_override_number(sw_overrides *overrides, const char *name, size_t value)
{
    char digits[sizeof "18446744073709551615"];
    snprintf(digits, sizeof digits, "%zu", value);
    sw_override(overrides, name, digits);
}

void sw_override_default(sw_overrides *overrides, const char *name, const char *value)
{
    if (!getenv(name))
        sw_override(overrides, name, value);
}

void sw_overrides_undo(sw_overrides *overrides)
{
    while (overrides->latest) {
        override *saved = overrides->latest;
        (void)assign(saved->name, saved->old_value);
        overrides->latest = saved->earlier;
        free(saved);
    }
}

const char *sw_variable(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}
