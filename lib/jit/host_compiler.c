#include "lib/jit/host_compiler.h"

#include "codelets/base/isa.h"
#include "lib/jit/cache.h"
#include "lib/jit/embedded.h"

#include <starweave/kernel_failure.h>

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <ftw.h>
#include <gnu/libc-version.h>
#include <inttypes.h>
#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
    MOST_WORDS = 128,
    COMMAND_SIZE = 4096,
    FOLDER_SIZE = PATH_MAX / 2,
    OPEN_FOLDERS = 4,
    ABANDONED_SECONDS = 24 * 60 * 60
};

/* The loader may hide this library's names from a kernel, so the kernel is given their addresses. */
typedef struct ways_out {
    __typeof__(sw_fail_) *fail;
    __typeof__(sw_fault_) *fault;
    __typeof__(sw_assert_fail_) *assert_fail;
} ways_out;
static const char forwarders[] =
    "\nstruct sw_ways { __typeof__(sw_fail_) *fail; __typeof__(sw_fault_) *fault;\n"
    "                 __typeof__(sw_assert_fail_) *assert_fail; } sw_ways_out;\n"
    "#define SW_FORWARD(call) { sw_ways_out.call; __builtin_trap(); }\n"
    "#ifndef __cplusplus\n#define noexcept\n#endif\n"
    "void sw_fail_(int code) noexcept SW_FORWARD(fail(code))\n"
    "void sw_fault_(uint64_t value, uint32_t target) noexcept SW_FORWARD(fault(value, target))\n"
    "void sw_assert_fail_(const char *text, const char *file, unsigned line, const char *function) noexcept\n"
    "    SW_FORWARD(assert_fail(text, file, line, function))\n";

/* A temporary folder, and the files in it. */
typedef struct workshop {
    char folder[FOLDER_SIZE];
    char source[PATH_MAX];
    char output[PATH_MAX];
    char log[PATH_MAX];
} workshop;

static sw_failure *io_failure(const char *action, const char *path)
{
    return sw_failure_create(errno == ENOMEM ? SW_ERROR_MEMORY : SW_ERROR_IO, NULL, "cannot %s %s: %s",
                             action, path, strerror(errno));
}

static sw_failure *write_file(const char *path, const char *text, const char *ending)
{
    FILE *file = fopen(path, "we");
    if (!file)
        return io_failure("write", path);
    const bool written = fputs(text, file) >= 0 && fputs(ending, file) >= 0;
    return fclose(file) == 0 && written ? NULL : io_failure("write", path);
}

static sw_failure *write_sources(const workshop *shop, const char *source, const char *ending)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/starweave", shop->folder);
    sw_failure *failure =
        mkdir(path, S_IRWXU) == 0 ? write_file(shop->source, source, ending) : io_failure("make", path);
    for (size_t i = 0; i < sw_embedded_count && !failure; i++) {
        const sw_embedded_file *file = &sw_embedded_files[i];
        const char *public_name = strstr(file->path, "/starweave/");
        if (!public_name)
            continue;
        snprintf(path, sizeof path, "%s%s", shop->folder, public_name);
        failure = write_file(path, file->text, "");
    }
    return failure;
}

/* Returns an error number. No shell reads the command: its words are what spaces separate. */
static int start_compiler(workshop *shop, const char *command, pid_t *child)
{
    char line[COMMAND_SIZE];
    snprintf(line, sizeof line, "%s", command);
    char *const files[] = {"-I", shop->folder, "-o", shop->output, shop->source, "-lm", NULL};
    char *words[MOST_WORDS + sizeof files / sizeof *files];
    size_t count = 0;
    for (char *rest = line, *word; (word = strtok_r(rest, " \t", &rest)); words[count++] = word)
        if (count == MOST_WORDS)
            return E2BIG;
    memcpy(words + count, files, sizeof files);

    posix_spawn_file_actions_t actions;
    int error = posix_spawn_file_actions_init(&actions);
    if (error)
        return error;
    error = posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, shop->log, O_WRONLY | O_CREAT,
                                             S_IRUSR | S_IWUSR);
    if (!error)
        error = posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    if (!error)
        error = posix_spawnp(child, words[0], &actions, NULL, words, environ);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

