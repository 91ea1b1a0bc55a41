/* The bound on the kernel cache. Sparse files stand for large kernels. */
#include "tests/support/memory.h"
#include "tests/support/spawn.h"

#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum {
    HOUR = 60 * 60,
    DAY = 24 * HOUR
};

static const char object_file[] = "\177ELF";

static void use_folder(const char *variable, const char *name)
{
    const char *folder = scratch_file(name, NULL);
    ck_assert(setenv(variable, folder, 1) == 0 && mkdir(folder, S_IRWXU) == 0);
}

static const char *path_in(const char *variable, const char *name)
{
    char *path = test_alloc(PATH_MAX);
    snprintf(path, PATH_MAX, "%s/%s", getenv(variable), name);
    return path;
}

static const char *aged(const char *path, time_t seconds)
{
    const struct timespec then = {.tv_sec = time(NULL) - seconds};
    ck_assert_int_eq(utimensat(AT_FDCWD, path, (struct timespec[]){then, then}, 0), 0);
    return path;
}

static const char *plant(const char *path, const char *start, off_t size, time_t age)
{
    const int file = creat(path, S_IRUSR | S_IWUSR);
    ck_assert(file >= 0 && write(file, start, strlen(start)) >= 0 && ftruncate(file, size) == 0);
    close(file);
    return aged(path, age);
}

static const char *cached(const char *name, const char *start, off_t size, time_t age)
{
    return plant(path_in("SW_KERNEL_CACHE", name), start, size, age);
}

static bool exists(const char *path)
{
    return access(path, F_OK) == 0;
}

static void create(const char *name, const char *body)
{
    const sw_kernel *kernel = NULL;
    OK(sw_kernel_create(&(sw_kernel_source){.name = name, .body = body}, &kernel));
}

TEST_WITH(evict_the_least_recently_used, TEST_FRESH | TEST_ONCE, 1)
{
    use_folder("SW_KERNEL_CACHE", "filling");
    create("made_long_ago", "(void)1;");
    glob_t found;
    ck_assert(glob(path_in("SW_KERNEL_CACHE", "*"), 0, NULL, &found) == 0 && found.gl_pathc == 1);
    const char *reused = aged(path_in("SW_KERNEL_CACHE", strrchr(found.gl_pathv[0], '/') + 1), 9 * DAY);
    globfree(&found);
    create("used_again", "(void)1;");

    // A process that comes to a folder anew must count what others have put there.
    setenv("SW_KERNEL_CACHE", path_in("SW_KERNEL_CACHE", "."), 1);
    const char *newest = cached("0000000000000000", object_file, 100 * MIB, DAY);
    const char *oldest = cached("0000000000000001", object_file, 30 * MIB, 4 * DAY);
    const char *older = cached("0000000000000002", "//\n// PTX", 30 * MIB, 3 * DAY);
    const char *newer = cached("0000000000000003", object_file, 100 * MIB, 2 * DAY);
    create("one_too_many", "(void)2;");
    ck_assert(!exists(oldest) && !exists(older));
    ck_assert(exists(newer) && exists(newest) && exists(reused));
}

TEST_WITH(evict_when_this_process_fills_the_cache, TEST_FRESH | TEST_ONCE, 1)
{
    use_folder("SW_KERNEL_CACHE", "nearly-full");
    const char *old = cached("0000000000000000", object_file, 255 * MIB, DAY);
    create("small", "(void)3;");
    ck_assert(exists(old));
    create("large", "__attribute__((used)) static const char table[1 << 20] = {1};");
    ck_assert(!exists(old));
}

TEST_WITH(remove_what_killed_processes_left_and_nothing_else, TEST_FRESH | TEST_ONCE, 1)
{
    use_folder("SW_KERNEL_CACHE", "littered");
    use_folder("TMPDIR", "temporary");
    const char *const folders[] = {path_in("TMPDIR", "starweave-kernel-killed"),
                                   path_in("TMPDIR", "starweave-kernel-living"),
                                   path_in("TMPDIR", "starweave-others")};
    for (size_t i = 0; i < COUNT_OF(folders); i++)
        ck_assert_int_eq(mkdir(folders[i], S_IRWXU), 0);
    plant(path_in("TMPDIR", "starweave-kernel-killed/kernel.c"), "", 1, 0);
    const char *const gone[] = {cached("00000000000000aa.k1LLed", object_file, 100, 2 * HOUR),
                                cached("00000000000000aa.unused", "", 0, 2 * HOUR),
                                aged(folders[0], 2 * DAY)};
    const char *const kept[] = {cached("00000000000000aa.living", object_file, 100, 1),
                                cached("00000000000000aa.backup", "mine", 100, DAY),
                                cached("00000000000000bb", "mine", 300 * MIB, DAY),
                                cached("program", object_file, 300 * MIB, DAY),
                                folders[1],
                                aged(folders[2], 2 * DAY)};
    create("tidy", "(void)4;");
    for (size_t i = 0; i < COUNT_OF(gone); i++)
        ck_assert_msg(!exists(gone[i]), "%s is left", gone[i]);
    for (size_t i = 0; i < COUNT_OF(kept); i++)
        ck_assert_msg(exists(kept[i]), "%s is gone", kept[i]);
}
