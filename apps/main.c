/* The starweave command: finds the app, runs it, and turns the outcome into output and an exit status. */
#include "apps/command/comparison.h"
#include "apps/command/ranks.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

extern const app bench_app;
extern const app info_app;
extern const app membench_app;
extern const app replay_app;
extern const app halo_app;
extern const app heat_app;
extern const app particles_app;
extern const app cg_app;
extern const app hydro_app;
extern const app md_app;
extern const app merge_app;
extern const app stream_app;
extern const app versus_mpi_app;

static const app *const apps[] = {
    &info_app, &replay_app,     &heat_app,     &particles_app, &cg_app,    &hydro_app,
    &md_app,   &stream_app,     &membench_app, &bench_app,     &merge_app,
#ifdef SW_WITH_MPI
    &halo_app, &versus_mpi_app,
#endif
};

enum {
    EXIT_USAGE = 2
};

static void print_help(void)
{
    puts("Usage: starweave APP [OPTION]...\n"
         "       starweave --help | --version\n\n"
         "Runs Starweave's sample apps, benchmarks and reports. Each has its own --help.\n\nApps:");
    for (size_t i = 0; i < APP_COUNT_OF(apps); i++)
        printf("  %-12s%s\n", apps[i]->name, apps[i]->summary);
    command_line_print_common_options();
}

static const app *find_app(const char *name)
{
    for (size_t i = 0; i < APP_COUNT_OF(apps); i++)
        if (strcmp(apps[i]->name, name) == 0)
            return apps[i];
    return NULL;
}

/* NULL without memory. */
static const char *trace_of_rank(app_context *context, const char *whole, int rank)
{
    const size_t size = strlen(whole) + sizeof ".2147483647.json";
    char *path = app_alloc(context, size, 1);
    if (path)
        snprintf(path, size, "%s.%d.json", whole, rank);
    return path;
}

/* Once all ranks have written theirs. */
static sw_status merge_traces(app_context *context, const char *whole)
{
    const char **parts = (const char **)app_alloc(context, (size_t)ranks_count(), sizeof(const char *));
    for (int rank = 0; rank < ranks_count(); rank++)
        if (!parts || !(parts[rank] = trace_of_rank(context, whole, rank)))
            return SW_ERROR_MEMORY;
    SW_TRY(sw_trace_merge(whole, parts, (size_t)ranks_count()));
    for (int rank = 0; rank < ranks_count(); rank++)
        remove(parts[rank]);
    return SW_OK;
}

static sw_status run(const command_line *line, app_context *context)
{
    if (comparison_is_asked(context->runner_options.scheduler)) {
        if (ranks_started_by_mpi())
            return app_fail(SW_ERROR_ARGUMENT, "--sched takes one scheduler in an MPI job, not a list");
        SW_TRY(comparison_run(line, context));
        return app_finish(context);
    }
    if (line->app->spreads)
        SW_TRY(ranks_join(context));
    // Rank 0 speaks for all.
    context->json |= ranks_self() != 0;
    context->trace = line->trace;
    if (line->trace && ranks_count() > 1) {
        SW_TRY(sw_trace_check_path(line->trace));
        if (!(context->trace = trace_of_rank(context, line->trace, ranks_self())))
            return SW_ERROR_MEMORY;
    }
    if (context->trace)
        SW_TRY(sw_trace_start(context->trace, NULL));
    SW_TRY(line->app->run(context));
    if (context->trace && ranks_count() > 1) {
        context->trace = NULL;
        SW_TRY(sw_trace_stop());
    }
    SW_TRY(ranks_leave(NULL));
    if (line->trace && ranks_count() > 1 && ranks_self() == 0)
        SW_TRY(merge_traces(context, line->trace));
    SW_TRY(app_finish(context));
    return context->trace ? sw_trace_stop() : SW_OK;
}

static void print_failure(const command_line *line, app_context *context, sw_status status)
{
    app_progress(NULL, 0, 0);
    fprintf(stderr, "starweave %s: %s\n", line->app->name, app_error());
    // A cause that is not UTF-8, from a file's name say, is left to standard error.
    json_object_set_new(context->report, "error", json_string(app_error()));
    json_object_set_new(context->report, "error_status", json_string(sw_status_name(status)));
    app_verdict(context, false);
}

static int run_app(const app *chosen, int argc, char **argv)
{
    command_line line = {.app = chosen};
    app_context context = {0};
    if (command_line_read(&line, &context, argc, argv) != SW_OK) {
        fprintf(stderr, "starweave %s: %s\nTry `starweave %s --help`.\n", chosen->name, app_error(),
                chosen->name);
        return EXIT_USAGE;
    }
    if (line.help) {
        command_line_print_help(chosen);
        return EXIT_SUCCESS;
    }

    context.report = json_pack("{s:s}", "app", chosen->name);
    const sw_status status = run(&line, &context);
    if (status != SW_OK) {
        print_failure(&line, &context, status);
        ranks_leave(app_error());
        app_finish(&context);
    } else if (context.wrong) {
        fprintf(stderr, "starweave %s: the results were not verified\n", chosen->name);
    }
    ranks_finish();
    if (context.json && ranks_self() == 0) {
        json_dumpf(context.report, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(9));
        putchar('\n');
    }
    json_decref(context.report);
    return context.wrong ? EXIT_FAILURE : EXIT_SUCCESS;
}

static int dispatch(int argc, char **argv)
{
    const char *word = argc > 1 ? argv[1] : "";
    const app *chosen = find_app(word);
    if (chosen)
        return run_app(chosen, argc - 1, argv + 1);
    if (strcmp(word, "--version") == 0) {
        printf("starweave %s\n", sw_version());
        return EXIT_SUCCESS;
    }
    if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0 || strcmp(word, "help") == 0) {
        print_help();
        return EXIT_SUCCESS;
    }
    if (*word && *word != '-')
        fprintf(stderr, "starweave: unknown app \"%s\"\n", word);
    fputs("Usage: starweave APP [OPTION]...\nThe apps are", stderr);
    for (size_t i = 0; i < APP_COUNT_OF(apps); i++)
        fprintf(stderr, "%s %s", i ? "," : "", apps[i]->name);
    fputs(". Try `starweave --help`.\n", stderr);
    return EXIT_USAGE;
}

int main(int argc, char **argv)
{
    const int status = dispatch(argc, argv);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        fprintf(stderr, "starweave: cannot write to standard output: %s\n", strerror(errno));
        return EXIT_FAILURE;
    }
    return status;
}
