/* Choosing the GPUs that StarPU is to drive. It aborts on one that it cannot open. */
#ifndef SW_RUNNER_GPUS_H
#define SW_RUNNER_GPUS_H

#include "lib/runner/share.h"

#include <starpu.h>

enum {
    SW_MOST_GPUS = STARPU_MAXCUDADEVS > 0 ? STARPU_MAXCUDADEVS : 1,
    SW_REASON_SIZE = 160
};

typedef struct sw_gpus {
    int visible; /* as StarPU counts them */
    int count;
    int numbers[SW_MOST_GPUS];
    size_t free_bytes[SW_MOST_GPUS];
    char reason[SW_REASON_SIZE]; /* why there is none, if `count` is 0 */
} sw_gpus;

/* Gives the numbers in STARPU_WORKERS_CUDAID, or else all, and how many they are: at most SW_MOST_GPUS. */
int sw_gpus_list(int *numbers);

/* Takes those of them, or of the share if there is one, that can be opened and have room. It stops at `most`,
 * unless that is negative. */
void sw_gpus_choose(sw_gpus *gpus, int most, const sw_share *share);

#endif
