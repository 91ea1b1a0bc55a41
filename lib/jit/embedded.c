#include "lib/jit/embedded.h"

#include "lib/jit/cache.h"

#include <string.h>

const sw_embedded_file sw_embedded_files[] = {
#include "lib/jit/embedded.inc"
};

const size_t sw_embedded_count = sizeof sw_embedded_files / sizeof *sw_embedded_files;

uint64_t sw_embedded_hash(void)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < sw_embedded_count; i++)
        hash = sw_cache_hash(hash, sw_embedded_files[i].text, strlen(sw_embedded_files[i].text));
    return hash;
}
