/* Patterns that Spatter takes as text: "UNIFORM:8:4:NR", "MS1:8:4:32", "LAPLACIAN:2:1:100" or "0,8,16". */
#ifndef SW_APPS_REPLAY_GENERATOR_H
#define SW_APPS_REPLAY_GENERATOR_H

#include <stddef.h>

/* Numbers are read as doubles, so that 1e6 and 8.0 are whole too. From here on those skip some. */
#define PATTERN_NUMBER_LIMIT 0x1p53

typedef struct generated {
    size_t length;
    size_t delta; /* 0 unless the text sets it */
} generated;

/* Stores the first `room` offsets, and takes no time for the rest. Gives NULL, or else the form that the text
 * should have. */
const char *generate_offsets(const char *text, size_t *offsets, size_t room, generated *whole);

#endif
