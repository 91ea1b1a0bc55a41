/* Making users' bytes safe to show. */
#ifndef SW_PROFILE_TEXT_H
#define SW_PROFILE_TEXT_H

#include <stddef.h>

typedef struct sw_text {
    char text[1024];
    size_t characters;
} sw_text;

/* As much of `bytes` as fits, with U+FFFD for each byte that is not part of valid UTF-8. */
sw_text sw_text_valid(const char *bytes);

/* The same, with U+FFFD for control characters too. */
sw_text sw_text_printable(const char *bytes);

/* Three digits and a unit, such as "12.3 us" and "4.00 GB". */
sw_text sw_text_of_seconds(double seconds);
sw_text sw_text_of_bytes(double bytes);

#endif
