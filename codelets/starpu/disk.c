#include "codelets/starpu/disk.h"

#include "codelets/base/step.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    BLOCK = 4096
};

/* A file is a chain of extents, in which no two free ones are neighbours. */
struct sw_extent {
    sw_extent *before;
    sw_extent *after;
    LIST_ENTRY(sw_extent) in_free;
    bool is_free;
    int file;
    size_t offset;
    size_t bytes;
    char *memory; /* in place of a file */
};

int sw_disk_node = -1;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct {
    sw_extent *lh_first;
} free_extents; /* a LIST_HEAD */
static char folder_path[PATH_MAX];
static atomic_size_t in_memory;
static atomic_int latest_refusal;

size_t sw_disk_file_limit(void)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_FSIZE, &limit) == 0 ? sw_min(limit.rlim_cur, PTRDIFF_MAX) / BLOCK * BLOCK : 0;
}

static void add_free(sw_extent *extent)
{
    extent->is_free = true;
    LIST_INSERT_HEAD(&free_extents, extent, in_free);
}

/* Lustre and NFS have no O_TMPFILE. Returns 0 or an errno. */
static int add_file(void)
{
    char path[sizeof folder_path + sizeof "/starweave-XXXXXX"];
    snprintf(path, sizeof path, "%s/starweave-XXXXXX", folder_path);
    const int file = mkostemp(path, O_CLOEXEC);
    if (file < 0)
        return errno;
    unlink(path);
    sw_extent *whole = malloc(sizeof *whole);
    if (!whole) {
        close(file);
        return ENOMEM;
    }
    *whole = (sw_extent){.file = file, .bytes = PTRDIFF_MAX};
    add_free(whole);
    return 0;
}

int sw_disk_open(const char *folder, unsigned node)
{
    // The application may change its working folder.
    const int error = realpath(folder, folder_path) ? add_file() : errno;
    if (!error)
        sw_disk_node = (int)node;
    return error;
}

void sw_disk_close(void)
{
    for (sw_extent *whole = LIST_FIRST(&free_extents), *next; whole; whole = next) {
        next = LIST_NEXT(whole, in_free);
        close(whole->file);
        free(whole);
    }
    LIST_INIT(&free_extents);
    sw_disk_node = -1;
}

/* The smallest that is large enough, and that no file-size limit cuts short: passing that raises SIGXFSZ. */
static sw_extent *find_free(size_t bytes, size_t limit)
{
    sw_extent *best = NULL;
    for (sw_extent *next = LIST_FIRST(&free_extents); next && !(best && best->bytes == bytes);
         next = LIST_NEXT(next, in_free))
        if (next->bytes >= bytes && next->offset + bytes <= limit && (!best || next->bytes < best->bytes))
            best = next;
    return best;
}

static void drop_free(sw_extent *extent)
{
    if (extent->before)
        extent->before->after = extent->after;
    if (extent->after)
        extent->after->before = extent->before;
    LIST_REMOVE(extent, in_free);
    free(extent);
}

/* Cuts `taken` from the start of a free extent. Returns 0 or an errno. */
static int take(sw_extent *taken, size_t bytes)
{
    const size_t limit = sw_disk_file_limit();
    if (bytes > limit)
        return EFBIG;
    sw_extent *rest = find_free(bytes, limit);
    int error = rest ? 0 : add_file();
    if (error)
        return error;
    rest = rest ? rest : LIST_FIRST(&free_extents);
    if ((error = posix_fallocate(rest->file, (off_t)rest->offset, (off_t)bytes)))
        return error;
    *taken = (sw_extent){
        .before = rest->before, .after = rest, .file = rest->file, .offset = rest->offset, .bytes = bytes};
    if (rest->before)
        rest->before->after = taken;
    rest->before = taken;
    rest->offset += bytes;
    rest->bytes -= bytes;
    if (rest->bytes == 0)
        drop_free(rest);
    return 0;
}

sw_extent *sw_disk_allocate(size_t bytes)
{
    sw_extent *extent = malloc(sizeof *extent);
    if (!extent)
        return NULL;
    pthread_mutex_lock(&lock);
    const int error = take(extent, sw_align_up(bytes, BLOCK));
    pthread_mutex_unlock(&lock);
    if (!error)
        return extent;
    *extent = (sw_extent){.memory = malloc(bytes)};
    if (!extent->memory) {
        free(extent);
        return NULL;
    }
    latest_refusal = error;
    in_memory++;
    return extent;
}

void sw_disk_free(sw_extent *extent)
{
    if (extent->memory) {
        free(extent->memory);
        free(extent);
        in_memory--;
        return;
    }
    // Where the file system has no holes, the blocks stay for the next array.
    (void)fallocate(extent->file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, (off_t)extent->offset,
                    (off_t)extent->bytes);
    pthread_mutex_lock(&lock);
    if (extent->after && extent->after->is_free) {
        extent->bytes += extent->after->bytes;
        drop_free(extent->after);
    }
    if (extent->before && extent->before->is_free) {
        extent->offset = extent->before->offset;
        extent->bytes += extent->before->bytes;
        drop_free(extent->before);
    }
    add_free(extent);
    pthread_mutex_unlock(&lock);
}

int sw_disk_refusal(void)
{
    return in_memory > 0 ? latest_refusal : 0;
}

static bool move(const sw_extent *extent, size_t offset, char *data, size_t bytes, bool writes)
{
    if (extent->memory)
        return memcpy(writes ? (char *)extent->memory + offset : data,
                      writes ? data : (char *)extent->memory + offset, bytes) != NULL;
    for (size_t done = 0; done < bytes;) {
        const off_t at = (off_t)(extent->offset + offset + done);
        const ssize_t moved = TEMP_FAILURE_RETRY(writes ? pwrite(extent->file, data + done, bytes - done, at)
                                                        : pread(extent->file, data + done, bytes - done, at));
        if (moved <= 0)
            return false;
        done += (size_t)moved;
    }
    return true;
}

bool sw_disk_write(const sw_extent *extent, const void *data, size_t bytes)
{
    return move(extent, 0, (char *)data, bytes, true);
}

bool sw_disk_read(const sw_extent *extent, size_t offset, void *data, size_t bytes)
{
    return move(extent, offset, data, bytes, false);
}
