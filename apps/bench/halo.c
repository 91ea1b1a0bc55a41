/* The ghost exchange between two ranks of this machine, which `starweave halo` measures. */
#include "apps/bench/row.h"
#include "apps/command/child.h"

#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    GRADED_SIZE = 1 << 20
};

static const size_t sizes[] = {1 << 10, 16 << 10, 128 << 10, GRADED_SIZE, 0};

#ifdef SW_WITH_MPI
static sw_status launch(const bench_session *session, size_t size, child *ended)
{
    static const double time_limit = 300;
    char self[PATH_MAX] = "";
    if (readlink("/proc/self/exe", self, sizeof self - 1) < 0)
        return app_fail(SW_ERROR_IO, "cannot find this program's file");
    char bytes[32];
    snprintf(bytes, sizeof bytes, "%zu", size);
    const char *launcher = getenv("MPIEXEC");
    const char *const words[] = {launcher && *launcher ? launcher : "mpiexec",
                                 "-n",
                                 "2",
                                 "--bind-to",
                                 "none",
                                 self,
                                 "halo",
                                 "--json",
                                 "--policy",
                                 "threads",
                                 "--sched",
                                 session->scheduler,
                                 "--size",
                                 bytes,
                                 NULL};
    return child_run_program(ended, words[0], (char *const *)words, time_limit);
}

static sw_status measure(bench_session *session, const bench_point *point, bench_result *result)
{
    SW_TRY(bench_stop_runner(session));
    child ended = {0};
    if (launch(session, point->size, &ended) != SW_OK)
        return bench_skip(session, "mpiexec cannot be started");
    if (!ended.report && !ended.timed_out && !ended.signal)
        return bench_skip(session, "mpiexec did not run two ranks here; try `mpiexec -n 2 starweave halo`");
    int verified = 0;
    double serial = 0;
    double threaded = 0;
    const bool measured =
        ended.report && json_unpack(ended.report, "{s:b, s:[{s:F, s:F, s:F}]}", "verified", &verified,
                                    "sizes", "microseconds", &result->value, "serial_microseconds", &serial,
                                    "threaded_microseconds", &threaded) == 0;
    json_decref(ended.report);
    if (!measured)
        return app_fail(SW_ERROR_STATE, "the ranks measured nothing; try `mpiexec -n 2 starweave halo`");
    const double target = point->size == GRADED_SIZE ? 1.25 : 0;
    *result =
        (bench_result){.unit = "us",
                       .value = result->value,
                       .is_cost = true,
                       .verified = verified,
                       .comparisons = {{"MPI by hand", serial, target}, {"with OpenMP", threaded, target}}};
    return SW_OK;
}
#else
static sw_status measure(bench_session *session, const bench_point *point, bench_result *result)
{
    (void)point, (void)result;
    return bench_skip(session, "this build has no MPI");
}
#endif

const bench_row bench_halo_rows[] = {
    {"mpi/halo", ON_CPU, measure, NULL, sizes, false},
    {0},
};
