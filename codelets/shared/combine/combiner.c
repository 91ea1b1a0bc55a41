#include "codelets/shared/combine/combiner.h"

#include <string.h>

void sw_set_scalars(void *scalars, size_t count, size_t size, uint64_t bits)
{
    const union {
        uint8_t of_1;
        uint16_t of_2;
        uint32_t of_4;
        uint64_t of_8;
    } by_size[SW_SIZE_CLASSES] = {
        {.of_1 = (uint8_t)bits}, {.of_2 = (uint16_t)bits}, {.of_4 = (uint32_t)bits}, {.of_8 = bits}};
    const size_t bytes = count * size;
    if (bytes > 0)
        memcpy(scalars, &by_size[sw_size_class(size)], size);
    for (size_t done = size; done < bytes; done *= 2)
        memcpy((char *)scalars + done, scalars, sw_min(done, bytes - done));
}
