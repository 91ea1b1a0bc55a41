!> Wrapping and acquiring Fortran arrays.
program arrays
    use, intrinsic :: iso_c_binding
    use starweave
    use checks
    implicit none
    type, bind(C) :: particle
        real(c_double) :: x, y
    end type
    type(sw_runner) :: runner
    type(sw_queue) :: queue

    call sw_check(sw_runner_create(runner))
    call sw_check(sw_queue_create(runner, queue))
    call infers_types()
    call infers_widths()
    call refuses_what_is_not_contiguous()
    call refuses_components()
    call wraps_through_dummies()
    call acquires_pointers()
    call checks_items()
    call takes_items_of_small_elements()
    call wraps_derived_types()
    call ok(sw_runner_destroy(runner))
    call finish()

contains

    !> Expects that description, and destroys the array.
    subroutine expect_array(array, scalar, width, length, what)
        type(sw_array), intent(in) :: array
        integer, intent(in) :: scalar, width, length
        character(*), intent(in) :: what
        type(sw_array_info) :: info
        integer(c_size_t) :: items
        call ok(sw_array_get_info(array, info))
        call ok(sw_array_length(array, items))
        call expect(info%scalar == scalar .and. info%width == width .and. items == length .and. info%index_base == 1, what)
        call ok(sw_array_destroy(array))
    end subroutine

    subroutine infers_types()
        integer(c_int8_t), target :: i8(3)
        integer(c_int16_t), target :: i16(3)
        integer, target :: i32(3)
        integer(c_int64_t), target :: i64(3)
        real, target :: f32(3)
        double precision, target :: f64(3)
        complex, target :: c32(3)
        complex(c_double), target :: c64(3)
        logical, target :: flags(3)
        logical(c_bool), target :: bools(3)
        type(sw_array) :: a(10)
        integer, parameter :: scalars(10) = [SW_I8, SW_I16, SW_I32, SW_I64, SW_F32, SW_F64, SW_F32, SW_F64, SW_I32, SW_I8]
        integer :: n
        call ok(sw_array_wrap(runner, i8, a(1)))
        call ok(sw_array_wrap(runner, i16, a(2)))
        call ok(sw_array_wrap(runner, i32, a(3)))
        call ok(sw_array_wrap(runner, i64, a(4)))
        call ok(sw_array_wrap(runner, f32, a(5)))
        call ok(sw_array_wrap(runner, f64, a(6)))
        call ok(sw_array_wrap(runner, c32, a(7)))
        call ok(sw_array_wrap(runner, c64, a(8)))
        call ok(sw_array_wrap(runner, flags, a(9)))
        call ok(sw_array_wrap(runner, bools, a(10)))
        call ok(sw_fill(queue, a(2), 300_c_int16_t))
        call ok(sw_fill(queue, a(8), (1d0, -2d0)))
        call ok(sw_fill(queue, a(9), .true.))
        do n = 1, size(a)
            call expect_array(a(n), scalars(n), merge(2, 1, n == 7 .or. n == 8), 3, 'the type of '//sw_scalar_name(scalars(n)))
        end do
        call expect(all(i16 == 300) .and. all(c64 == (1d0, -2d0)) .and. all(flags), 'filled variables')
    end subroutine

    subroutine infers_widths()
        real, target :: vectors(3, 5), tensors(3, 3, -1:2), blocks(2, 3, 4, 5), none(3, 0)
        type(sw_array) :: a
        call ok(sw_array_wrap(runner, vectors, a))
        call expect_array(a, SW_F32, 3, 5, 'rank 2')
        call ok(sw_array_wrap(runner, tensors, a))
        call expect_array(a, SW_F32, 9, 4, 'rank 3')
        call ok(sw_array_wrap(runner, blocks, a))
        call expect_array(a, SW_F32, 24, 5, 'rank 4')
        call ok(sw_array_wrap(runner, none, a))
        call expect_array(a, SW_F32, 3, 0, 'no items')
        call ok(sw_array_wrap(runner, vectors, a, width=1, options=sw_wrap_options()))
        call expect_array(a, SW_F32, 1, 15, 'a given width')
        call fails(sw_array_wrap(runner, vectors, a, width=2), SW_ERROR_ARGUMENT, '15 scalars, which do not make items')
        call fails(sw_array_wrap(runner, vectors, a, width=0), SW_ERROR_ARGUMENT, 'the width is 0')

        vectors = 0
        call ok(sw_array_wrap(runner, vectors(:, 2:3), a))
        call ok(sw_fill(queue, a, [1., 2., 3.]))
        call expect_array(a, SW_F32, 3, 2, 'a contiguous section')
        call expect(all(sum(vectors, 1) == [0, 6, 6, 0, 0]) .and. all(vectors(:, 3) == [1, 2, 3]), 'the section alone')
    end subroutine

    subroutine refuses_what_is_not_contiguous()
        real, target :: grid(4, 5)
        type(particle), target :: particles(4)
        real(c_double), pointer :: heights(:)
        real, allocatable, target :: unallocated(:)
        type(sw_array) :: a
        heights => particles%y
        call fails(sw_array_wrap(runner, grid(2, :), a), SW_ERROR_ARGUMENT, 'sw_array_wrap: data is not contiguous')
        call fails(sw_array_wrap(runner, grid(1:2, :), a), SW_ERROR_ARGUMENT, 'not contiguous')
        call fails(sw_array_wrap(runner, grid(::2, 1), a), SW_ERROR_ARGUMENT, 'not contiguous')
        call fails(sw_array_wrap(runner, grid(4:1:-1, 1), a), SW_ERROR_ARGUMENT, 'not contiguous')
        call fails(sw_array_wrap(runner, particles%y, a), SW_ERROR_ARGUMENT, 'not contiguous')
        call fails(sw_array_wrap(runner, heights, a), SW_ERROR_ARGUMENT, 'not contiguous')
        call fails(sw_array_wrap(runner, unallocated, a), SW_ERROR_ARGUMENT, 'not allocated')
    end subroutine

    !> gfortran passes each of these with the address of the wrong component, or as if it had no gaps.
    subroutine refuses_components()
        type(particle), target :: particles(2), grid(2, 2)
        complex(c_double), target :: numbers(1)
        real(c_double), target :: pairs(2, 3)
        type(sw_array) :: a
        particles = [particle(1, 2), particle(3, 4)]
        call fails(sw_array_wrap(runner, particles(2:2)%y, a), SW_ERROR_ARGUMENT, 'not contiguous')
        call fails(sw_array_wrap(runner, grid(1:1, 2:2)%y, a), SW_ERROR_ARGUMENT, 'not contiguous')
        call fails(sw_array_wrap(runner, numbers%im, a), SW_ERROR_ARGUMENT, 'not contiguous')
        call fails(wrap_pointer(particles%y, a), SW_ERROR_ARGUMENT, 'not contiguous')
        associate (section => particles%y)
            call fails(sw_array_wrap(runner, section, a), SW_ERROR_ARGUMENT, 'not contiguous')
        end associate

        call ok(sw_array_wrap(runner, pairs, a))
        call right_or_refused(sw_fill(queue, a, particles%y), a, [2d0, 4d0])
        call ok(sw_fill(queue, a, particles(2:2)))
        call expect_first_item(a, [3d0, 4d0])
        call ok(sw_array_destroy(a))
        call ok(sw_array_create(runner, SW_F64, 4, 1, a))
        grid = reshape([particle(1, 2), particle(3, 4), particle(5, 6), particle(7, 8)], [2, 2])
        call right_or_refused(sw_fill(queue, a, grid(1, :)), a, [1d0, 2d0, 5d0, 6d0])
        call ok(sw_array_destroy(a))
    end subroutine

    !> Newer compilers pass a copy of such an item, which serves.
    subroutine right_or_refused(status, array, item)
        integer, intent(in) :: status
        type(sw_array), intent(in) :: array
        real(c_double), intent(in) :: item(:)
        if (status == SW_OK) then
            call expect_first_item(array, item)
        else
            call fails(status, SW_ERROR_ARGUMENT, 'item is not contiguous')
        end if
    end subroutine

    subroutine expect_first_item(array, item)
        type(sw_array), intent(in) :: array
        real(c_double), intent(in) :: item(:)
        real(c_double), pointer :: items(:, :)
        call sw_check(sw_array_acquire(array, SW_READ, items))
        call expect(all(items(:, 1) == item), 'the item that was passed')
        call ok(sw_array_release(array))
    end subroutine

    integer function wrap_pointer(field, array)
        real(c_double), pointer, intent(in), asynchronous :: field(:)
        type(sw_array), intent(out) :: array
        wrap_pointer = sw_array_wrap(runner, field, array)
    end function

    integer function wrap_assumed_shape(field, array)
        real(c_double), target, intent(inout) :: field(:)
        type(sw_array), intent(out) :: array
        wrap_assumed_shape = sw_array_wrap(runner, field, array)
    end function

    subroutine wraps_through_dummies()
        real(c_double), target :: grid(0:2, 3)
        type(sw_array) :: a, b
        grid = 0
        call fails(wrap_pointer(grid(1, :), a), SW_ERROR_ARGUMENT, 'not contiguous')
        call fails(wrap_assumed_shape(grid(1, :), a), SW_ERROR_ARGUMENT, 'not contiguous')
        call ok(wrap_pointer(grid(:, 1), a))
        call ok(wrap_assumed_shape(grid(:, 3), b))
        call ok(sw_fill(queue, a, 1d0))
        call ok(sw_fill(queue, b, 2d0))
        call ok(sw_array_destroy(a))
        call ok(sw_array_destroy(b))
        call expect(all(sum(grid, 1) == [3, 0, 6]), 'columns wrapped by a procedure that has returned')
    end subroutine

    subroutine acquires_pointers()
        type(sw_array) :: a, nothing
        real(c_double), pointer :: items(:, :), flat(:)
        complex(c_double), pointer :: numbers(:)
        real, pointer :: singles(:)
        integer(c_int8_t), pointer :: bytes(:)
        integer(c_size_t) :: length
        call ok(sw_array_create(runner, SW_F64, 2, 4_c_int64_t, a))
        call fails(sw_array_acquire(a, SW_READ, items), SW_ERROR_UNWRITTEN, 'sw_array_acquire')
        call expect(.not. associated(items), 'no pointer after a failure')
        call ok(sw_array_acquire(a, SW_WRITE, items))
        items = reshape([1, 2, 3, 4, 5, 6, 7, 8], [2, 4])
        call ok(sw_array_release_length(a, 3))

        call ok(sw_array_acquire(a, SW_READ, flat))
        call ok(sw_array_try_acquire(a, SW_READ, numbers))
        call expect(size(flat) == 6 .and. all(flat == [1, 2, 3, 4, 5, 6]), 'the live scalars')
        call expect(size(numbers) == 3 .and. numbers(2) == (3, 4), 'the same as complex numbers')
        call ok(sw_array_release(a))
        call ok(sw_array_release(a))
        call ok(sw_array_acquire(a, SW_READ_WRITE, items, length, whole=.true.))
        call expect(all(shape(items) == [2, 4]) .and. length == 3, 'the whole capacity')
        call ok(sw_array_release(a))

        call fails(sw_array_acquire(a, SW_READ, singles), SW_ERROR_TYPE, 'data is f32, but the array holds f64')
        call fails(sw_array_acquire(a, SW_READ, flat, whole=.true.), SW_ERROR_ARGUMENT, 'only for writing')
        call fails(sw_array_try_acquire(nothing, SW_READ, flat), SW_ERROR_ARGUMENT, 'sw_array_try_acquire: array is NULL')
        call fails(sw_array_create(runner, SW_F64, 1, -4, a), SW_ERROR_ARGUMENT, 'length is -4, but must be at least 0')

        call ok(sw_array_create(runner, SW_U8, 1, 0, a))
        call ok(sw_fill(queue, a, 1_c_int8_t))
        call ok(sw_array_acquire(a, SW_READ, bytes))
        call expect(size(bytes) == 0, 'an empty unsigned array')
        call ok(sw_array_release(a))
    end subroutine

    subroutine checks_items()
        real(c_double), target :: tensors(2, 2, 3), row(8)
        type(sw_array) :: a, nothing
        row = 1
        call ok(sw_array_wrap(runner, tensors, a))
        call fails(sw_fill(queue, a, [1., 2., 3., 4.]), SW_ERROR_TYPE, 'sw_fill: item is f32, but the array holds f64')
        call fails(sw_fill(queue, a, 1d0), SW_ERROR_TYPE, 'item has 8 bytes, but must have 32')
        call fails(sw_fill(queue, a, row(::2)), SW_ERROR_ARGUMENT, 'item is not contiguous')
        call fails(sw_fill(queue, nothing, 1d0), SW_ERROR_ARGUMENT, 'NULL')
        call ok(sw_fill(queue, a, reshape([1d0, 2d0, 3d0, 4d0], [2, 2])))
        call ok(sw_array_acquire(a, SW_READ))
        call expect(all(tensors(2, 1, :) == 2) .and. all(tensors(2, 2, :) == 4), 'an item of rank 2')
        call ok(sw_array_release(a))
        call ok(sw_array_destroy(a))
    end subroutine

    subroutine takes_items_of_small_elements()
        type, bind(C) :: cell
            integer(c_int32_t) :: number
        end type
        type(cell) :: cells(2)
        integer :: numbers(2)
        integer, allocatable :: allocated_numbers(:)
        type(sw_array) :: a
        call ok(sw_array_create(runner, SW_I32, 2, 1, a))
        cells = [cell(1), cell(2)]
        call ok(sw_fill(queue, a, cells))
        call holds(a, [1, 2], 'an item of two derived elements')
        numbers = [3, 4]
        call ok(sw_fill(queue, a, numbers))
        call holds(a, numbers, 'an item in a variable')
        allocate (allocated_numbers, source=[5, 6])
        call ok(sw_fill(queue, a, allocated_numbers))
        call holds(a, [5, 6], 'an allocated item')
        call ok(sw_array_destroy(a))
    end subroutine

    subroutine wraps_derived_types()
        type(particle), target :: particles(3)
        type(sw_array) :: a
        call ok(sw_array_wrap(runner, c_loc(particles), SW_F64, 2, size(particles), a))
        call ok(sw_fill(queue, a, particle(1, 2)))
        call expect_array(a, SW_F64, 2, 3, 'by address')
        call expect(all(particles%x == 1) .and. all(particles%y == 2), 'an item of a derived type')
    end subroutine
end program
