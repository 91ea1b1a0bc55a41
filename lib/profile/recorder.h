/* A recorder listens to the runtime, and keeps a timeline for one file. */
#ifndef SW_PROFILE_RECORDER_H
#define SW_PROFILE_RECORDER_H

#include "lib/profile/formats.h"
#include "lib/profile/watch.h"

#include <starweave/trace.h>

typedef struct sw_recorder {
    sw_listener listener;
    sw_timeline timeline;
    char *path; /* absolute, since the program may change its folder */
    size_t memory_limit;
    uint32_t lane_of_worker[SW_WORKER_SLOTS];
    uint32_t lane_of_route[SW_ROUTE_ENDS][SW_ROUTE_ENDS];
} sw_recorder;

/* Checks the path, and makes a recorder that does not listen yet. */
sw_status sw_recorder_create(const char *function, const char *path, const sw_trace_options *options,
                             sw_recorder **recorder);

/* See sw_private_set_rank(). */
void sw_recorders_set_rank(int rank, int64_t epoch);

/* For these two, it must not be listening. */
sw_status sw_recorder_write(const char *function, sw_recorder *recorder);
void sw_recorder_destroy(sw_recorder *recorder);

/* The engine calls these two under its lock. This one, once the workers are ready, lets their work be
 * watched. It fails, with nothing started, if SW_TRACE names a file that cannot be written. */
sw_status sw_observation_start(void);

/* Once all work has ended, and before the workers do. It writes that file, and unless it `reports` it leaves
 * sw_last_error() alone. */
sw_status sw_observation_stop(bool reports);

#endif
