/* Reading one app's command line: the options that all apps share, its own, and its operands. */
#ifndef SW_APPS_COMMAND_LINE_H
#define SW_APPS_COMMAND_LINE_H

#include "apps/command/app.h"

typedef struct command_line {
    const app *app;
    bool help;
    const char *trace;
    double time_limit;
    /* The app's name and its options, as they were typed. */
    char *const *words;
    size_t word_count;
} command_line;

/* `argv[0]` is the app's name. Fills in `line`, and the public part of `context`. */
sw_status command_line_read(command_line *line, app_context *context, int argc, char **argv);

void command_line_print_help(const app *chosen);
void command_line_print_common_options(void);

#endif
