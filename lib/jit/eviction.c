/* Processes evict with no lock. They all go through the files in one order, and a reader keeps a file that it
 * has opened, so the worst that a race can cost is a compilation. */
#include "lib/jit/eviction.h"

#include <dirent.h>
#include <elf.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum {
    MOST_BYTES = 256 << 20,
    /* What eviction frees below the limit, and the most that a process adds before it looks again. */
    SLACK = MOST_BYTES / 8,
    ABANDONED_SECONDS = 60 * 60,
    NAME_LENGTH = 16
};

typedef struct entry {
    char name[NAME_LENGTH + 1];
    time_t used;
    size_t size;
} entry;

typedef struct listing {
    entry *entries;
    size_t count;
    size_t capacity;
    size_t bytes;
} listing;

/* The folder may be one that the user keeps other files in, so a name is not enough: the file must start as
 * an object file or PTX does. */
static void remove_code(int folder, const char *name)
{
    const int file = openat(folder, name, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return;
    char start[SELFMAG];
    const ssize_t size = read(file, start, sizeof start);
    close(file);
    if (size >= 0 && (memcmp(start, ELFMAG, (size_t)size) == 0 || memcmp(start, "//\n/", (size_t)size) == 0))
        unlinkat(folder, name, 0);
}

static void add_entry(listing *list, const char *name, const struct stat *about)
{
    if (list->count == list->capacity) {
        const size_t capacity = 2 * list->capacity + 1;
        entry *entries = realloc(list->entries, capacity * sizeof *entries);
        if (!entries)
            return;
        list->entries = entries;
        list->capacity = capacity;
    }
    entry *added = &list->entries[list->count++];
    *added = (entry){.used = about->st_mtime, .size = (size_t)about->st_size};
    memcpy(added->name, name, NAME_LENGTH);
    list->bytes += added->size;
}

static void visit(listing *list, int folder, const char *name)
{
    struct stat about;
    if (strspn(name, "0123456789abcdef") != NAME_LENGTH ||
        fstatat(folder, name, &about, AT_SYMLINK_NOFOLLOW) != 0 || !S_ISREG(about.st_mode) ||
        about.st_uid != geteuid())
        return;
    const char *suffix = name + NAME_LENGTH;
    if (!*suffix)
        add_entry(list, name, &about);
    else if (*suffix == '.' && strlen(suffix) == strlen(".XXXXXX") &&
             about.st_mtime < time(NULL) - ABANDONED_SECONDS)
        remove_code(folder, name);
}

static int compare_uses(const void *left, const void *right)
{
    const entry *a = left;
    const entry *b = right;
    return a->used == b->used ? strcmp(a->name, b->name) : a->used < b->used ? -1 : 1;
}

/* Returns the bytes that are left. */
static size_t evict(const char *path)
{
    DIR *folder = opendir(path);
    if (!folder)
        return 0;
    listing list = {0};
    // cppcheck-suppress readdirCalled ; no other thread has this stream
    for (const struct dirent *found; (found = readdir(folder));)
        visit(&list, dirfd(folder), found->d_name);
    if (list.bytes > MOST_BYTES) {
        qsort(list.entries, list.count, sizeof *list.entries, compare_uses);
        for (size_t i = 0; i < list.count && list.bytes > MOST_BYTES - SLACK; i++) {
            remove_code(dirfd(folder), list.entries[i].name);
            list.bytes -= list.entries[i].size;
        }
    }
    free(list.entries);
    closedir(folder);
    return list.bytes;
}

void sw_cache_evict(const char *folder, size_t added)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static char known_folder[PATH_MAX];
    static size_t room;
    pthread_mutex_lock(&lock);
    if (strcmp(folder, known_folder) == 0 && added <= room) {
        room -= added;
    } else {
        const size_t free_bytes = MOST_BYTES - evict(folder);
        room = free_bytes < SLACK ? free_bytes : SLACK;
        snprintf(known_folder, sizeof known_folder, "%s", folder);
    }
    pthread_mutex_unlock(&lock);
}
