/* One pattern's part of the graph. A gather fills the dense side from the sparse one, and a scatter the
 * reverse. */
#ifndef SW_APPS_REPLAY_JOB_H
#define SW_APPS_REPLAY_JOB_H

#include "apps/replay/pattern.h"

typedef struct job {
    const pattern *pattern;
    char name[32];
    sw_array *indexes, *dense, *sparse;
} job;

sw_status job_create(job *j, sw_runner *runner, const pattern *p, size_t number);
sw_status job_submit(const job *j, sw_queue *queue);

/* Compares the result with a plain loop's, and adds it to the checksum. */
sw_status job_check(const job *j, app_context *context, uint64_t *checksum, bool *verified);

#endif
