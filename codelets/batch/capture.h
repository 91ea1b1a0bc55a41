/* Launching a group on a GPU. Each worker captures its own instance of it. */
#ifndef SW_BATCH_CAPTURE_H
#define SW_BATCH_CAPTURE_H

#include "codelets/batch/analysis.h"

typedef struct sw_instance {
    /* In one pinned block with this: the table to upload, then the outcomes that come back, then the lists of
     * dependants, which a kernel reads only after a fault. */
    char *pinned;
    uint32_t first_dependant[SW_GROUP_MOST_STEPS];
    sw_gpu_graph graph;
    bool captured;
    bool reshaped; /* other facts call for other kernels, so the graph cannot just be updated */
    sw_clearing clearings[SW_GROUP_MOST_STEPS]; /* one per step */
    /* What the captured kernels were given or chosen for. If any of it changes, they are captured again. */
    char *scratch;
    uint8_t facts[SW_GROUP_MOST_STEPS]; /* of each step's index list */
    void *data[];                       /* one per slot */
} sw_instance;

/* Captures the job's steps, whose views are planned, and makes `instance->graph` from them. Where the
 * back end has no graphs, it launches them instead. */
sw_gpu_error sw_instance_capture(sw_instance *instance, sw_job *job, char *scratch);

extern const sw_group_methods sw_instance_methods;

void sw_instance_destroy(sw_instance *instance);

#endif
