#include "lib/profile/text.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

static const char replacement[] = "\xEF\xBF\xBD";

/* The length of the character at `at`, or 0 if there is none. */
static size_t decode(const unsigned char *at, uint32_t *code)
{
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    *code = *at;
    if (*at < 0x80)
        return 1;
    if (*at < 0xC0 || *at >= 0xF8)
        return 0;
    const size_t length = *at < 0xE0 ? 2 : *at < 0xF0 ? 3 : 4;
    *code &= 0x7FU >> length;
    for (size_t i = 1; i < length; i++) {
        if ((at[i] & 0xC0) != 0x80)
            return 0;
        *code = *code << 6 | (at[i] & 0x3FU);
    }
    const bool surrogate = *code >= 0xD800 && *code <= 0xDFFF;
    return *code < smallest[length] || *code > 0x10FFFF || surrogate ? 0 : length;
}

static sw_text clean(const char *bytes, bool keeps_controls)
{
    sw_text result;
    result.characters = 0;
    char *end = result.text;
    while (*bytes && end + sizeof(uint32_t) < result.text + sizeof result.text) {
        uint32_t code = 0;
        const size_t length = decode((const unsigned char *)bytes, &code);
        const bool control = code < ' ' || (code >= 0x7F && code < 0xA0);
        end = length && (keeps_controls || !control) ? mempcpy(end, bytes, length) : stpcpy(end, replacement);
        bytes += length ? length : 1;
        result.characters++;
    }
    *end = '\0';
    return result;
}

sw_text sw_text_valid(const char *bytes)
{
    return clean(bytes, true);
}

sw_text sw_text_printable(const char *bytes)
{
    return clean(bytes, false);
}

/* Each unit is a thousand of the one before, and the list ends in NULL. */
static sw_text scaled(double value, const char *const *units)
{
    const char *const *unit = units;
    for (; value >= 999.5 && unit[1]; unit++)
        value /= 1000;
    const int decimals = unit == units || value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2;
    sw_text result;
    result.characters = (size_t)snprintf(result.text, sizeof result.text, "%.*f %s", decimals, value, *unit);
    return result;
}

sw_text sw_text_of_seconds(double seconds)
{
    return scaled(seconds * 1e9, (const char *const[]){"ns", "us", "ms", "s", NULL});
}

sw_text sw_text_of_bytes(double bytes)
{
    return scaled(bytes, (const char *const[]){"B", "kB", "MB", "GB", "TB", NULL});
}
