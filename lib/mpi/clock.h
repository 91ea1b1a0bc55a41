/* One clock for the timelines of all ranks. */
#ifndef SW_MPI_CLOCK_H
#define SW_MPI_CLOCK_H

#include <mpi.h>
#include <stdint.h>

/* Collective, on a communicator that nothing else uses yet. Tells this rank's timelines its rank and the
 * job's time, and returns a number that all ranks share, and no other communicator is likely to. */
uint64_t sw_clocks_compare(MPI_Comm communicator);

#endif
