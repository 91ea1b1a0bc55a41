#include "tests/support/spawn.h"

#include <ftw.h>
#include <libgen.h>
#include <limits.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    MOST_WORDS = 64
};

static char folder[] = "/tmp/starweave-test-XXXXXX";

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

static void remove_folder(void)
{
    nftw(folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}

const char *scratch_file(const char *name, const char *contents)
{
    static char path[PATH_MAX];
    if (!*path) {
        ck_assert_ptr_nonnull(mkdtemp(folder));
        atexit(remove_folder);
    }
    snprintf(path, sizeof path, "%s/%s", folder, name);
    if (contents) {
        FILE *file = fopen(path, "wb");
        ck_assert_ptr_nonnull(file);
        fputs(contents, file);
        ck_assert_int_eq(fclose(file), 0);
    }
    return path;
}

static char *read_and_close(FILE *file, size_t *size)
{
    ck_assert_int_eq(fseek(file, 0, SEEK_END), 0);
    const size_t length = (size_t)ftell(file);
    char *text = test_alloc(length + 1);
    ck_assert_int_eq(fseek(file, 0, SEEK_SET), 0);
    ck_assert_uint_eq(fread(text, 1, length, file), length);
    fclose(file);
    if (size)
        *size = length;
    return text;
}

char *contents_of(const char *path, size_t *size)
{
    FILE *file = fopen(path, "rb");
    ck_assert_msg(file != NULL, "cannot open %s", path);
    return read_and_close(file, size);
}

/* In a build tree the command lies above the suite. In a bundle it is on the PATH. */
static const char *command_path(void)
{
    static char path[PATH_MAX];
    char self[PATH_MAX] = "";
    ck_assert_int_gt(readlink("/proc/self/exe", self, sizeof self - 1), 0);
    snprintf(path, sizeof path, "%s/../starweave", dirname(self));
    return access(path, X_OK) == 0 ? path : "starweave";
}

outcome starweave(const char *words, ...)
{
    static json_t *report;
    char line[2 * PATH_MAX];
    va_list arguments;
    va_start(arguments, words);
    vsnprintf(line, sizeof line, words, arguments);
    va_end(arguments);
    char *argv[MOST_WORDS + 1] = {(char *)command_path()};
    char *rest = line;
    for (size_t i = 1; i < MOST_WORDS; i++)
        argv[i] = strtok_r(rest, " ", &rest);

    FILE *output = tmpfile();
    FILE *errors = tmpfile();
    ck_assert(output && errors);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, fileno(output), STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, fileno(errors), STDERR_FILENO);
    pid_t pid = 0;
    int status = 0;
    ck_assert_msg(posix_spawnp(&pid, argv[0], &actions, NULL, argv, environ) == 0, "cannot run %s", argv[0]);
    posix_spawn_file_actions_destroy(&actions);
    ck_assert_int_eq(waitpid(pid, &status, 0), pid);
    test_note_progress();

    outcome run = {.status = WEXITSTATUS(status),
                   .output = read_and_close(output, NULL),
                   .errors = read_and_close(errors, NULL)};
    ck_assert_msg(WIFEXITED(status), "starweave died of signal %d: %.1000s", WTERMSIG(status), run.errors);
    json_decref(report);
    run.report = report = json_loads(run.output, 0, NULL);
    return run;
}

json_t *verified_report(outcome run)
{
    ck_assert_msg(run.status == 0 && json_is_true(json_object_get(run.report, "verified")),
                  "exit status %d: %.500s%.1000s", run.status, run.errors, run.output);
    return run.report;
}

void expect_refusal(outcome run, int status, const char *text)
{
    ck_assert_msg(run.status == status && strstr(run.errors, text),
                  "wanted exit status %d and \"%s\", but got %d and \"%.1000s\"", status, text, run.status,
                  run.errors);
}

bool command_has_gpu(void)
{
    int count = 0;
    OK(sw_device_count(&count));
    return count > 0;
}

const char *text_in(const json_t *object, const char *key)
{
    ck_assert_msg(json_is_string(json_object_get(object, key)), "no text \"%s\"", key);
    return json_string_value(json_object_get(object, key));
}

double number_in(const json_t *object, const char *key)
{
    ck_assert_msg(json_is_number(json_object_get(object, key)), "no number \"%s\"", key);
    return json_number_value(json_object_get(object, key));
}
