!> Shapes and ranges from Fortran's own bounds, which include the upper one and list the fastest index first.
module starweave_shapes
    use, intrinsic :: iso_c_binding
    use starweave_types
    use starweave_c, only: c_sw_array_get_shape, c_sw_array_set_shape
    use starweave_support, only: fault, check_sizes, refusal
    implicit none
    private
    public :: sw_range_of, sw_array_set_shape, sw_array_get_shape, get_bounds

    interface sw_range_of
        module procedure range_of_32, range_of_64
    end interface

    interface sw_array_set_shape
        module procedure set_bounds_32, set_bounds_64
    end interface

    interface sw_array_get_shape
        module procedure get_bounds
    end interface

contains

    !> Bounds that do not pair up give rank 0, which is refused where the range is used.
    recursive type(sw_range) function range_of_64(lower, upper) result(range)
        integer(c_int64_t), intent(in) :: lower(:), upper(:)
        integer :: n
        n = size(lower)
        range = sw_range(rank=merge(n, 0, size(upper) == n))
        if (range%rank == 0 .or. n > size(range%begin)) return
        range%begin(:n) = lower(n:1:-1)
        range%end(:n) = max(min(upper(n:1:-1), huge(upper) - 1) + 1, range%begin(:n))
    end function

    recursive type(sw_range) function range_of_32(lower, upper) result(range)
        integer(c_int32_t), intent(in) :: lower(:), upper(:)
        range = range_of_64(int(lower, c_int64_t), int(upper, c_int64_t))
    end function

    recursive integer(c_int) function set_bounds_64(array, lower, upper) result(status)
        type(sw_array), intent(in) :: array
        integer(c_int64_t), intent(in) :: lower(:), upper(:)
        type(fault) :: problem
        call check_sizes(problem, 'lower', size(lower), 'upper', size(upper))
        if (problem%status /= SW_OK) then
            status = refusal('sw_array_set_shape', problem)
        else
            status = c_sw_array_set_shape(array%handle, range_of_64(lower, upper))
        end if
    end function

    recursive integer(c_int) function set_bounds_32(array, lower, upper) result(status)
        type(sw_array), intent(in) :: array
        integer(c_int32_t), intent(in) :: lower(:), upper(:)
        status = set_bounds_64(array, int(lower, c_int64_t), int(upper, c_int64_t))
    end function

    !> An array without a shape gives no bounds.
    recursive integer(c_int) function get_bounds(array, lower, upper) result(status)
        type(sw_array), intent(in) :: array
        integer(c_int64_t), allocatable, intent(out) :: lower(:), upper(:)
        type(sw_range) :: range
        status = c_sw_array_get_shape(array%handle, range)
        if (status /= SW_OK) range%rank = 0
        lower = range%begin(range%rank:1:-1)
        upper = range%end(range%rank:1:-1) - 1
    end function
end module
