/* What the rest of the library needs of halo plans. */
#ifndef SW_MPI_HALO_H
#define SW_MPI_HALO_H

#include "lib/mpi/comm.h"

/* Makes the plan refuse fields that have another shape, or none. */
void sw_halo_require_shape(sw_mpi_halo *halo, sw_range shape);

/* Destroys the communicator's remaining plans. */
void sw_halos_destroy(sw_mpi_comm *comm);

#endif
