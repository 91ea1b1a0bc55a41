#include "apps/command/option.h"

#include "apps/command/failure.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum {
    KILO = 1000,
    KIBI = 1024,
    HELP_COLUMN = 24
};

/* What a suffix multiplies by, or 0 for one that is not known. */
static size_t suffix_factor(const char *suffix, bool of_bytes)
{
    static const char prefixes[] = "kmgt";
    if (!*suffix || (of_bytes && strcasecmp(suffix, "b") == 0))
        return 1;
    const char *prefix = strchr(prefixes, tolower((unsigned char)*suffix));
    const char *rest = suffix + 1;
    size_t base = 0;
    if (!*rest)
        base = of_bytes ? KIBI : KILO;
    else if (strcasecmp(rest, "i") == 0 || (of_bytes && strcasecmp(rest, "ib") == 0))
        base = KIBI;
    else if (of_bytes && strcasecmp(rest, "b") == 0)
        base = KILO;
    if (!prefix)
        return 0;
    size_t factor = base;
    for (; prefix > prefixes; prefix--)
        factor *= base;
    return factor;
}

static sw_status check_bounds(const app_option *option, const char *text, double value)
{
    if (value < option->least)
        return app_fail(SW_ERROR_ARGUMENT, "--%s is %s, but must be at least %.15g", option->name, text,
                        option->least);
    if (option->most > 0 && value > option->most)
        return app_fail(SW_ERROR_ARGUMENT, "--%s is %s, but must be at most %.15g", option->name, text,
                        option->most);
    return SW_OK;
}

static sw_status set_whole(const app_option *option, const char *text, size_t *target)
{
    char *suffix = NULL;
    errno = 0;
    const unsigned long long digits = strtoull(text, &suffix, 10);
    const size_t factor = suffix_factor(suffix, option->bytes != NULL);
    if (!isdigit((unsigned char)*text) || !factor)
        return app_fail(SW_ERROR_ARGUMENT, "--%s is \"%s\", not %s", option->name, text,
                        option->bytes ? "a size such as 4096, 512K or 2GiB"
                                      : "a whole number such as 400 or 2M");
    size_t value = 0;
    if (errno == ERANGE || __builtin_mul_overflow(digits, factor, &value))
        return app_fail(SW_ERROR_ARGUMENT, "--%s is %s, which is too large", option->name, text);
    SW_TRY(check_bounds(option, text, (double)value));
    *target = value;
    return SW_OK;
}

static sw_status set_real(const app_option *option, const char *text)
{
    char *end = NULL;
    const double value = strtod(text, &end);
    if (end == text || *end || !isfinite(value))
        return app_fail(SW_ERROR_ARGUMENT, "--%s is \"%s\", not a number", option->name, text);
    SW_TRY(check_bounds(option, text, value));
    *option->real = value;
    return SW_OK;
}

sw_status app_option_set(const app_option *option, const char *text)
{
    if (option->flag) {
        *option->flag = true;
        return SW_OK;
    }
    if (!*text)
        return app_fail(SW_ERROR_ARGUMENT, "--%s needs a value", option->name);
    if (option->text) {
        *option->text = text;
        return SW_OK;
    }
    if (option->real)
        return set_real(option, text);
    return set_whole(option, text, option->bytes ? option->bytes : option->count);
}

static void print_default(const app_option *option)
{
    if (option->text && *option->text)
        printf(" (default %s)", *option->text);
    else if (option->count && *option->count)
        printf(" (default %zu)", *option->count);
    else if (option->bytes && *option->bytes)
        printf(" (default %s)", app_bytes(*option->bytes).text);
    else if (option->real && fabs(*option->real) > 0)
        printf(" (default %g)", *option->real);
}

void app_options_print(const app_option *options)
{
    for (const app_option *option = options; option && option->name; option++) {
        const int width = printf("  --%s %s", option->name, option->value ? option->value : "");
        printf("%*s%s", width < HELP_COLUMN ? HELP_COLUMN - width : 1, "", option->help);
        print_default(option);
        putchar('\n');
    }
}

app_size_text app_bytes(size_t bytes)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    double value = (double)bytes;
    size_t unit = 0;
    for (; value >= KIBI; unit++)
        value /= KIBI;
    app_size_text size;
    snprintf(size.text, sizeof size.text, "%.4g %s", value, units[unit]);
    return size;
}
