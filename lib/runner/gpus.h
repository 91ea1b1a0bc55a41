/* Choosing the GPUs that StarPU is to drive. It aborts on one that it cannot open. */
#ifndef SW_RUNNER_GPUS_H
#define SW_RUNNER_GPUS_H

#include "codelets/gpu/driver.h"
#include "lib/base/error.h"
#include "lib/runner/layout.h"

enum {
    SW_REASON_SIZE = 160
};

typedef struct sw_gpus {
    int count;
    int numbers[SW_MOST_GPUS];
    size_t free_bytes[SW_MOST_GPUS];
    cpu_set_t near[SW_MOST_GPUS];
    char reason[SW_REASON_SIZE]; /* why there is none, if `count` is 0 */
} sw_gpus;

/* As StarPU will count them. */
int sw_gpus_visible(void);

/* Gives the GPUs that StarPU's variables allow, at most SW_MOST_GPUS, and opens none. It leaves out those
 * that this build has no kernels for; `*unsupported` is the compute capability of one of them, or 0. */
int sw_gpus_list(int *numbers, int *unsupported) SW_PRIVATE(gpus_list);

/* The processors of a GPU's NUMA node, or none if the system does not say. */
void sw_gpu_find_processors(int number, cpu_set_t *near) SW_PRIVATE(gpu_find_processors);

/* Takes those of them, or of the share if there is one, that can be opened and have room. It stops at `most`,
 * unless that is negative. */
void sw_gpus_choose(sw_gpus *gpus, int most, const sw_share *share);

#endif
