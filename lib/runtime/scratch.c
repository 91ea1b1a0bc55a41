/* Scratch memory for tasks. StarPU keeps one replica per worker of each handle, and may evict it. */
#include "lib/runtime/handle.h"

/* Two sizes per power of two, from 64 KiB. */
enum {
    SMALLEST_POWER = 16,
    CLASSES = 2 * (63 - SMALLEST_POWER)
};

static starpu_data_handle_t handles[CLASSES];

static size_t class_size(int size_class)
{
    return (size_t)(2 + size_class % 2) << (SMALLEST_POWER - 1 + size_class / 2);
}

static int class_of(size_t bytes)
{
    int size_class = 0;
    while (size_class < CLASSES - 1 && class_size(size_class) < bytes)
        size_class++;
    return size_class;
}

size_t sw_scratch_size(size_t bytes)
{
    return bytes ? class_size(class_of(bytes)) : 0;
}

starpu_data_handle_t sw_scratch_handle(size_t bytes)
{
    const int size_class = class_of(bytes);
    if (!handles[size_class])
        handles[size_class] = sw_buffer_register(&(sw_buffer){.bytes = class_size(size_class)}, -1, false);
    return handles[size_class];
}

void sw_scratch_teardown(void)
{
    for (int size_class = 0; size_class < CLASSES; size_class++) {
        if (handles[size_class])
            starpu_data_unregister_no_coherency(handles[size_class]);
        handles[size_class] = NULL;
    }
}
