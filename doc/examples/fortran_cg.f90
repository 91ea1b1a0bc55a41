! Conjugate gradients in Fortran: the system, the arithmetic and the checksum of `starweave cg --no-replay`.
! Usage: fortran_cg [SIDE [MOST_STEPS [cg.kernels]]]
! The loops are the procedures below, which run on CPUs, or else the kernels in that file, which run on GPUs too.
module cg_loops
    use starweave
    implicit none
    private
    public :: multiply_tile, dot_tile, axpy_tile, xpay_tile
contains
    !> The eight partial sums are those of SW_FOR, so both forms give the same bits. Here and below, the
    !> parentheses keep the compiler from fusing a product with a sum.
    pure real(8) function row_product(length, values, columns, x) result(row)
        integer, intent(in) :: length, columns(length)
        real(8), intent(in) :: values(length), x(*)
        real(8) :: lanes(0:7)
        integer :: k, lane
        lanes = 0
        do k = 1, length - 7, 8
            !GCC$ unroll 8
            do lane = 0, 7
                lanes(lane) = lanes(lane) + (values(k + lane)*x(columns(k + lane)))
            end do
        end do
        !GCC$ unroll 7
        do lane = 0, 6
            if (k + lane <= length) lanes(lane) = lanes(lane) + (values(k + lane)*x(columns(k + lane)))
        end do
        row = ((lanes(0) + lanes(4)) + (lanes(2) + lanes(6))) + ((lanes(1) + lanes(5)) + (lanes(3) + lanes(7)))
    end function

    !> The loops take plain arrays, whose stride the compiler knows, and each tile's procedure passes them its part.
    pure subroutine multiply(n, y, starts, columns, values, x)
        integer, intent(in) :: n, starts(n + 1), columns(*)
        real(8), intent(out) :: y(n)
        real(8), intent(in) :: values(*), x(*)
        integer :: i
        do i = 1, n
            y(i) = row_product(starts(i + 1) - starts(i), values(starts(i)), columns(starts(i)), x)
        end do
    end subroutine

    pure subroutine dot(n, term, x, y)
        integer, intent(in) :: n
        real(8), intent(out) :: term(n)
        real(8), intent(in) :: x(n), y(n)
        integer :: i
        !GCC$ vector
        do i = 1, n
            term(i) = x(i)*y(i)
        end do
    end subroutine

    pure subroutine axpy(n, y, a, x)
        integer, intent(in) :: n
        real(8), intent(inout) :: y(n)
        real(8), intent(in) :: a, x(n)
        integer :: i
        !GCC$ vector
        do i = 1, n
            y(i) = y(i) + (a*x(i))
        end do
    end subroutine

    pure subroutine xpay(n, y, a, x)
        integer, intent(in) :: n
        real(8), intent(inout) :: y(n)
        real(8), intent(in) :: a, x(n)
        integer :: i
        !GCC$ vector
        do i = 1, n
            y(i) = x(i) + (a*y(i))
        end do
    end subroutine

    pure integer function length_of(tile)
        type(sw_tile), intent(in) :: tile
        length_of = int(tile%upper(1) - tile%lower(1) + 1)
    end function

    recursive subroutine multiply_tile(tile)
        type(sw_tile), intent(in) :: tile
        real(8), pointer, contiguous :: y(:), values(:), x(:)
        integer, pointer, contiguous :: starts(:), columns(:)
        call sw_tile_get(tile, 1, y)
        call sw_tile_get(tile, 2, starts)
        call sw_tile_get(tile, 3, columns)
        call sw_tile_get(tile, 4, values)
        call sw_tile_get(tile, 5, x)
        call multiply(length_of(tile), y(tile%lower(1):), starts(tile%lower(1):), columns, values, x)
    end subroutine

    recursive subroutine dot_tile(tile)
        type(sw_tile), intent(in) :: tile
        real(8), pointer, contiguous :: term(:), x(:), y(:)
        call sw_tile_get(tile, 1, term)
        call sw_tile_get(tile, 2, x)
        call sw_tile_get(tile, 3, y)
        call dot(length_of(tile), term, x(tile%lower(1):), y(tile%lower(1):))
    end subroutine

    recursive subroutine axpy_tile(tile)
        type(sw_tile), intent(in) :: tile
        real(8), pointer, contiguous :: y(:), x(:)
        real(8) :: a
        call sw_tile_get(tile, 1, y)
        call sw_tile_get(tile, 2, a)
        call sw_tile_get(tile, 3, x)
        call axpy(length_of(tile), y(tile%lower(1):), a, x(tile%lower(1):))
    end subroutine

    recursive subroutine xpay_tile(tile)
        type(sw_tile), intent(in) :: tile
        real(8), pointer, contiguous :: y(:), x(:)
        real(8) :: a
        call sw_tile_get(tile, 1, y)
        call sw_tile_get(tile, 2, a)
        call sw_tile_get(tile, 3, x)
        call xpay(length_of(tile), y(tile%lower(1):), a, x(tile%lower(1):))
    end subroutine
