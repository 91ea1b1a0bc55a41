#include "lib/runtime/memory_limits.h"

#include "codelets/gpu/driver.h"
#include "codelets/starpu/disk.h"
#include "codelets/starpu/workers.h"
#include "lib/base/error.h"

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <sys/statvfs.h>
#include <unistd.h>

/* StarPU's unit for limits. */
static const size_t mebibyte = (size_t)1 << 20;

static struct {
    size_t gpu;
    size_t host;
    size_t disk;
    char folder[PATH_MAX];
    size_t budget; /* for created arrays, or 0 */
    size_t charged;
    size_t largest_file;
    size_t host_budget; /* for the arrays that are larger */
    size_t kept_on_host;
} limits;

static size_t usable_part(size_t bytes)
{
    return bytes / 10 * 9;
}

/* K, M, G, T and KiB to TiB are powers of 1024, and kB to TB of 1000. */
static bool parse_bytes(const char *text, size_t *bytes)
{
    static const char prefixes[] = "KMGT";
    char *unit = NULL;
    errno = 0;
    *bytes = strtoull(text, &unit, 10);
    if (!isdigit((unsigned char)*text) || errno)
        return false;
    if (!*unit)
        return true;
    const char *prefix = strchr(prefixes, toupper((unsigned char)*unit));
    const bool decimal = strcmp(unit + 1, "B") == 0;
    if (!prefix || (unit[1] && !decimal && strcmp(unit + 1, "iB") != 0))
        return false;
    for (const char *power = prefixes; power <= prefix; power++)
        if (__builtin_mul_overflow(*bytes, decimal ? 1000 : 1024, bytes))
            return false;
    return true;
}

static sw_status read_limit(const char *option, size_t given, const char *variable, size_t least,
                            size_t *limit)
{
    *limit = given;
    const char *text = given ? NULL : sw_variable(variable);
    if (text && !parse_bytes(text, limit))
        return SW_FAIL(SW_ERROR_ARGUMENT, "sw_runner_create: %s is \"%s\", not a size such as 512M or 8G",
                       variable, text);
    if (*limit > 0 && *limit < least)
        return SW_FAIL(SW_ERROR_ARGUMENT, "sw_runner_create: %s is %zu bytes, but must be at least %zu",
                       text ? variable : option, *limit, least);
    return SW_OK;
}

static sw_status prepare_disk(const char *folder)
{
    struct statvfs disk;
    if (statvfs(folder, &disk) != 0)
        return SW_FAIL(SW_ERROR_IO, "sw_runner_create: disk folder \"%s\": %s", folder, strerror(errno));
    const size_t free_bytes = disk.f_bavail * disk.f_frsize;
    if (limits.disk == 0)
        limits.disk = sw_max(usable_part(free_bytes), STARPU_DISK_SIZE_MIN);
    snprintf(limits.folder, sizeof limits.folder, "%s", folder);
    if (access(folder, W_OK | X_OK) != 0)
        return SW_FAIL(SW_ERROR_IO, "sw_runner_create: cannot write in disk folder \"%s\": %s", folder,
                       strerror(errno));
    // StarPU measures the disk with a file of this size.
    if (sw_disk_file_limit() < STARPU_DISK_SIZE_MIN)
        return SW_FAIL(
            SW_ERROR_MEMORY,
            "sw_runner_create: disk folder \"%s\" needs files of %d bytes, but the file-size limit is %zu",
            folder, STARPU_DISK_SIZE_MIN, sw_disk_file_limit());
    if (limits.disk > free_bytes)
        return SW_FAIL(SW_ERROR_MEMORY,
                       "sw_runner_create: disk folder \"%s\" needs %zu bytes, but %zu are free", folder,
                       limits.disk, free_bytes);
    return SW_OK;
}

sw_status sw_limits_read(const sw_runner_options *options)
{
    SW_TRY(read_limit("gpu_memory", options->gpu_memory, "SW_GPU_MEMORY", mebibyte, &limits.gpu));
    SW_TRY(read_limit("host_memory", options->host_memory, "SW_HOST_MEMORY", mebibyte, &limits.host));
    SW_TRY(
        read_limit("disk_space", options->disk_space, "SW_DISK_SPACE", STARPU_DISK_SIZE_MIN, &limits.disk));
    limits.budget = limits.host;
    const char *folder = options->disk_folder ? options->disk_folder : sw_variable("SW_DISK_FOLDER");
    if (folder)
        return prepare_disk(folder);
    return options->disk_space
               ? SW_FAIL(SW_ERROR_ARGUMENT, "sw_runner_create: disk_space needs a disk_folder")
               : SW_OK;
}

/* StarPU's own default takes no notice of what is in use. */
static void override_gpu(sw_overrides *overrides, int number, size_t free_bytes)
{
    char name[NAME_MAX];
    snprintf(name, sizeof name, "%s_%d_MEM", sw_gpu_driver.limit_prefix, number);
    const int own = starpu_getenv_number_default(sw_gpu_driver.limit_variable, starpu_getenv_number(name));
    const size_t asked = limits.gpu ? limits.gpu / mebibyte : own > 0 ? (size_t)own : SIZE_MAX;
    sw_override_number(overrides, name, sw_min(asked, usable_part(free_bytes) / mebibyte));
}

