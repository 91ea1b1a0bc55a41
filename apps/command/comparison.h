/* --sched a,b,c and --sched all: one run of the app under each scheduler, and one table. */
#ifndef SW_APPS_COMPARISON_H
#define SW_APPS_COMPARISON_H

#include "apps/command/command_line.h"

/* Whether the value of --sched, which may be NULL, asks for a comparison. */
bool comparison_is_asked(const char *schedulers);

sw_status comparison_run(const command_line *line, app_context *context);

#endif
