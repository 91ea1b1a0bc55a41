/* One pattern's part of the graph: a gather from its source into a dense array, a scatter from there into its
 * target, or both. Each operation takes all repetitions at once, so the dense array has room for all. */
#ifndef SW_APPS_REPLAY_JOB_H
#define SW_APPS_REPLAY_JOB_H

#include "apps/command/measure.h"
#include "apps/replay/pattern.h"

typedef struct job_side {
    char name[40];              /* of its operation */
    sw_array *indexes, *sparse; /* NULL if the pattern has no such side */
} job_side;

typedef struct job {
    const pattern *pattern;
    job_side source, target;
    sw_array *dense;
} job;

sw_status job_create(job *j, sw_runner *runner, const pattern *p, size_t number);
sw_status job_submit(const job *j, sw_queue *queue);
measurement job_measured(const job *j);

/* Compares the result with a plain loop's, and adds it to the checksum. */
sw_status job_check(const job *j, app_context *context, uint64_t *checksum, bool *verified);

#endif
