/* Running starweave-calibrate. */
#include "lib/calibration/libexec.h"
#include "lib/calibration/model.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static const char program_name[] = "starweave-calibrate";

/* It is looked for beside this library first, so that a tree which has been moved finds its own. */
static bool find_program(char path[PATH_MAX])
{
    static const char *const from_library[] = {"../libexec/starweave", "../bin", ".."};
    Dl_info self;
    char library[PATH_MAX];
    if (dladdr(program_name, &self) && realpath(self.dli_fname, library)) {
        const char *folder = dirname(library);
        for (size_t i = 0; i < sizeof from_library / sizeof *from_library; i++)
            if (snprintf(path, PATH_MAX, "%s/%s/%s", folder, from_library[i], program_name) < PATH_MAX &&
                access(path, X_OK) == 0)
                return true;
    }
    return snprintf(path, PATH_MAX, "%s/%s", SW_LIBEXEC, program_name) < PATH_MAX && access(path, X_OK) == 0;
}

static bool start(char *path, const sw_bus_model *model, const sw_machine *machine, pid_t *child)
{
    posix_spawn_file_actions_t actions;
    if (posix_spawn_file_actions_init(&actions) != 0)
        return false;
    char *const arguments[] = {path, (char *)model->folder, (char *)model->name,
                               machine->gpus ? NULL : "--no-gpus", NULL};
    const bool started =
        posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0) == 0 &&
        posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO) == 0 &&
        posix_spawn(child, path, &actions, NULL, arguments, environ) == 0;
    posix_spawn_file_actions_destroy(&actions);
    return started;
}

bool sw_calibration_run_child(const sw_bus_model *model, const sw_machine *machine)
{
    char path[PATH_MAX];
    pid_t child = 0;
    if (!find_program(path) || !start(path, model, machine, &child))
        return false;
    int status = 0;
    // An application that ignores SIGCHLD, or reaps every child, leaves no status.
    while (waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    return WIFEXITED(status) && WEXITSTATUS(status) == EXIT_SUCCESS;
}
