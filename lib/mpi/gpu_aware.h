/* Whether MPI is given a GPU's memory. */
#ifndef SW_MPI_GPU_AWARE_H
#define SW_MPI_GPU_AWARE_H

#include <starweave/status.h>

/* Gives the number of this rank's one GPU if MPI can take its memory, or else -1. Refuses a bad setting. */
sw_status sw_gpu_aware_find(const char *function, int *gpu);

#endif
