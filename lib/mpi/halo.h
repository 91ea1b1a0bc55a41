/* What the rest of the library needs of halo plans. */
#ifndef SW_MPI_HALO_H
#define SW_MPI_HALO_H

#include "lib/mpi/comm.h"

/* Destroys the communicator's remaining plans. */
void sw_halos_destroy(sw_mpi_comm *comm);

#endif
