/* A preloaded library that exaggerates NTP: the raw clock runs at half the rate of the adjusted one. */
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): the C library's names are reserved
__attribute__((visibility("default"))) int clock_gettime(clockid_t clock, struct timespec *now)
{
    const int status = (int)syscall(SYS_clock_gettime, clock, now);
    if (status == 0 && clock == CLOCK_MONOTONIC_RAW)
        *now = (struct timespec){now->tv_sec / 2, (now->tv_sec % 2 * 1000000000 + now->tv_nsec) / 2};
    return status;
}
