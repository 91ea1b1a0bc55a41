/* Small gathers, scatters and indexed fills that follow each other in a CUDA graph, run by one block. A
 * barrier between two of them takes a fraction of the time from one kernel to the next. */
#ifndef SW_CODELETS_INDEXED_SERIES_H
#define SW_CODELETS_INDEXED_SERIES_H

#include "codelets/shared/indexed/indexed.h"

enum {
    SW_SERIES_MOST_STEPS = 64
};

typedef struct sw_series_step {
    const sw_step *resident;
    uint8_t direction; /* an sw_direction */
    uint8_t word_size;
    uint16_t words; /* per item */
} sw_series_step;

typedef struct sw_series {
    uint32_t count;
    sw_series_step steps[SW_SERIES_MOST_STEPS];
} sw_series;

SW_BEGIN_DECLS

/* Adds a step that is being captured, unless it is too large or of another kind, or the series is full. */
bool sw_series_add(sw_series *series, const sw_step *step, sw_direction direction, const sw_step *resident);

void sw_series_launch(const sw_series *series, sw_launch *launch);

SW_END_DECLS
#endif
