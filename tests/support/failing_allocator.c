/* This redirects the entries of libstarweave's own import table. */
#include "tests/support/failing_allocator.h"

#include <errno.h>
#include <link.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static atomic_long remaining = -1;
static atomic_bool failed;

static bool fails(void)
{
    if (remaining < 0 || remaining-- != 0)
        return false;
    failed = true;
    errno = ENOMEM;
    return true;
}

static void *failing_malloc(size_t size)
{
    return fails() ? NULL : malloc(size);
}

static void *failing_calloc(size_t count, size_t size)
{
    return fails() ? NULL : calloc(count, size);
}

static void *failing_realloc(void *memory, size_t size)
{
    return fails() ? NULL : realloc(memory, size);
}

static void *failing_reallocarray(void *memory, size_t count, size_t size)
{
    return fails() ? NULL : reallocarray(memory, count, size);
}

static void *failing_aligned_alloc(size_t alignment, size_t size)
{
    return fails() ? NULL : aligned_alloc(alignment, size);
}

static int failing_posix_memalign(void **memory, size_t alignment, size_t size)
{
    return fails() ? ENOMEM : posix_memalign(memory, alignment, size);
}

static char *failing_strdup(const char *text)
{
    return fails() ? NULL : strdup(text);
}

static FILE *failing_open_memstream(char **text, size_t *size)
{
    return fails() ? NULL : open_memstream(text, size);
}

__attribute__((format(printf, 2, 0))) static int failing_vasprintf(char **text, const char *format,
                                                                   va_list arguments)
{
    return fails() ? -1 : vasprintf(text, format, arguments);
}

__attribute__((format(printf, 2, 3))) static int failing_asprintf(char **text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const int length = failing_vasprintf(text, format, arguments);
    va_end(arguments);
    return length;
}

typedef void any_function(void);

static void redirect(const char *name, any_function **entry)
{
#define FAILING(function)                                                                                    \
    {                                                                                                        \
#function, (any_function *)failing_##function                                                        \
    }
    static const struct {
        const char *name;
        any_function *function;
    } replacements[] = {FAILING(malloc),       FAILING(calloc),         FAILING(realloc),
                        FAILING(reallocarray), FAILING(aligned_alloc),  FAILING(posix_memalign),
                        FAILING(strdup),       FAILING(open_memstream), FAILING(vasprintf),
                        FAILING(asprintf)};
#undef FAILING
    const size_t page = (size_t)getpagesize();
    for (size_t i = 0; i < sizeof replacements / sizeof *replacements; i++) {
        if (strcmp(name, replacements[i].name) != 0)
            continue;
        if (mprotect((char *)entry - (uintptr_t)entry % page, page, PROT_READ | PROT_WRITE) != 0)
            abort();
        *entry = replacements[i].function;
    }
}

static void redirect_imports(const struct link_map *library)
{
    uintptr_t values[DT_NUM] = {0};
    for (const ElfW(Dyn) *entry = library->l_ld; entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag < DT_NUM)
            values[entry->d_tag] = entry->d_un.d_ptr;
    const ElfW(Rela) *imports = (const ElfW(Rela) *)values[DT_JMPREL];
    const ElfW(Sym) *symbols = (const ElfW(Sym) *)values[DT_SYMTAB];
    for (size_t i = 0; i < values[DT_PLTRELSZ] / sizeof *imports; i++)
        redirect((const char *)values[DT_STRTAB] + symbols[ELF64_R_SYM(imports[i].r_info)].st_name,
                 (any_function **)(library->l_addr + imports[i].r_offset));
}

/* Before any thread can be calling through those entries. */
__attribute__((constructor)) static void install(void)
{
    for (const struct link_map *library = _r_debug.r_map; library; library = library->l_next)
        if (strstr(library->l_name, "/libstarweave.so"))
            redirect_imports(library);
}

void allocator_fail_after(long successes)
{
    failed = false;
    remaining = successes;
}

bool allocator_has_failed(void)
{
    remaining = -1;
    return failed;
}
