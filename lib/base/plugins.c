#include "lib/base/plugins.h"

#include <dlfcn.h>
#include <link.h>
#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>

enum {
    PAGE_BITS = 12,
    KNOWN_PAGES = 512
};

/* Pages of the program, and of libraries that are kept. */
static atomic_uintptr_t known[KNOWN_PAGES];

typedef struct search {
    uintptr_t address;
    const char *name;
} search;

static int find_holder(struct dl_phdr_info *object, size_t size, void *context)
{
    (void)size;
    search *wanted = context;
    for (const ElfW(Phdr) *part = object->dlpi_phdr; part < object->dlpi_phdr + object->dlpi_phnum; part++)
        if (part->p_type == PT_LOAD && wanted->address - object->dlpi_addr - part->p_vaddr < part->p_memsz)
            wanted->name = object->dlpi_name;
    return wanted->name != NULL;
}

void sw_keep_loaded(const void *address)
{
    const uintptr_t page = (uintptr_t)address >> PAGE_BITS;
    if (!address || known[page % KNOWN_PAGES] == page)
        return;
    search wanted = {.address = (uintptr_t)address};
    if (!dl_iterate_phdr(find_holder, &wanted))
        return;
    // The program itself has no name.
    void *library = *wanted.name ? dlopen(wanted.name, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE) : NULL;
    if (library)
        dlclose(library);
    known[page % KNOWN_PAGES] = page;
}
