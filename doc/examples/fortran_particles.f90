!> Lets particles fall, and drops those that reach the ground. The length never comes to the host between steps.
program fortran_particles
    use, intrinsic :: iso_fortran_env, only: real64
    use starweave
    implicit none
    integer, parameter :: n = 1000
    real(real64), target :: position(3, n)
    integer, pointer :: left(:)
    type(sw_runner) :: runner
    type(sw_queue) :: queue
    type(sw_array) :: positions, ids
    type(sw_kernel) :: fall
    integer :: i, step

    position = 0
    position(3, :) = [(i, i=1, n)]
    call sw_check(sw_runner_create(runner))
    call sw_check(sw_queue_create(runner, queue))
    call sw_check(sw_array_wrap(runner, position, positions))
    call sw_check(sw_array_create(runner, SW_I32, 1, n, ids))
    call sw_check(sw_iota(queue, ids))
    call sw_check(sw_kernel_create(sw_kernel_source(parameters='SW_INOUT(double[3], x), SW_VALUE(double, drop)', &
                                                    body='x[i][2] -= drop;'), fall))

    do step = 1, 10
        call sw_check(sw_for_each(queue, fall, positions, [sw_arg(positions), sw_value(25.0_real64)]))
        call sw_check(sw_filter_many(queue, [positions, ids], [positions, ids], &
                                     sw_where_component(positions, 3, SW_GT, 0.0_real64)))
    end do

    call sw_check(sw_array_acquire(ids, SW_READ, left))
    print '(i0, " particles are left, from number ", i0)', size(left), left(1)
    if (size(left) /= 750 .or. left(1) /= 251) error stop 'wrong particles'
    call sw_check(sw_array_release(ids))
    call sw_check(sw_runner_destroy(runner))
    if (position(3, 1) /= 1) error stop 'wrong height'
end program
