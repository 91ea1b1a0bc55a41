!> Shapes with Fortran's own bounds and order.
program shapes
    use, intrinsic :: iso_c_binding
    use starweave
    use checks
    implicit none
    type(sw_runner) :: runner
    type(sw_queue) :: queue

    call sw_check(sw_runner_create(runner))
    call sw_check(sw_queue_create(runner, queue))
    call kernels_see_the_bounds_in_reverse()
    call pointers_take_the_bounds()
    call ok(sw_runner_destroy(runner))
    call finish()

contains

    subroutine kernels_see_the_bounds_in_reverse()
        integer, target :: u(-1:4, 0:2), v(-1:4, 0:2)
        integer :: expected(-1:4, 0:2), n
        integer(c_int64_t), allocatable :: lower(:), upper(:)
        type(sw_array) :: old, new
        type(sw_kernel) :: stencil
        type(sw_range) :: range

        u = reshape([(n*n, n=1, size(u))], shape(u))
        v = -7
        expected = v
        expected(0:3, 1:2) = u(-1:2, 1:2) + 1000*u(0:3, 0:1)
        call ok(sw_array_wrap(runner, u, old, width=1))
        call ok(sw_array_wrap(runner, v, new, width=1))
        call ok(sw_array_set_shape(old, lbound(u), ubound(u)))
        call ok(sw_array_set_shape(new, sw_range_2d(0, 3, -1, 5)))
        call ok(sw_kernel_create(sw_kernel_source(kind=SW_KERNEL_LOOP_2D, parameters='SW_OUT(int, v), SW_IN(int, u)', &
            body='SW_AT(v, i, j) = SW_AT(u, i, j - 1) + 1000 * SW_AT(u, i - 1, j);'), stencil))
        call ok(sw_for_range(queue, stencil, sw_range_of([0, 1], [3, 2]), [sw_arg(new), sw_arg(old)]))
        call ok(sw_queue_wait(queue))
        call expect(all(v == expected), 'a stencil over the interior')

        call ok(sw_array_get_shape(new, lower, upper))
        call expect(all(lower == lbound(v)) .and. all(upper == ubound(v)), 'the bounds')
        call ok(sw_array_get_shape(old, range))
        call expect(range%rank == 2 .and. all(range%begin(:2) == [0, -1]) .and. all(range%end(:2) == [3, 5]), 'the range')
        call fails(sw_array_set_shape(old, [1, 1], [2]), SW_ERROR_ARGUMENT, 'lower has 2 entries, but upper has 1')
        call fails(sw_array_set_shape(old, [1, 1, 1, 1], [2, 3, 3, 1]), SW_ERROR_ARGUMENT, 'rank 4')
        call fails(sw_array_set_shape(old, [1_c_int64_t], [17_c_int64_t]), SW_ERROR_LENGTH, 'the shape has 17 items')
        call ok(sw_array_clear_shape(old))
        call ok(sw_array_get_shape(old, lower, upper))
        call expect(size(lower) == 0 .and. size(upper) == 0, 'no shape')
        call ok(sw_array_destroy(old))
        call ok(sw_array_destroy(new))
    end subroutine

    subroutine pointers_take_the_bounds()
        type(sw_array) :: cells, pairs
        integer, pointer :: row(:), plane(:, :), cube(:, :, :), wide(:, :, :, :)
        integer :: n

        cells = array_of(runner, [(n, n=1, 24)])
        call fails(sw_array_acquire(cells, SW_READ, cube), SW_ERROR_ARGUMENT, 'no shape to match')
        call ok(sw_array_set_shape(cells, [-1, 0, 5], [0, 2, 8]))
        call ok(sw_array_acquire(cells, SW_READ, cube))
        call expect(all(lbound(cube) == [-1, 0, 5]) .and. cube(0, 1, 6) == 10, 'three dimensions')
        call ok(sw_array_try_acquire(cells, SW_READ, row))
        call expect(lbound(row, 1) == 1 .and. size(row) == 24, 'a pointer of another rank')
        call ok(sw_array_set_shape(cells, [0, -2], [5, 1]))
        call ok(sw_array_acquire(cells, SW_READ, plane))
        call expect(all(ubound(plane) == [5, 1]) .and. plane(1, -1) == 8, 'two dimensions')
        do n = 1, 3
            call ok(sw_array_release(cells))
        end do

        call ok(sw_array_create(runner, SW_I32, 2, 6, pairs))
        call ok(sw_array_set_shape(pairs, [0, 0, 0], [2, 1, 0]))
        call ok(sw_array_acquire(pairs, SW_WRITE, wide))
        call expect(all(lbound(wide) == [1, 0, 0, 0]) .and. all(shape(wide) == [2, 3, 2, 1]), 'wide items')
        call ok(sw_array_release(pairs))
    end subroutine
end program
