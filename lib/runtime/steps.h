/* Steps that are ready to go into a batch together: one operation's, or a part of a recorded graph. */
#ifndef SW_RUNTIME_STEPS_H
#define SW_RUNTIME_STEPS_H

#include "lib/runtime/objects.h"

/* How errors and profiles speak of a step. It follows the step in memory. */
typedef struct sw_step_names {
    uint64_t number;  /* rises in submission order */
    uint64_t reports; /* see sw_position */
    double submitted; /* from sw_clock_microseconds(), while steps are timed */
    sw_label label;
    sw_operand_name operands[]; /* one per view */
} sw_step_names;

static inline sw_step_names *sw_names_of(const sw_batch_step *batched)
{
    const sw_step *step = sw_step_of(batched);
    return (sw_step_names *)((char *)step + sw_align_up(step->size, _Alignof(sw_step_names)));
}

typedef struct sw_steps {
    sw_batch_step *first; /* the others follow it, with no gaps */
    size_t size;          /* of them all */
    uint32_t count;
    uint32_t array_count;
    sw_job_array *arrays; /* which their views' slots refer to */
    size_t scratch;       /* bytes */
    sw_placement placement;
    sw_estimate estimate;
    bool stands_alone;  /* as a task by itself */
    bool runs_function; /* a user's, which may wait for anything */
    bool after_queue;
    bool is_launch; /* of a graph */
} sw_steps;

static inline sw_batch_step *sw_step_after(const sw_batch_step *step)
{
    return (sw_batch_step *)((char *)step + step->size);
}

static inline sw_array *sw_steps_array(const sw_steps *steps, uint32_t slot)
{
    return sw_array_of(steps->arrays[slot].contents);
}

/* The access of one use of an array, and of a later one. What is overwritten first need not be fetched. */
static inline uint8_t sw_access_then(uint8_t first, uint8_t later)
{
    return first | (later & SW_VIEW_WRITE);
}

#endif
