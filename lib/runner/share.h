/* The part of a node that one of its MPI ranks takes. */
#ifndef SW_RUNNER_SHARE_H
#define SW_RUNNER_SHARE_H

typedef struct sw_share {
    const int *processors; /* one of each core, in the order of sw_layout's */
    int core_count;
    const int *gpus;
    int gpu_count;
} sw_share;

#endif
