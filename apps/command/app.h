/* What the starweave command gives its apps. An app is one `app` value, listed in apps/main.c. The command
 * reads the options, runs the app, destroys its runner, prints its JSON or its error, and sets the exit
 * status. */
#ifndef SW_APPS_APP_H
#define SW_APPS_APP_H

#include "apps/command/failure.h"
#include "apps/command/option.h"

#include <jansson.h>

#define APP_COUNT_OF(array) (sizeof(array) / sizeof *(array))

typedef struct app_context {
    sw_runner_options runner_options; /* from --policy, --sched, --device and --team-size */
    bool json;                        /* standard output is for `report` alone */
    json_t *report;                   /* an object, printed at the end under --json */
    char *const *operands;
    size_t operand_count;

    /* The command's own. */
    sw_runner *runner;
    const char *trace; /* the file of the trace that is on, or NULL */
    struct app_block *blocks;
    double started;
    bool wrong;
} app_context;

typedef struct app {
    const char *name;
    const char *summary;       /* one line, for `starweave --help` */
    const char *description;   /* for `starweave NAME --help`; may be NULL */
    const char *operands;      /* as the usage line shows them, or NULL if the app takes none */
    const app_option *options; /* may be NULL */
    bool spreads;              /* over the ranks of an MPI job; see ranks.h */
    /* Any failure ends the command with the text of app_fail(), or else that of sw_last_error(). */
    sw_status (*run)(app_context *context);
} app;

/* The runner that the options ask for, created at the first call. The command destroys it, with any queues
 * and arrays left, so an app can return at any point. */
sw_status app_runner(app_context *context, sw_runner **runner);

/* Zeroed memory that outlives that runner, and so can be wrapped. On failure it calls app_fail() and gives
 * NULL. */
void *app_alloc(app_context *context, size_t count, size_t size);

/* Refuses at once a run whose arrays would take more than the machine's memory. */
sw_status app_need_memory(double bytes);

/* printf(), except under --json. */
__attribute__((format(printf, 2, 3))) void app_say(const app_context *context, const char *format, ...);

/* Adds members to the report. `format` is that of json_pack(), for an object: "{s:f, s:o}". */
sw_status app_report(app_context *context, const char *format, ...);

/* Likewise appends one value to the report's array `list`, which the first call creates. */
sw_status app_report_row(app_context *context, const char *list, const char *format, ...);

/* Sets "verified" in the report. One false verdict stands, and makes the exit status nonzero. */
sw_status app_verdict(app_context *context, bool verified);

/* Shows how far a long run is, if standard error is a terminal. It is cheap enough for any loop.
 * `done == total` clears the line. */
void app_progress(const char *what, size_t done, size_t total);

/* Seconds on a steady clock. */
double app_now(void);

/* For the command itself. */
sw_status app_finish(app_context *context);

#endif
