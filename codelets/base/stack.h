/* A kernel may have large local arrays, and an application's thread or coroutine a small stack. */
#ifndef SW_BASE_STACK_H
#define SW_BASE_STACK_H

#include <stdbool.h>

/* Whether the caller has at least half as much stack left as a worker starts with. */
bool sw_stack_suits_kernels(void);

#endif
