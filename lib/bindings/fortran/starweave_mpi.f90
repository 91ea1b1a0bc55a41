!> The starweave module with the MPI library. A communicator is MPI's integer handle.
module starweave_mpi
    use starweave
    use starweave_mpi_types
    use starweave_mpi_calls
    implicit none
end module
