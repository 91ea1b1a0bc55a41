/* StarPU-MPI belongs to the process. It runs while any of this library's communicators does. */
#include "lib/base/overrides.h"
#include "lib/mpi/carrier.h"
#include "lib/mpi/comm.h"
#include "lib/placement/engine.h"

#include <sched.h>

/* Open MPI's switch for yielding in a poll that finds nothing. It returns the previous setting. */
extern bool opal_progress_set_yield_when_idle(bool yields) __attribute__((weak));

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int users;
static bool is_ours;
static MPI_Comm first; /* on which StarPU-MPI was started */
static sw_wire *wires; /* StarPU-MPI polls each until it stops, so none can be freed before */
static int yield_hook;
static bool mpi_yielded;

static unsigned yield(void *unused)
{
    (void)unused;
    sched_yield();
    return 1;
}

/* The progress thread spins, and so do idle workers. Two threads on one core would wait out each other's time
 * slices. Even on a spare core the progress thread meets the caller's, which finds no other core free. */
static void start_taking_turns(bool workers_too)
{
    if (opal_progress_set_yield_when_idle)
        mpi_yielded = opal_progress_set_yield_when_idle(true);
    yield_hook = workers_too ? starpu_progression_hook_register(yield, NULL) : -1;
}

static void stop_taking_turns(void)
{
    if (opal_progress_set_yield_when_idle)
        opal_progress_set_yield_when_idle(mpi_yielded);
    if (yield_hook >= 0)
        starpu_progression_hook_deregister(yield_hook);
}

/* StarPU-MPI takes its settings from the environment alone, as it starts. Its thread is left unbound, and so
 * inherits this one's binding. By default it also holds back the eleventh send until one of ten has ended,
 * which would let one busy rank stall messages to all others. */
static void start_starpu_mpi(MPI_Comm mpi)
{
    const bool placed = getenv("STARPU_MPI_THREAD_CPUID") || getenv("STARPU_MPI_THREAD_COREID");
    sw_overrides overrides = {0};
    sw_override_default(&overrides, "STARPU_MPI_NDETACHED_SEND", "0");
    if (!placed) {
        sw_override_default(&overrides, "STARPU_MPI_NOBIND", "1");
        sw_override_default(&overrides, "STARPU_MPI_THREAD_CPUID", "0");
    }

    const int spare = sw_the_engine.spare_processor;
    cpu_set_t binding;
    cpu_set_t own;
    CPU_ZERO(&own);
    if (spare >= 0)
        CPU_SET(spare, &own);
    const bool moved = spare >= 0 && sched_getaffinity(0, sizeof binding, &binding) == 0 &&
                       sched_setaffinity(0, sizeof own, &own) == 0;
    starpu_mpi_init_comm(NULL, NULL, 0, mpi);
    if (moved)
        sched_setaffinity(0, sizeof binding, &binding);
    start_taking_turns(!moved && !placed);
    sw_overrides_undo(&overrides);
}

/* StarPU-MPI starts to poll a new communicator only after something has arrived on one that it polls. */
static void introduce(MPI_Comm newcomer)
{
    enum {
        BOTH = 2
    };
    const starpu_mpi_tag_t tag = INT64_MAX;
    const MPI_Comm comms[BOTH] = {first, newcomer};
    int ranks[BOTH] = {0};
    int received = 0;
    starpu_data_handle_t out = NULL;
    starpu_data_handle_t in = NULL;
    starpu_variable_data_register(&out, STARPU_MAIN_RAM, (uintptr_t)&tag, sizeof received);
    starpu_variable_data_register(&in, STARPU_MAIN_RAM, (uintptr_t)&received, sizeof received);
    starpu_mpi_req sends[BOTH];
    for (int c = BOTH - 1; c >= 0; c--) {
        MPI_Comm_rank(comms[c], &ranks[c]);
        starpu_mpi_isend(out, &sends[c], ranks[c], tag, comms[c]);
    }
    for (int c = 0; c < BOTH; c++) {
        starpu_mpi_recv(in, ranks[c], tag, comms[c], MPI_STATUS_IGNORE);
        starpu_mpi_wait(&sends[c], MPI_STATUS_IGNORE);
    }
    starpu_data_unregister(out);
    starpu_data_unregister(in);
}

void sw_service_join(sw_wire *wire, MPI_Comm running_on)
{
    pthread_mutex_lock(&lock);
    if (users++ == 0) {
        is_ours = running_on == MPI_COMM_NULL;
        first = is_ours ? wire->mpi : running_on;
        if (is_ours)
            start_starpu_mpi(first);
        sw_carriers_setup();
    }
    if (wire->mpi != first) {
        starpu_mpi_comm_register(wire->mpi);
        introduce(wire->mpi);
    }
    wire->next = wires;
    wires = wire;
    pthread_mutex_unlock(&lock);
}

static void stop(void)
{
    sw_carriers_teardown();
    if (is_ours) {
        starpu_mpi_shutdown_comm(first);
        stop_taking_turns();
    }
    while (wires) {
        sw_wire *wire = wires;
        wires = wire->next;
        if (is_ours)
            MPI_Comm_free(&wire->mpi);
        free(wire);
    }
}

void sw_service_leave(void)
{
    pthread_mutex_lock(&lock);
    if (--users == 0)
        stop();
    pthread_mutex_unlock(&lock);
}
