/* Tests that every rank runs at once. They are declared as in tests/support/harness.h, with no traits but
 * TEST_LONG, and the random generator gives every rank the same numbers. */
#ifndef SW_TESTS_MPI_RANKS_H
#define SW_TESTS_MPI_RANKS_H

#include "tests/support/harness.h"

#include <starweave/mpi.h>

/* On MPI_COMM_WORLD, and new for each test. Its runner destroys it. */
extern sw_mpi_comm *comm;
extern int rank;
extern int ranks;
/* In a ring. */
extern int left;
extern int right;

enum {
    /* So many 32-bit items travel outside their packet. */
    LARGE = 20000
};

#define NEEDS_RANKS(count)                                                                                   \
    do {                                                                                                     \
        if (ranks < (count))                                                                                 \
            SKIP("too few ranks");                                                                           \
    } while (0)

/* first, first + 1 and so on, from test_alloc(). */
int32_t *counting(int32_t first, size_t length);
sw_array *counting_array(int32_t first, size_t length);

/* Submits a gather into `array`, named "bad", that fails with "indexes[0] is 9". */
void spoil(sw_array *array);

#endif