static sw_failure *run_compiler(workshop *shop, const char *command, const char *name, sw_bytes *code)
{
    pid_t child = 0;
    const int error = start_compiler(shop, command, &child);
    if (error)
        return sw_failure_create(error == ENOMEM ? SW_ERROR_MEMORY : SW_ERROR_UNAVAILABLE, NULL,
                                 "cannot run the C compiler %.*s (SW_CC names another): %s",
                                 (int)strcspn(command, " \t"), command, strerror(error));
    // A program that ignores SIGCHLD gets no status here, and then the output alone decides.
    int status = 0;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    if (status == 0 && sw_read_own_file(shop->output, code))
        return NULL;
    if (status == 0 && access(shop->output, F_OK) == 0)
        return sw_failure_create(SW_ERROR_MEMORY, NULL, "out of memory");
    sw_bytes log;
    sw_failure *failure =
        sw_failure_create(SW_ERROR_COMPILE, NULL, "the C compiler could not compile kernel %s:\n%s", name,
                          sw_read_own_file(shop->log, &log) ? log.data : "");
    free(log.data);
    return failure;
}

static int remove_entry(const char *path, const struct stat *about, int type, struct FTW *place)
{
    (void)about, (void)type, (void)place;
    remove(path);
    return 0;
}

static void remove_folder(const char *folder)
{
    nftw(folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

/* Those of processes that were killed while they compiled. */
static void remove_abandoned_folders(const char *temporary)
{
    DIR *entries = opendir(temporary);
    if (!entries)
        return;
    // cppcheck-suppress readdirCalled ; no other thread has this stream
    for (const struct dirent *entry; (entry = readdir(entries));) {
        char path[PATH_MAX];
        struct stat about;
        if (fnmatch("starweave-kernel-??????", entry->d_name, 0) == 0 &&
            snprintf(path, sizeof path, "%s/%s", temporary, entry->d_name) < PATH_MAX &&
            lstat(path, &about) == 0 && S_ISDIR(about.st_mode) && about.st_uid == geteuid() &&
            about.st_mtime < time(NULL) - ABANDONED_SECONDS)
            remove_folder(path);
    }
    closedir(entries);
}

static sw_failure *compile(const char *command, const char *name, const char *source, const char *ending,
                           sw_bytes *code)
{
    workshop shop;
    const char *temporary = secure_getenv("TMPDIR");
    if (!temporary || !*temporary)
        temporary = P_tmpdir;
    remove_abandoned_folders(temporary);
    snprintf(shop.folder, sizeof shop.folder, "%s/starweave-kernel-XXXXXX", temporary);
    if (!mkdtemp(shop.folder))
        return io_failure("make a folder in", temporary);
    snprintf(shop.source, sizeof shop.source, "%s/kernel.c", shop.folder);
    snprintf(shop.output, sizeof shop.output, "%s/kernel.so", shop.folder);
    snprintf(shop.log, sizeof shop.log, "%s/log", shop.folder);
    sw_failure *failure = write_sources(&shop, source, ending);
    if (!failure)
        failure = run_compiler(&shop, command, name, code);
    remove_folder(shop.folder);
    return failure;
}

/* The loader knows a library by its path, and a descriptor's number comes round again. So the path also
 * spells the bits of the file's inode number, as "./" and "/", which lead nowhere else. */
static bool write_unique_path(int file, char path[PATH_MAX])
{
    struct stat about;
    if (fstat(file, &about) != 0)
        return false;
    path += sprintf(path, "/proc/%ld/fd/", (long)getpid());
    for (ino_t bits = about.st_ino; bits; bits >>= 1)
        path = stpcpy(path, bits & 1 ? "./" : "/");
    sprintf(path, "%d", file);
    return true;
}

/* The code is loaded from memory: those are the bytes that were checked, and no mount can forbid running
 * them. */
static sw_failure *load(const sw_bytes *code, const char *name, const char *symbol, void **address)
{
    const int file = memfd_create("starweave-kernel", MFD_CLOEXEC);
    if (file < 0)
        return io_failure("load kernel", name);
    char path[PATH_MAX];
    sw_failure *failure = NULL;
    void *library = NULL;
    if (write(file, code->data, code->size) != (ssize_t)code->size || !write_unique_path(file, path))
        failure = io_failure("load kernel", name);
    else if (!(library = dlopen(path, RTLD_NOW)) || !(*address = dlsym(library, symbol)))
        failure = sw_failure_create(SW_ERROR_COMPILE, NULL, "kernel %s does not load: %s", name, dlerror());
    ways_out *ways = failure ? NULL : dlsym(library, "sw_ways_out");
    if (ways)
        *ways = (ways_out){sw_fail_, sw_fault_, sw_assert_fail_};
    if (failure && library)
        dlclose(library);
    close(file);
    return failure;
}

static bool write_command(char command[COMMAND_SIZE], const sw_host_source *source, const char *stage)
{
    static const char *const vectors[] =
        SW_ISA_TABLE("", "-mavx2 -mfma", "-mavx2 -mfma -mavx512f -mavx512bw -mavx512dq -mavx512vl");
    const char *compiler = secure_getenv("SW_CC");
    compiler = compiler ? compiler + strspn(compiler, " \t") : "";
    return snprintf(command, COMMAND_SIZE,
                    "%s %s %s%s -O3 %s -ffp-contract=off -fno-math-errno -fPIC "
                    "-Wfatal-errors -Werror=return-type",
                    *compiler ? compiler : "cc", stage,
                    source->is_cplusplus ? "-x c++ -std=gnu++20 -fno-exceptions"
                                         : "-std=gnu11 -Werror=implicit-function-declaration",
                    source->reads_files ? " -iquote ." : "", vectors[sw_isa_supported()]) < COMMAND_SIZE;
}

/* Gives what the compiler makes at that stage, from the cache if it can. */
static sw_failure *build(const sw_host_source *source, const char *stage, const char *ending, sw_bytes *code)
{
    *code = (sw_bytes){0};
    char command[COMMAND_SIZE];
    if (!write_command(command, source, stage))
        return sw_failure_create(SW_ERROR_ARGUMENT, NULL, "SW_CC is too long");
    if (source->reads_files)
        return compile(command, source->name, source->text, ending, code);
    // Unlike machines may share a home folder.
    struct utsname system = {0};
    uname(&system);
    char *key = NULL;
    if (asprintf(&key, "Starweave %s %016" PRIx64 ", %s, glibc %s, %s\n%s", PACKAGE_VERSION,
                 sw_embedded_hash(), system.machine, gnu_get_libc_version(), command, source->text) < 0)
        return sw_failure_create(SW_ERROR_MEMORY, NULL, "out of memory");
    const bool cached = sw_cache_load(key, code);
    sw_failure *failure = cached ? NULL : compile(command, source->name, source->text, ending, code);
    if (!failure && !cached)
        sw_cache_store(key, code);
    free(key);
    return failure;
}

sw_failure *sw_host_compile(const sw_host_source *source, const char *symbol, void **address)
{
    sw_bytes code;
    sw_failure *failure = build(source, "-shared", forwarders, &code);
    if (!failure)
        failure = load(&code, source->name, symbol, address);
    free(code.data);
    return failure;
}

sw_failure *sw_host_preprocess(const sw_host_source *source, char **output)
{
    sw_bytes text;
    sw_failure *failure = build(source, "-E", "", &text);
    // NOLINTNEXTLINE(clang-analyzer-core.NonNullParamChecker): sw_failure_create never gives NULL
    *output = failure ? NULL : strndup(text.data, text.size);
    free(text.data);
    return failure || *output ? failure : sw_failure_create(SW_ERROR_MEMORY, NULL, "out of memory");
}

bool sw_includes_own_file(const char *text)
{
    for (const char *at = text; (at = strstr(at, "include"));) {
        at += strlen("include");
        if (at[strspn(at, " \t")] == '"')
            return true;
    }
    return false;
}

const char *sw_kernel_macro(sw_kernel_kind kind)
{
    static const char *const macros[] = {[0] = "SW_KERNEL",
                                         [SW_KERNEL_LOOP_1D] = "SW_KERNEL",
                                         [SW_KERNEL_LOOP_2D] = "SW_KERNEL_2D",
                                         [SW_KERNEL_LOOP_3D] = "SW_KERNEL_3D",
                                         [SW_KERNEL_PREDICATE] = "SW_PREDICATE",
                                         [SW_KERNEL_SETTER] = "SW_SETTER"};
    return macros[kind];
}
