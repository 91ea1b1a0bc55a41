/* Running this command again, in a process of its own. StarPU does not survive a fork, so it is an exec. */
#ifndef SW_APPS_CHILD_H
#define SW_APPS_CHILD_H

#include "apps/command/app.h"

typedef struct child {
    bool timed_out;
    int signal; /* that ended it, or 0 */
    int exit_status;
    double seconds;
    json_t *report;      /* its standard output, or NULL if that is not JSON; the caller releases it */
    char complaint[200]; /* the last line of its standard error, in printable ASCII */
} child;

/* Runs the command with `argv`, and kills it after `time_limit` seconds. Fails only if it cannot be started.
 */
sw_status child_run(child *ended, char *const *argv, double time_limit);

/* The same through another program, such as a launcher, which is looked for on the PATH. */
sw_status child_run_program(child *ended, const char *program, char *const *argv, double time_limit);

#endif
