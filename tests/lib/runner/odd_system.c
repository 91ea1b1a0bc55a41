/* A preloaded library that makes the system look like others, as these variables say.
 *
 *   SW_TEST_NO_LOCKS=FOLDER    files below it cannot be locked, as on a Lustre mounted without `flock`
 *   SW_TEST_NO_SPAWN=1         no program can be started
 *   SW_TEST_GPU_PROCESSOR=G:N  the NUMA node of mock GPU G has processor N alone, and no other GPU's is known
 */
#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#pragma GCC visibility push(default)
#include <fcntl.h>
#include <hwloc.h>
#include <hwloc/linux.h>
#include <spawn.h>
#include <sys/file.h>

#define NEXT(function) ((__typeof__(function) *)dlsym(RTLD_NEXT, #function))

static bool refuses_locks(int descriptor)
{
    const char *folder = getenv("SW_TEST_NO_LOCKS");
    char link[PATH_MAX];
    char path[PATH_MAX] = "";
    snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
    if (!folder || readlink(link, path, sizeof path - 1) < 0 || strncmp(path, folder, strlen(folder)) != 0)
        return false;
    errno = ENOSYS;
    return true;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's names are reserved
int flock(int descriptor, int operation)
{
    return refuses_locks(descriptor) ? -1 : NEXT(flock)(descriptor, operation);
}

int fcntl(int descriptor, int command, ...)
{
    va_list rest;
    va_start(rest, command);
    void *argument = va_arg(rest, void *);
    va_end(rest);
    const bool locks = command == F_SETLK || command == F_SETLKW || command == F_GETLK;
    return locks && refuses_locks(descriptor) ? -1 : NEXT(fcntl)(descriptor, command, argument);
}

int posix_spawn(pid_t *child, const char *path, const posix_spawn_file_actions_t *actions,
                const posix_spawnattr_t *attributes, char *const arguments[], char *const variables[])
{
    return getenv("SW_TEST_NO_SPAWN")
               ? EAGAIN
               : NEXT(posix_spawn)(child, path, actions, attributes, arguments, variables);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

int hwloc_linux_read_path_as_cpumask(const char *path, hwloc_bitmap_t set)
{
    const char *pair = getenv("SW_TEST_GPU_PROCESSOR");
    if (!pair)
        return NEXT(hwloc_linux_read_path_as_cpumask)(path, set);
    char own[PATH_MAX];
    snprintf(own, sizeof own, "/sys/bus/pci/devices/0000:0%c:00.0/local_cpus", pair[0]);
    return strcmp(path, own) == 0 ? hwloc_bitmap_list_sscanf(set, pair + 2) : -1;
}
#pragma GCC visibility pop
