!> Ranks exchange ghost cells, pass their cells round a ring, and add them up. Any number of ranks will do.
program fortran_ring
    use, intrinsic :: iso_fortran_env, only: real64
    use mpi
    use starweave_mpi
    implicit none
    real(real64), target :: u(0:3) ! two cells between two ghosts
    integer, target :: first(1) = 2, last(1) = 3, below(1) = 1, above(1) = 4, owners(4)
    real(real64), pointer :: got(:)
    type(sw_runner) :: runner
    type(sw_queue) :: queue
    type(sw_mpi_comm) :: comm
    type(sw_mpi_halo) :: halo
    type(sw_mpi_neighbour) :: neighbours(2)
    type(sw_array) :: field, other
    integer :: rank, ranks, left, right, line, provided, failure

    call MPI_Init_thread(MPI_THREAD_MULTIPLE, provided, failure)
    call MPI_Comm_rank(MPI_COMM_WORLD, rank, failure)
    call MPI_Comm_size(MPI_COMM_WORLD, ranks, failure)
    left = modulo(rank - 1, ranks)
    right = modulo(rank + 1, ranks)
    u = [-1, 10*rank + 1, 10*rank + 2, -1]

    call sw_check(sw_mpi_runner_create(MPI_COMM_WORLD, runner))
    call MPI_Cart_create(MPI_COMM_WORLD, 1, [ranks], [.false.], .false., line, failure)
    call sw_check(sw_mpi_comm_create(runner, line, comm))
    call sw_check(sw_queue_create(runner, queue))
    call sw_check(sw_array_wrap(runner, u, field))
    call sw_check(sw_array_create(runner, SW_F64, 1, 4, other))

    ! The mesh is open: the first and the last rank have one neighbour each.
    call sw_check(sw_array_set_shape(field, [0], [3]))
    call sw_check(sw_mpi_halo_create_cartesian(comm, sw_range_of([0], [3]), sw_range_of([1], [2]), 1, SW_MPI_STAR, halo))
    call sw_check(sw_mpi_halo_exchange(queue, halo, [field]))
    call sw_check(sw_array_acquire(field, SW_READ))
    if (any([u(0), u(3)] /= merge([10*left + 2, 10*right + 1], -1, [rank > 0, right > 0]))) error stop 'wrong ghosts'
    call sw_check(sw_array_release(field))

    ! The same plan from lists.
    neighbours = [sw_mpi_neighbour(merge(left, MPI_PROC_NULL, rank > 0), list(first), list(below)), &
                  sw_mpi_neighbour(merge(right, MPI_PROC_NULL, right > 0), list(last), list(above))]
    call sw_check(sw_mpi_halo_create(comm, neighbours, halo))
    call sw_check(sw_mpi_halo_exchange(queue, halo, [field]))

    call sw_check(sw_mpi_send(queue, comm, field, right, tag=7))
    call sw_check(sw_mpi_receive(queue, comm, other, left, tag=7))
    call sw_check(sw_mpi_all_reduce(queue, comm, other, other, SW_SUM))
    call sw_check(sw_array_acquire(other, SW_READ, got))
    if (got(2) /= 5*ranks*(ranks - 1) + ranks) error stop 'wrong sum'
    call sw_check(sw_array_release(other))

    ! Rank 0 takes all ranks' copies of that sum.
    owners = 0
    call sw_check(sw_mpi_migrate(queue, comm, [other], list(owners)))
    call sw_check(sw_array_acquire(other, SW_READ, got))
    if (size(got) /= merge(4*ranks, 0, rank == 0)) error stop 'wrong migration'
    call sw_check(sw_array_release(other))

    call sw_check(sw_runner_destroy(runner))
    call MPI_Finalize(failure)

contains

    type(sw_array) function list(indexes)
        integer, intent(in), target :: indexes(:)
        call sw_check(sw_array_wrap(runner, indexes, list))
    end function
end program
