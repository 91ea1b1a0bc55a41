#include "apps/command/child.h"

#include <ctype.h>
#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static int spawn(pid_t *pid, const char *program, char *const *argv, FILE *output, FILE *errors)
{
    posix_spawn_file_actions_t actions;
    int error = posix_spawn_file_actions_init(&actions);
    if (error)
        return error;
    error = posix_spawn_file_actions_adddup2(&actions, fileno(output), STDOUT_FILENO);
    if (!error)
        error = posix_spawn_file_actions_adddup2(&actions, fileno(errors), STDERR_FILENO);
    if (!error)
        error = posix_spawnp(pid, program, &actions, NULL, argv, environ);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

static void await(child *ended, pid_t pid, double time_limit)
{
    // Rare enough not to disturb the child's workers, which fill every core.
    const struct timespec pause = {.tv_nsec = 20000000};
    const double start = app_now();
    int status = 0;
    while (waitpid(pid, &status, ended->timed_out ? 0 : WNOHANG) == 0) {
        ended->timed_out = app_now() - start > time_limit;
        if (ended->timed_out)
            kill(pid, SIGKILL);
        else
            nanosleep(&pause, NULL);
    }
    ended->seconds = app_now() - start;
    ended->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    ended->exit_status = WIFEXITED(status) ? WEXITSTATUS(status) : 0;
}

static void read_complaint(child *ended, FILE *errors)
{
    size_t length = 0;
    for (int c = 0; (c = getc(errors)) != EOF;) {
        if (c == '\n') {
            length = 0;
        } else if (length + 1 < sizeof ended->complaint) {
            ended->complaint[length++] = isprint(c) ? (char)c : '?';
            ended->complaint[length] = '\0';
        }
    }
}

sw_status child_run(child *ended, char *const *argv, double time_limit)
{
    return child_run_program(ended, "/proc/self/exe", argv, time_limit);
}

sw_status child_run_program(child *ended, const char *program, char *const *argv, double time_limit)
{
    *ended = (child){0};
    signal(SIGCHLD, SIG_DFL); // if it is inherited as ignored, the exit status is lost
    // Files, unlike pipes, need no reader while the child runs.
    FILE *output = tmpfile();
    FILE *errors = tmpfile();
    pid_t pid = 0;
    const int error = output && errors ? spawn(&pid, program, argv, output, errors) : errno;
    if (pid > 0 && !error) {
        await(ended, pid, time_limit);
        if (fseek(output, 0, SEEK_SET) == 0)
            ended->report = json_loadf(output, 0, NULL);
        if (fseek(errors, 0, SEEK_SET) == 0)
            read_complaint(ended, errors);
    }
    if (output)
        fclose(output);
    if (errors)
        fclose(errors);
    return error ? app_fail(SW_ERROR_IO, "cannot start a child process: %s", strerror(error)) : SW_OK;
}
