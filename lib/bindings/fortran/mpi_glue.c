/* The MPI library's functions that take a communicator, for Fortran's integer handles. */
#include <starweave/mpi.h>

sw_status sw_fortran_mpi_runner_create(int communicator, const sw_runner_options *options,
                                       sw_runner **runner);
sw_status sw_fortran_mpi_comm_create(sw_runner *runner, int communicator, const sw_mpi_comm_options *options,
                                     sw_mpi_comm **comm);

/* MPI_Comm_f2c() aborts while MPI is not running, which the library reports as an error instead. */
static MPI_Comm from_fortran(int communicator)
{
    int started = 0;
    int ended = 0;
    MPI_Initialized(&started);
    MPI_Finalized(&ended);
    return started && !ended ? MPI_Comm_f2c(communicator) : MPI_COMM_WORLD;
}

sw_status sw_fortran_mpi_runner_create(int communicator, const sw_runner_options *options, sw_runner **runner)
{
    return sw_mpi_runner_create(from_fortran(communicator), options, runner);
}

sw_status sw_fortran_mpi_comm_create(sw_runner *runner, int communicator, const sw_mpi_comm_options *options,
                                     sw_mpi_comm **comm)
{
    return sw_mpi_comm_create(runner, from_fortran(communicator), options, comm);
}
