/* A file holds the code, the whole key and a checksum of both. It gets its name by a rename once it is
 * complete, so processes need no lock. Its modification time is that of its last use. */
#include "lib/jit/cache.h"

#include "lib/jit/eviction.h"

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum {
    LARGEST_FILE = 256 << 20,
    RECENT_SECONDS = 60
};

/* FNV-1a. */
uint64_t sw_cache_hash(uint64_t hash, const void *data, size_t size)
{
    const uint64_t basis = 0xCBF29CE484222325U;
    hash ^= basis;
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ ((const unsigned char *)data)[i]) * 0x100000001B3U;
    return hash ^ basis;
}

static bool path_of(const char *key, char path[PATH_MAX])
{
    static const char *const places[][2] = {{"SW_KERNEL_CACHE", ""},
                                            {"XDG_CACHE_HOME", "/starweave/kernels"},
                                            {"HOME", "/.cache/starweave/kernels"}};
    for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
        const char *root = secure_getenv(places[i][0]);
        if (root && *root)
            return snprintf(path, PATH_MAX, "%s%s/%016" PRIx64, root, places[i][1],
                            sw_cache_hash(0, key, strlen(key))) < PATH_MAX;
        if (root && i == 0)
            return false;
    }
    return false;
}

bool sw_read_own_file(const char *path, sw_bytes *contents)
{
    *contents = (sw_bytes){0};
    // Opening a pipe would otherwise wait for its writer.
    const int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return false;
    struct stat about;
    if (fstat(file, &about) == 0 && S_ISREG(about.st_mode) && about.st_uid == geteuid() &&
        about.st_size <= LARGEST_FILE)
        contents->data = calloc(1, (size_t)about.st_size + 1);
    if (contents->data && read(file, contents->data, (size_t)about.st_size) == about.st_size) {
        contents->size = (size_t)about.st_size;
    } else {
        free(contents->data);
        contents->data = NULL;
    }
    close(file);
    return contents->data != NULL;
}

static uint64_t checksum(const char *key, const sw_bytes *code)
{
    return sw_cache_hash(sw_cache_hash(0, code->data, code->size), key, strlen(key));
}

/* All the ranks of a job load a file at once, and only the first need write to the file system. */
static void note_use(const char *path)
{
    struct stat about;
    if (stat(path, &about) == 0 && labs(time(NULL) - about.st_mtime) > RECENT_SECONDS)
        utimensat(AT_FDCWD, path, NULL, 0);
}

bool sw_cache_load(const char *key, sw_bytes *code)
{
    char path[PATH_MAX];
    if (!path_of(key, path) || !sw_read_own_file(path, code))
        return false;
    const size_t key_size = strlen(key);
    if (code->size > key_size + sizeof(uint64_t)) {
        code->size -= key_size + sizeof(uint64_t);
        const uint64_t sum = checksum(key, code);
        if (memcmp(code->data + code->size, key, key_size) == 0 &&
            memcmp(code->data + code->size + key_size, &sum, sizeof sum) == 0) {
            note_use(path);
            return true;
        }
    }
    free(code->data);
    *code = (sw_bytes){0};
    return false;
}

static void make_folders(char *path)
{
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, S_IRWXU);
        *slash = '/';
    }
}

static bool write_all(int file, const void *data, size_t size)
{
    return write(file, data, size) == (ssize_t)size;
}

void sw_cache_store(const char *key, const sw_bytes *code)
{
    char path[PATH_MAX];
    char draft[PATH_MAX + sizeof ".XXXXXX"];
    if (!path_of(key, path))
        return;
    make_folders(path);
    snprintf(draft, sizeof draft, "%s.XXXXXX", path);
    const int file = mkostemp(draft, O_CLOEXEC);
    if (file < 0)
        return;
    const uint64_t sum = checksum(key, code);
    const bool written = write_all(file, code->data, code->size) && write_all(file, key, strlen(key)) &&
                         write_all(file, &sum, sizeof sum);
    // Of the ranks that compile one kernel at once, only the first need look through the folder.
    const bool is_new = access(path, F_OK) != 0;
    if (close(file) != 0 || !written || rename(draft, path) != 0) {
        unlink(draft);
    } else if (is_new) {
        *strrchr(path, '/') = '\0';
        sw_cache_evict(path, code->size + strlen(key) + sizeof sum);
    }
}