void sw_limits_override(sw_overrides *overrides, int gpu_count, const int *gpu_numbers,
                        const size_t *gpu_free_bytes)
{
    for (int i = 0; i < gpu_count; i++)
        override_gpu(overrides, gpu_numbers[i], gpu_free_bytes[i]);
    if (sw_gpu_driver.limit_variable)
        sw_override(overrides, sw_gpu_driver.limit_variable, NULL);
    // Without a disk nothing can be evicted from the host, and the budget alone keeps its limit.
    if (limits.host && *limits.folder) {
        sw_override_number(overrides, "STARPU_LIMIT_CPU_MEM", sw_min(limits.host / mebibyte, INT_MAX));
        sw_override(overrides, "STARPU_LIMIT_CPU_NUMA_MEM", NULL);
    }
    // With a disk, prefetches deadlock. Without a GPU, StarPU evicts for them from inside the scheduler,
    // where it cannot drive the write. With one, they fill the host on their way, and the GPU can evict
    // nothing.
    if (*limits.folder || getenv("STARPU_DISK_SWAP"))
        sw_override(overrides, "STARPU_PREFETCH", "0");
    // From 20 arrays on, StarPU would write some back whenever it is idle, however much room is left.
    sw_override_default(overrides, "STARPU_MINIMUM_CLEAN_BUFFERS", "0");
}

sw_status sw_limits_open_disk(void)
{
    if (!*limits.folder)
        return SW_OK;
    if (starpu_memory_nodes_get_count() == STARPU_MAXNODES)
        return SW_FAIL(SW_ERROR_UNAVAILABLE,
                       "sw_runner_create: this StarPU has no memory node left for a disk");
    // An array keeps its file once it has one, so host and disk do not add up.
    size_t host = 0;
    for (unsigned node = 0; node < starpu_memory_nodes_get_numa_count(); node++)
        host += sw_node_memory(node);
    limits.budget = sw_max(host, limits.disk);
    limits.host_budget = host;
    // The arrays of two GPU tasks may be crossing the host at once, and none of those can be evicted.
    for (sw_worker *worker = sw_workers; worker < sw_workers + sw_worker_count; worker++)
        if (worker->side == SW_SIDE_GPU)
            worker->memory = sw_min(worker->memory, sw_node_memory(STARPU_MAIN_RAM) / 2);
    // Other processes may share the folder, and StarPU makes and removes subfolders as it measures.
    char own[sizeof limits.folder + sizeof "/starweave-XXXXXX"];
    snprintf(own, sizeof own, "%s/starweave-XXXXXX", limits.folder);
    int error = mkdtemp(own) ? 0 : errno;
    if (!error) {
        const int node = starpu_disk_register(&starpu_disk_unistd_ops, own, -1);
        rmdir(own);
        error = node < 0 ? EIO : sw_disk_open(limits.folder, (unsigned)node);
    }
    if (error)
        return SW_FAIL(error == ENOMEM ? SW_ERROR_MEMORY : SW_ERROR_IO,
                       "sw_runner_create: cannot write in disk folder \"%s\": %s", limits.folder,
                       strerror(error));
    return SW_OK;
}

void sw_limits_clear(void)
{
    sw_disk_close();
    memset(&limits, 0, sizeof limits);
}

static sw_status check_same(const char *option, size_t asked, size_t set, const char *owner)
{
    if (asked == 0 || asked == set)
        return SW_OK;
    return SW_FAIL(SW_ERROR_CONFLICT, "sw_runner_create: %s %zu was asked for, but %s has set another",
                   option, asked, owner);
}

sw_status sw_limits_check_conflicts(const sw_runner_options *options, const char *owner)
{
    if (options->disk_folder && strcmp(options->disk_folder, limits.folder) != 0)
        return SW_FAIL(SW_ERROR_CONFLICT, "sw_runner_create: disk_folder \"%s\" was asked for, but %s has %s",
                       options->disk_folder, owner, *limits.folder ? "set another" : "none");
    SW_TRY(check_same("gpu_memory", options->gpu_memory, limits.gpu, owner));
    SW_TRY(check_same("host_memory", options->host_memory, limits.host, owner));
    return check_same("disk_space", options->disk_space, limits.disk, owner);
}

bool sw_limits_fits_file(size_t bytes)
{
    return !*limits.folder || bytes <= limits.largest_file;
}

static size_t host_part(size_t bytes)
{
    return sw_limits_fits_file(bytes) ? 0 : bytes;
}

void sw_limits_recount(size_t before, size_t after)
{
    limits.charged += after - before;
    limits.kept_on_host += host_part(after) - host_part(before);
}

sw_status sw_limits_charge(const char *function, size_t before, size_t after)
{
    if (after == before)
        return SW_OK;
    // The limit may change only while no array has been counted under it.
    if (*limits.folder && limits.charged == 0)
        limits.largest_file = sw_disk_file_limit();
    const size_t charged = limits.charged + after - before;
    if (limits.budget && charged > limits.budget)
        return SW_FAIL(
            SW_ERROR_MEMORY, "%s: created arrays would take %zu bytes, but %s allows %zu", function, charged,
            *limits.folder ? "the disk space" : "host_memory, with no disk_folder,", limits.budget);
    const size_t on_host = limits.kept_on_host + host_part(after) - host_part(before);
    if (on_host > limits.host_budget)
        return SW_FAIL(
            SW_ERROR_MEMORY,
            "%s: arrays above the file-size limit of %zu bytes would take %zu, but the host allows %zu",
            function, limits.largest_file, on_host, limits.host_budget);
    const int refusal = sw_disk_refusal();
    if (refusal)
        return SW_FAIL(SW_ERROR_MEMORY, "%s: the host is full, and so is disk folder \"%s\": %s", function,
                       limits.folder, strerror(refusal));
    sw_limits_recount(before, after);
    return SW_OK;
}

size_t sw_limits_spare_host_bytes(void)
{
    return limits.host ? limits.host - sw_min(limits.charged, limits.host) : SIZE_MAX;
}
