!> The part of wrapping and acquiring Fortran arrays that does not depend on their type.
module starweave_arrays
    use, intrinsic :: iso_c_binding
    use starweave_types
    use starweave_c
    use starweave_calls
    use starweave_support
    use starweave_shapes, only: get_bounds
    implicit none
    private
    public :: wrap_elements, acquire_elements, sw_array_wrap, sw_array_acquire

    interface sw_array_wrap
        module procedure wrap_any_type
    end interface

    !> For wrapped memory, which the program reaches through its own variable.
    interface sw_array_acquire
        module procedure acquire_wrapped
    end interface

contains

    !> `first` and `last` are absent if there are no elements. They show the stride of `particles%x`, which
    !> gfortran's is_contiguous() overlooks.
    recursive integer(c_int) function wrap_elements(runner, scalar, parts, extents, contiguous, array, width, &
                                                    options, first, last) result(status)
        type(sw_runner), intent(in) :: runner
        integer(c_int), intent(in) :: scalar
        integer(c_size_t), intent(in) :: parts, extents(:)
        logical, intent(in) :: contiguous
        type(sw_array), intent(out) :: array
        integer, intent(in), optional :: width
        type(sw_wrap_options), intent(in), optional :: options
        class(*), intent(in), target, optional :: first, last
        type(fault) :: problem
        type(layout) :: found
        integer(c_size_t) :: scalars, item_scalars

        scalars = parts*product(extents)
        item_scalars = parts*product(extents(:size(extents) - 1))
        if (present(width)) item_scalars = width
        if (present(first)) found = layout_between(problem, 'data', first, last, product(extents))
        if (present(first) .and. .not. contiguous) call note_fault(problem, SW_ERROR_ARGUMENT, 'data is not contiguous')
        call check_least(problem, 'the width', item_scalars, 1)
        if (mod(scalars, max(item_scalars, 1_c_size_t)) /= 0) call note_fault(problem, SW_ERROR_ARGUMENT, &
            'data has '//trim(decimal(scalars))//' scalars, which do not make items of width '//decimal(item_scalars))
        if (problem%status /= SW_OK) then
            status = refusal('sw_array_wrap', problem)
        else if (present(options)) then
            status = sw_array_wrap_with(runner, found%address, scalar, item_scalars, scalars/item_scalars, array, options)
        else
            status = sw_array_wrap(runner, found%address, scalar, item_scalars, scalars/item_scalars, array)
        end if
    end function

    !> For derived types. Each element is an item, which is made of `scalar`s. `data` is not changed: its attributes
    !> make the compiler refuse an expression or a vector subscript.
    recursive integer(c_int) function wrap_any_type(runner, data, scalar, array, options) result(status)
        type(sw_runner), intent(in) :: runner
        class(*), intent(inout), target, asynchronous :: data(..)
        integer(c_int), intent(in) :: scalar
        type(sw_array), intent(out) :: array
        type(sw_wrap_options), intent(in), optional :: options
        type(sw_wrap_options) :: chosen
        type(fault) :: problem
        type(layout) :: found
        integer(c_size_t) :: bytes, scalar_bytes

        if (present(options)) chosen = options
        bytes = storage_size(data, c_size_t)/8
        scalar_bytes = max(sw_scalar_size(scalar), 1_c_size_t)
        if (size(data, kind=c_size_t) > 0) found = layout_of(problem, 'data', data)
        if (found%scalar /= 0) call check_scalar(problem, 'data', found%scalar, scalar)
        if (mod(bytes, scalar_bytes) /= 0) call note_fault(problem, SW_ERROR_TYPE, &
            'an element has '//trim(decimal(bytes))//' bytes, which do not make scalars of '//decimal(scalar_bytes))
        if (problem%status /= SW_OK) then
            status = refusal('sw_array_wrap', problem)
        else
            status = sw_array_wrap_with(runner, found%address, scalar, bytes/scalar_bytes, size(data, kind=c_size_t), &
                                        array, chosen)
        end if
    end function

    !> Gives the bounds of a pointer that has a dimension for each of the array's shape, after one for the
    !> `elements` of an item unless there is only one. Returns false if the pointer has another rank.
    recursive logical function fits_shape(array, elements, lower, extents) result(fits)
        type(sw_array), intent(in) :: array
        integer(c_size_t), intent(in) :: elements
        integer(c_size_t), intent(inout) :: lower(:), extents(:)
        integer(c_int64_t), allocatable :: low(:), high(:)
        integer :: leading
        fits = get_bounds(array, low, high) == SW_OK
        leading = size(lower) - size(low)
        fits = fits .and. size(low) > 0 .and. (leading == 1 .or. (leading == 0 .and. elements == 1))
        if (.not. fits) return
        extents(1) = elements
        lower(leading + 1:) = low
        extents(leading + 1:) = high - low + 1
    end function

    !> Acquires, and gives the address, the lower bounds and the extents for a pointer whose elements are `parts`
    !> scalars each.
    recursive integer(c_int) function acquire_elements(array, access, waits, scalar, parts, address, lower, &
                                                       extents, length, whole) result(status)
        type(sw_array), intent(in) :: array
        integer(c_int), intent(in) :: access, scalar
        logical, intent(in) :: waits
        integer(c_size_t), intent(in) :: parts
        type(c_ptr), intent(out) :: address
        integer(c_size_t), intent(out) :: lower(:), extents(:)
        integer(c_size_t), intent(out), optional :: length
        logical, intent(in), optional :: whole
        integer(c_int64_t), target, save :: nothing(2)
        type(sw_array_info) :: info
        type(fault) :: problem
        integer(c_size_t) :: items
        logical :: is_whole, is_shaped

        is_whole = .false.
        if (present(whole)) is_whole = whole
        is_shaped = .false.
        lower = 1
        if (.not. c_associated(array%handle)) then
            call note_fault(problem, SW_ERROR_ARGUMENT, 'array is NULL')
        else if (sw_array_get_info(array, info) == SW_OK) then
            call check_scalar(problem, 'data', scalar, info%scalar)
            if (mod(info%width, parts) /= 0) &
                call note_fault(problem, SW_ERROR_TYPE, 'data is complex, but the width is '//decimal(info%width))
            if (.not. is_whole) is_shaped = fits_shape(array, info%width/parts, lower, extents)
        end if
        if (size(extents) > 2 .and. .not. is_shaped) call note_fault(problem, SW_ERROR_ARGUMENT, &
            'data has rank '//trim(decimal(size(extents, kind=c_int64_t)))//', but the array has no shape to match')
        if (is_whole .and. access == SW_READ) call note_fault(problem, SW_ERROR_ARGUMENT, 'whole is only for writing')
        if (problem%status /= SW_OK) then
            status = refusal(trim(merge('sw_array_acquire    ', 'sw_array_try_acquire', waits)), problem)
        else if (waits) then
            status = sw_array_acquire(array, access, address, items)
        else
            status = sw_array_try_acquire(array, access, address, items)
        end if
        if (status /= SW_OK) return

        if (present(length)) length = items
        if (is_whole) status = sw_array_capacity(array, items)
        if (.not. is_shaped .and. size(extents) == 1) extents = info%width/parts*items
        if (.not. is_shaped .and. size(extents) == 2) extents = [info%width/parts, items]
        ! An empty array may have no address, and its pointer must still be associated.
        if (.not. c_associated(address)) address = c_loc(nothing)
    end function

    recursive integer(c_int) function acquire_wrapped(array, access) result(status)
        type(sw_array), intent(in) :: array
        integer(c_int), intent(in) :: access
        type(c_ptr) :: address
        integer(c_size_t) :: length
        status = c_sw_array_acquire(array%handle, access, address, length)
    end function
end module

#define TYPED_MODULE starweave_i8
#define ELEMENT integer(c_int8_t)
#define SCALAR SW_I8
#define PARTS 1
#include "lib/bindings/fortran/typed_arrays.fi"

#define TYPED_MODULE starweave_i16
#define ELEMENT integer(c_int16_t)
#define SCALAR SW_I16
#define PARTS 1
#include "lib/bindings/fortran/typed_arrays.fi"

#define TYPED_MODULE starweave_i32
#define ELEMENT integer(c_int32_t)
#define SCALAR SW_I32
#define PARTS 1
#include "lib/bindings/fortran/typed_arrays.fi"

#define TYPED_MODULE starweave_i64
#define ELEMENT integer(c_int64_t)
#define SCALAR SW_I64
#define PARTS 1
#include "lib/bindings/fortran/typed_arrays.fi"

#define TYPED_MODULE starweave_f32
#define ELEMENT real(c_float)
#define SCALAR SW_F32
#define PARTS 1
#include "lib/bindings/fortran/typed_arrays.fi"

#define TYPED_MODULE starweave_f64
#define ELEMENT real(c_double)
#define SCALAR SW_F64
#define PARTS 1
#include "lib/bindings/fortran/typed_arrays.fi"

#define TYPED_MODULE starweave_complex32
#define ELEMENT complex(c_float)
#define SCALAR SW_F32
#define PARTS 2
#include "lib/bindings/fortran/typed_arrays.fi"

#define TYPED_MODULE starweave_complex64
#define ELEMENT complex(c_double)
#define SCALAR SW_F64
#define PARTS 2
#include "lib/bindings/fortran/typed_arrays.fi"

#define TYPED_MODULE starweave_logical
#define ELEMENT logical
#define SCALAR merge(SW_I32, SW_I64, storage_size(.true.) == 32)
#define PARTS 1
#include "lib/bindings/fortran/typed_arrays.fi"

#define TYPED_MODULE starweave_bool
#define ELEMENT logical(c_bool)
#define SCALAR SW_I8
#define PARTS 1
#include "lib/bindings/fortran/typed_arrays.fi"
