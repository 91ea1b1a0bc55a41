#include "apps/bench/self.h"

#include "apps/command/child.h"

#include <errno.h>
#include <ftw.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

static const double time_limit = 300;

/* Where StarPU and Starweave keep what they have learnt of a machine. */
static const char *const cache_variables[] = {"STARPU_PERF_MODEL_DIR", "XDG_CACHE_HOME"};

static sw_status read_report(const child *ended, bench_self_report *report)
{
    int verified = 0;
    if (ended->report && json_unpack(ended->report, "{s:F, s:[{s:F, s:b, s:[{s:F}]}]}", "start_seconds",
                                     &report->start_seconds, "rows", "value", &report->value, "verified",
                                     &verified, "baselines", "value", &report->baseline) == 0) {
        report->verified = verified;
        return SW_OK;
    }
    return app_fail(SW_ERROR_STATE, "a child process measured nothing: %s",
                    ended->timed_out ? "it ran out of time" : ended->complaint);
}

static sw_status run(bench_session *session, const bench_self_request *request, bench_self_report *report)
{
    char size[32];
    snprintf(size, sizeof size, "%zu", request->size);
    const char *const words[] = {"starweave",
                                 "bench",
                                 "--json",
                                 "--rows",
                                 request->row,
                                 "--sides",
                                 bench_place_name(request->place),
                                 "--sizes",
                                 size,
                                 "--sched",
                                 session->scheduler,
                                 "--policy",
                                 sw_policy_name(session->runner.policy),
                                 request->cold ? "--cold" : NULL,
                                 NULL};
    child ended;
    SW_TRY(child_run(&ended, (char *const *)words, time_limit));
    const sw_status status = read_report(&ended, report);
    json_decref(ended.report);
    return status;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status;
    (void)type;
    (void)place;
    return remove(path);
}

static sw_status run_with_caches_in(const char *folder, bench_session *session,
                                    const bench_self_request *request, bench_self_report *report)
{
    char *saved[APP_COUNT_OF(cache_variables)] = {0};
    size_t changed = 0;
    for (; changed < APP_COUNT_OF(cache_variables); changed++) {
        const char *value = getenv(cache_variables[changed]);
        if (value && !(saved[changed] = strdup(value)))
            break;
        setenv(cache_variables[changed], folder, 1);
    }
    const sw_status status = changed == APP_COUNT_OF(cache_variables)
                                 ? run(session, request, report)
                                 : app_fail(SW_ERROR_MEMORY, "out of memory");
    for (size_t i = 0; i < changed; i++) {
        if (saved[i])
            setenv(cache_variables[i], saved[i], 1);
        else
            unsetenv(cache_variables[i]);
        free(saved[i]);
    }
    return status;
}

sw_status bench_run_self(bench_session *session, const bench_self_request *request, bench_self_report *report)
{
    SW_TRY(bench_stop_runner(session));
    if (!request->cold)
        return run(session, request, report);

    const char *parent = getenv("TMPDIR");
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%s/starweave-XXXXXX", parent && *parent ? parent : "/tmp");
    if (!mkdtemp(folder))
        return app_fail(SW_ERROR_IO, "cannot make the folder %s: %s", folder, strerror(errno));
    const sw_status status = run_with_caches_in(folder, session, request, report);
    const int open_folders = 8;
    nftw(folder, remove_entry, open_folders, FTW_DEPTH | FTW_PHYS);
    return status;
}
