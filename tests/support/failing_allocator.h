/* Makes the library's own allocations fail, and nobody else's: StarPU aborts when one of its own does. */
#ifndef SW_TESTS_FAILING_ALLOCATOR_H
#define SW_TESTS_FAILING_ALLOCATOR_H

#include <stdbool.h>

/* Lets `successes` allocations through, from any thread, and fails the next one. */
void allocator_fail_after(long successes);

/* Stops that, and says whether the failure has happened. */
bool allocator_has_failed(void);

#endif
