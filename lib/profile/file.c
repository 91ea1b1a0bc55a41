/* Trace files: choosing their format, writing them and merging them. */
#include "codelets/base/fp_environment.h"
#include "lib/base/c_locale.h"
#include "lib/base/error.h"
#include "lib/profile/formats.h"

#include <errno.h>
#include <fcntl.h>
#include <starweave/trace.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

static sw_status choose_writer(const char *function, const char *path, sw_format_writer **writer)
{
    static const struct {
        const char *extension;
        sw_format_writer *writer;
    } formats[] = {{".json", sw_write_chrome}, {".dot", sw_write_dot}, {".html", sw_write_html}};
    const char *extension = strrchr(path, '.');
    for (size_t i = 0; extension && i < sizeof formats / sizeof *formats; i++) {
        if (strcasecmp(extension, formats[i].extension) == 0) {
            *writer = formats[i].writer;
            return SW_OK;
        }
    }
    return SW_FAIL(SW_ERROR_ARGUMENT, "%s: \"%s\" must end in .json, .dot or .html", function, path);
}

static sw_status cannot_write(const char *function, const char *path, int error)
{
    return SW_FAIL(SW_ERROR_IO, "%s: cannot write \"%s\": %s", function, path, strerror(error));
}

sw_status sw_trace_file_check(const char *function, const char *path)
{
    sw_format_writer *writer = NULL;
    SW_TRY(choose_writer(function, path, &writer));
    struct stat existing;
    if (stat(path, &existing) == 0) {
        if (S_ISDIR(existing.st_mode))
            return cannot_write(function, path, EISDIR);
        return access(path, W_OK) == 0 ? SW_OK : cannot_write(function, path, errno);
    }
    const int probe = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (probe < 0) // another process may be making the same check
        return errno == EEXIST ? SW_OK : cannot_write(function, path, errno);
    close(probe);
    unlink(path);
    return SW_OK;
}

sw_status sw_trace_file_write(const char *function, const char *path, sw_timeline *runs, size_t count)
{
    SW_DEFAULT_FP_ENVIRONMENT();
    sw_format_writer *writer = NULL;
    SW_TRY(choose_writer(function, path, &writer));
    for (size_t i = 0; i < count; i++)
        if (!sw_timeline_analyse(&runs[i]))
            return SW_FAIL(SW_ERROR_MEMORY, "%s: out of memory for \"%s\"", function, path);
    sw_timelines_align(runs, count);

    FILE *stream = fopen(path, "we");
    if (!stream)
        return cannot_write(function, path, errno);
    locale_t locale = sw_c_locale_enter();
    const bool had_memory = writer(stream, runs, count);
    sw_c_locale_leave(locale);
    int error = fflush(stream) != 0 || ferror(stream) ? (errno ? errno : EIO) : 0;
    if (fclose(stream) != 0 && !error)
        error = errno;
    if (error)
        return cannot_write(function, path, error);
    return had_memory ? SW_OK : SW_FAIL(SW_ERROR_MEMORY, "%s: out of memory for \"%s\"", function, path);
}

sw_status sw_trace_check_path(const char *path)
{
    SW_REQUIRE(path);
    return sw_trace_file_check(__func__, path);
}

sw_status sw_trace_merge(const char *path, const char *const *inputs, size_t count)
{
    SW_DEFAULT_FP_ENVIRONMENT();
    SW_REQUIRE(path);
    if (count > 0)
        SW_REQUIRE(inputs);
    sw_timelines runs = {0};
    sw_status status = sw_trace_file_check(__func__, path);
    locale_t locale = sw_c_locale_enter();
    for (size_t i = 0; i < count && status == SW_OK; i++)
        status = inputs[i] ? sw_read_chrome(&runs, inputs[i])
                           : SW_FAIL(SW_ERROR_ARGUMENT, "%s: inputs[%zu] is NULL", __func__, i);
    sw_c_locale_leave(locale);
    if (status == SW_OK)
        status = sw_trace_file_write(__func__, path, runs.items, runs.count);
    for (size_t i = 0; i < runs.count; i++)
        sw_timeline_free(&runs.items[i]);
    free(runs.items);
    return status;
}
