/* Options as tables. Each entry points at a variable that already holds its default. */
#ifndef SW_APPS_OPTION_H
#define SW_APPS_OPTION_H

#include <starweave.h>
#include <stdio.h>

/* Exactly one of the five targets is set. A table ends with an entry whose name is NULL. */
typedef struct app_option {
    const char *name;  /* without the dashes */
    const char *value; /* what --help calls the value, such as "N"; NULL for a flag */
    const char *help;  /* --help adds the default, unless that is zero or NULL */
    bool *flag;
    const char **text;
    size_t *count; /* a whole number; k, M and G are powers of 1000, and Ki, Mi and Gi of 1024 */
    size_t *bytes; /* likewise, but K, M, G, T and KiB ... TiB are powers of 1024, and kB ... TB of 1000 */
    double *real;  /* a finite number */
    double least;  /* the bounds of a number; a `most` of 0 means none */
    double most;
} app_option;

/* Checks `text` and stores it in the option's target. An error names the option. */
sw_status app_option_set(const app_option *option, const char *text);

/* Prints a table's part of --help. */
void app_options_print(const app_option *options);

typedef struct app_size_text {
    char text[32];
} app_size_text;

/* A size for people, such as "1.5 GiB": printf("%s", app_bytes(size).text). */
app_size_text app_bytes(size_t bytes);

#endif
