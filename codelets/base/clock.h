/* The library's clock. */
#ifndef SW_BASE_CLOCK_H
#define SW_BASE_CLOCK_H

#include <stdint.h>
#include <time.h>

/* It is the one behind StarPU 1.4's starpu_timing_now(), so the two never drift apart. Unlike that, it does
 * not jump when StarPU is restarted. */
static inline int64_t sw_clock_nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

/* For a wait on CLOCK_MONOTONIC that ends so many nanoseconds from now. */
static inline struct timespec sw_clock_deadline(int64_t nanoseconds)
{
    const int64_t until = sw_clock_nanoseconds() + nanoseconds;
    return (struct timespec){until / 1000000000, until % 1000000000};
}

static inline double sw_clock_microseconds(void)
{
    return (double)sw_clock_nanoseconds() * 1e-3;
}

#endif
