/* Sharing out the process's cores among the caller, the teams and the GPUs' drivers, with hwloc. */
#ifndef SW_RUNNER_LAYOUT_H
#define SW_RUNNER_LAYOUT_H

#include "codelets/core/team.h"
#include "lib/runner/share.h"

#include <sched.h>
#include <starpu.h>
#include <starweave/status.h>

typedef struct sw_layout_request {
    int team_size; /* as in sw_runner_options */
    int reserved_cores;
    int most_team_cores; /* or 0 for no limit */
    int gpus;
    const sw_share *share; /* or NULL for all that the process may use */
} sw_layout_request;

typedef struct sw_layout {
    int machine_cores; /* whatever the process's binding */
    int numa_nodes;
    int core_count;
    int team_count;
    int spare_processor; /* of a share, for MPI's progress thread; or -1 */
    sw_cores teams[STARPU_MAXCPUS];
    /* hwloc's logical processor for each worker, in StarPU's order: GPU drivers, then team leaders. */
    unsigned bindings[STARPU_NMAXWORKERS];
    bool is_real; /* not a synthetic topology, so threads can be bound */
    cpu_set_t allowed;
    int processors[CPU_SETSIZE];
} sw_layout;

sw_status sw_layout_plan(sw_layout *layout, const sw_layout_request *request);

#endif
