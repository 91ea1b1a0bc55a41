#include "codelets/base/stack.h"

#include <pthread.h>
#include <stdint.h>

/* The addresses at which a frame leaves enough below it. */
typedef struct roomy_part {
    bool is_known;
    uintptr_t lowest;
    uintptr_t end;
} roomy_part;

static roomy_part find_roomy_part(void)
{
    pthread_attr_t attributes;
    if (pthread_getattr_np(pthread_self(), &attributes) != 0)
        return (roomy_part){.is_known = true};
    void *bottom = NULL;
    size_t size = 0;
    size_t usual = 0;
    if (pthread_attr_getstack(&attributes, &bottom, &size) != 0)
        size = 0;
    pthread_attr_destroy(&attributes);
    pthread_attr_init(&attributes);
    pthread_attr_getstacksize(&attributes, &usual);
    pthread_attr_destroy(&attributes);
    return (roomy_part){true, (uintptr_t)bottom + usual / 2, (uintptr_t)bottom + size};
}

bool sw_stack_suits_kernels(void)
{
    static _Thread_local roomy_part part;
    if (!part.is_known)
        part = find_roomy_part();
    const uintptr_t frame = (uintptr_t)__builtin_frame_address(0);
    return frame >= part.lowest && frame < part.end;
}
