/* From a described operation to its step. All of these need the order lock. */
#ifndef SW_RUNTIME_ENCODE_H
#define SW_RUNTIME_ENCODE_H

#include "lib/runtime/op.h"
#include "lib/runtime/steps.h"

/* An operation's step, with room for the usual ones. */
typedef struct sw_encoded {
    sw_steps steps;
    void *allocated;
    _Alignas(sw_batch_step) char room[2048];
} sw_encoded;

/* The step has the lengths that are planned, and the capacities in place of the others. Of a recorded
 * operation's arrays, only the capacities are known. Afterwards, even if it has failed, free `allocated`. */
sw_status sw_encode(const sw_op *op, const sw_placement *placement, bool is_recorded, sw_encoded *encoded);

/* Estimates the steps again, from their arrays' likely lengths. `slots` has room for one per array. */
void sw_steps_estimate(sw_steps *steps, sw_slot *slots);

/* Refuses steps that no allowed worker has the memory for. */
sw_status sw_steps_check_fit(const sw_steps *steps);

#endif
