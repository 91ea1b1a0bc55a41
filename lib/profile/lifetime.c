/* The recorder that SW_TRACE asks for, which lives as long as the engine. */
#include "lib/profile/recorder.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    ID_SIZE = sizeof "-2147483648-4294967295"
};

/* The SW_TRACE recorder is kept from one start of the engine to the next, so that one file has them all. */
static sw_recorder *recorder;
static char recorded_pattern[PATH_MAX];
static atomic_bool listening;
static pid_t owner;

static sw_status write_file(const char *function)
{
    if (!atomic_exchange(&listening, false))
        return SW_OK;
    sw_watch_lock();
    sw_watch_remove(&recorder->listener);
    sw_watch_unlock();
    return sw_recorder_write(function, recorder);
}

/* For a program that ends with a live runner. It has asked for the file, and no call is left to fail. */
static void write_at_exit(void)
{
    if (getpid() == owner && write_file("starweave: SW_TRACE") != SW_OK)
        fprintf(stderr, "%s\n", sw_last_error());
}

/* Processes of other hosts or containers may have the same id, so a name is taken only if it is free. False
 * if no file was made. */
static bool claim_name(const char *pattern, const char *mark, char path[PATH_MAX])
{
    for (unsigned attempt = 1;; attempt++) {
        char id[ID_SIZE];
        const int digits = snprintf(id, sizeof id, "%d", (int)getpid());
        if (attempt > 1)
            snprintf(id + digits, sizeof id - (size_t)digits, "-%u", attempt);
        if (snprintf(path, PATH_MAX, "%.*s%s%s", (int)(mark - pattern), pattern, id, mark + 2) >= PATH_MAX)
            return false;
        const int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, DEFFILEMODE);
        if (file >= 0)
            close(file);
        if (file >= 0 || errno != EEXIST)
            return file >= 0;
    }
}

static sw_status prepare_recorder(const char *pattern)
{
    static const char function[] = "sw_runner_create: SW_TRACE";
    const char *mark = strstr(pattern, "%p");
    if (strlen(pattern) + (mark ? ID_SIZE : 0) >= sizeof recorded_pattern)
        return SW_FAIL(SW_ERROR_ARGUMENT, "%s: the path is longer than %d bytes", function, PATH_MAX - 1);
    if (recorder && owner == getpid() && strcmp(pattern, recorded_pattern) == 0)
        return SW_OK;

    if (!owner && atexit(write_at_exit) != 0)
        return SW_FAIL(SW_ERROR_MEMORY, "%s: out of memory", function);
    owner = getpid();
    sw_recorder_destroy(recorder);
    recorder = NULL;
    snprintf(recorded_pattern, sizeof recorded_pattern, "%s", pattern);
    char path[PATH_MAX];
    const bool claimed = mark && claim_name(pattern, mark, path);
    const sw_status status =
        sw_recorder_create(function, mark ? path : pattern, &(sw_trace_options){0}, &recorder);
    if (status != SW_OK && claimed)
        unlink(path);
    return status;
}

sw_status sw_observation_start(void)
{
    const char *pattern = getenv("SW_TRACE");
    if (pattern && *pattern) {
        SW_TRY(prepare_recorder(pattern));
        sw_watch_lock();
        sw_watch_add(&recorder->listener);
        sw_watch_unlock();
        listening = true;
    }
    sw_watch_attach();
    return SW_OK;
}

sw_status sw_observation_stop(bool reports)
{
    sw_watch_detach();
    if (reports)
        return write_file("sw_runner_destroy: SW_TRACE");
    sw_failure *earlier = sw_failure_create(SW_OK, NULL, "%s", sw_last_error());
    if (write_file("") != SW_OK)
        sw_failure_report(earlier);
    sw_failure_release(earlier);
    return SW_OK;
}
