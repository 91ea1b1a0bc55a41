/* For tests of where memory is and what moves. */
#ifndef SW_TESTS_MEMORY_H
#define SW_TESTS_MEMORY_H

#include "tests/support/harness.h"

enum {
    KIB = 1024,
    MIB = 1024 * KIB
};

/* A queue of the test's runner. */
sw_queue *queue_with(sw_policy policy);

/* Creates `runner` and `queue` in a TEST_FRESH test. */
void open_runner(const sw_runner_options *options);

/* The bytes in the profile that went between places whose names start so, such as "host" and "cuda". */
uint64_t bytes_moved(const char *from, const char *to);

sw_memory_kind kind_of(const void *pointer);

/* `first`, `first + 1` and so on, from test_alloc(). */
int32_t *counting(int32_t first, size_t count);

#endif