end module

program fortran_cg
    use starweave
    use cg_loops
    implicit none
    integer, allocatable, target, save :: row_starts(:), row_columns(:)
    real(8), allocatable, target, save :: row_values(:), right_side(:)
    type(sw_runner) :: runner
    type(sw_queue) :: queue
    type(sw_array) :: starts, columns, values, b, x, r, p, q, total
    type(sw_kernel) :: multiply, dot, axpy, xpay
    integer :: side, most_steps, steps
    integer(8) :: started, ended, ticks_per_second
    real(8) :: rr ! the residual's square

    side = number_argument(1, 16)
    most_steps = number_argument(2, 2000)
    call assemble()
    call make_kernels()
    call make_arrays()
    call start()
    steps = solve(10) ! compiles the kernels for a GPU, which is not to be timed
    call start()
    call system_clock(started, ticks_per_second)
    steps = solve(most_steps)
    call system_clock(ended)
    call report(real(ended - started, 8)/real(ticks_per_second, 8))
    call sw_check(sw_runner_destroy(runner))

contains

    subroutine make_kernels()
        character(4096) :: path
        call get_command_argument(3, path)
        if (path == '') then
            call sw_check(sw_kernel_create(multiply_tile, 'multiply', 'out(y), in(starts, columns, values, x)', multiply))
            call sw_check(sw_kernel_create(dot_tile, 'dot', 'sum(term), in(x, y)', dot))
            call sw_check(sw_kernel_create(axpy_tile, 'axpy', 'inout(y), value(a), in(x)', axpy))
            call sw_check(sw_kernel_create(xpay_tile, 'xpay', 'inout(y), value(a), in(x)', xpay))
        else
            call sw_check(sw_kernel_load(path, 'multiply', multiply))
            call sw_check(sw_kernel_load(path, 'dot', dot))
            call sw_check(sw_kernel_load(path, 'axpy', axpy))
            call sw_check(sw_kernel_load(path, 'xpay', xpay))
        end if
    end subroutine

    subroutine make_arrays()
        call sw_check(sw_runner_create(runner))
        call sw_check(sw_queue_create(runner, queue))
        call sw_check(sw_array_wrap(runner, row_starts, starts))
        call sw_check(sw_array_wrap(runner, row_columns, columns))
        call sw_check(sw_array_wrap(runner, row_values, values))
        call sw_check(sw_array_wrap(runner, right_side, b))
        call move_to_library(starts, SW_I32, size(row_starts))
        call move_to_library(columns, SW_I32, size(row_columns))
        call move_to_library(values, SW_F64, size(row_values))
        call sw_check(sw_array_create(runner, SW_F64, 1, side**3, x))
        call sw_check(sw_array_create(runner, SW_F64, 1, side**3, r))
        call sw_check(sw_array_create(runner, SW_F64, 1, side**3, p))
        call sw_check(sw_array_create(runner, SW_F64, 1, side**3, q))
        call sw_check(sw_array_create(runner, SW_F64, 1, 1, total))
    end subroutine

    !> The library's own memory has huge pages on the host, and stays on a GPU across waits.
    subroutine move_to_library(array, scalar, length)
        type(sw_array), intent(inout) :: array
        integer, intent(in) :: scalar, length
        type(sw_array) :: copy
        call sw_check(sw_array_create(runner, scalar, 1, length, copy))
        call sw_check(sw_copy(queue, copy, array))
        call sw_check(sw_array_destroy(array))
        array = copy
    end subroutine

    real(8) function inner_product(u, v)
        type(sw_array), intent(in) :: u, v
        call sw_check(sw_for_each(queue, dot, u, [sw_arg(total), sw_arg(u), sw_arg(v)]))
        call sw_check(sw_array_read(total, 1, 1, inner_product))
    end function

    subroutine start()
        call sw_check(sw_fill(queue, x, 0d0))
        call sw_check(sw_copy(queue, r, b))
        call sw_check(sw_copy(queue, p, b))
        rr = inner_product(r, r)
    end subroutine

    !> Tests for convergence after every ten steps, and returns how many it took.
    integer function solve(most) result(taken)
        integer, intent(in) :: most
        real(8) :: enough, alpha, before
        enough = 1d-20*rr
        do taken = 0, most - 1
            if (mod(taken, 10) == 0 .and. rr < enough) exit
            call sw_check(sw_for_each(queue, multiply, p, &
                                      [sw_arg(q), sw_arg(starts), sw_arg(columns), sw_arg(values), sw_arg(p)]))
            alpha = quotient(rr, inner_product(p, q))
            call sw_check(sw_for_each(queue, axpy, x, [sw_arg(x), sw_value(alpha), sw_arg(p)]))
            call sw_check(sw_for_each(queue, axpy, r, [sw_arg(r), sw_value(-alpha), sw_arg(q)]))
            before = rr
            rr = inner_product(r, r)
            call sw_check(sw_for_each(queue, xpay, p, [sw_arg(p), sw_value(quotient(rr, before)), sw_arg(r)]))
        end do
        call sw_check(sw_queue_wait(queue))
    end function

    !> An exact solution leaves nothing to divide by.
    real(8) function quotient(top, bottom)
        real(8), intent(in) :: top, bottom
        quotient = 0
        if (bottom > 0) quotient = top/bottom
    end function

    elemental real(8) function solution(row)
        integer, intent(in) :: row
        solution = 1 + real(ibits((row - 1)*2654435761_8, 24, 8), 8)/256
    end function

    !> Each point of a cube has a row, with 26 on the diagonal and -1 for each of its neighbours.
    subroutine assemble()
        integer :: row, near, k, at(3)
        allocate (row_starts(side**3 + 1), row_columns((3*side - 2)**3), row_values((3*side - 2)**3))
        allocate (right_side(side**3), source=0d0)
        k = 1
        do row = 1, side**3
            row_starts(row) = k
            do near = 0, 26
                at = mod((row - 1)/side**[0, 1, 2], side) + mod(near/[1, 3, 9], 3) - 1
                if (any(at < 0 .or. at == side)) cycle
                row_columns(k) = 1 + sum(at*side**[0, 1, 2])
                row_values(k) = merge(26, -1, row_columns(k) == row)
                right_side(row) = right_side(row) + row_values(k)*solution(row_columns(k))
                k = k + 1
            end do
        end do
        row_starts(side**3 + 1) = k
    end subroutine

    !> The product must wrap around, which a Fortran integer may not, so it is taken in a wider kind.
    integer(8) function added(checksum, number)
        integer(8), intent(in) :: checksum
        real(8), intent(in) :: number
        integer, parameter :: wide = selected_int_kind(38)
        integer(wide), parameter :: modulus = 2_wide**64, factor = 11400714819323198485_wide - modulus
        added = int(modulo((ieor(checksum, transfer(number, checksum)) + 1_wide)*factor + modulus/2, modulus) - modulus/2, 8)
        added = ieor(added, shiftr(added, 32))
    end function

    subroutine report(seconds)
        real(8), intent(in) :: seconds
        real(8), pointer :: unknowns(:)
        real(8) :: error
        integer(8) :: checksum
        integer :: row
        checksum = 0
        error = 0
        call sw_check(sw_array_acquire(x, SW_READ, unknowns))
        do row = 1, size(unknowns)
            checksum = added(checksum, unknowns(row))
            error = max(error, abs(unknowns(row) - solution(row)))
        end do
        call sw_check(sw_array_release(x))
        print '(i0, " steps in", f8.4, " s, ", f0.1, " us each")', steps, seconds, 1d6*seconds/steps
        print '("largest error", es9.2, "; checksum ", z16.16)', error, added(checksum, rr)
        if (steps < most_steps .and. error > 1d-6) error stop 1
    end subroutine

    integer function number_argument(position, default) result(number)
        integer, intent(in) :: position, default
        character(20) :: word
        call get_command_argument(position, word)
        number = default
        if (word /= '') read (word, *) number
    end function
end program
