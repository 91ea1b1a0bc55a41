/* Running a batch on a GPU. The host plans each step as if those in flight succeeded, and launches it at
 * once; see sw_guard for what happens if one fails. Only a filter makes it wait, for the lengths. */
#ifndef SW_BATCH_GPU_H
#define SW_BATCH_GPU_H

#include "codelets/batch/gpu_progress.h"

/* These run on the worker. The second undoes the first, even one that has returned false for want of memory.
 */
bool sw_gpu_executor_open(sw_gpu_executor *gpu, int device);
void sw_gpu_executor_close(sw_gpu_executor *gpu);

/* Launches steps until the batch is closed and has none left. The last few may still be in flight. */
void sw_batch_launch(sw_gpu_progress *state);

/* Completes those, once the stream has passed them. */
void sw_batch_collect(sw_gpu_progress *state);

#endif
