!> Kernels in Fortran's own terms: procedures as loop bodies, and text with Fortran's subscripts.
module starweave_kernels
    use, intrinsic :: iso_c_binding
    use starweave_types
    implicit none
    private
    public :: sw_tile, sw_loop_body, sw_kernel_create, sw_kernel_load, sw_kernel_parse, sw_tile_span, sw_tile_fail
    public :: tile_bounds

    !> The iterations that one call of a body runs, from `lower` to `upper` in each dimension.
    type, bind(C) :: sw_tile
        integer(c_int64_t) :: lower(3), upper(3)
        integer(c_int64_t), private :: position
        type(c_ptr), private :: bindings, procedure
    end type

    abstract interface
        subroutine sw_loop_body(tile)
            import
            type(sw_tile), intent(in) :: tile
        end subroutine
    end interface

    interface sw_kernel_create
        module procedure create_from_procedure
    end interface

    interface
        integer(c_int) function c_create(name, clauses, body, run, kernel) bind(C, name='sw_fortran_procedure_create')
            import
            character(kind=c_char), intent(in) :: name(*), clauses(*)
            type(c_funptr), value :: body, run
            type(c_ptr), intent(out) :: kernel
        end function

        integer(c_int) function c_load(path, name, kernel) bind(C, name='sw_fortran_kernel_load')
            import
            character(kind=c_char), intent(in) :: path(*), name(*)
            type(c_ptr), intent(out) :: kernel
        end function

        integer(c_int) function c_parse(text, name, kernel) bind(C, name='sw_fortran_kernel_parse')
            import
            character(kind=c_char), intent(in) :: text(*), name(*)
            type(c_ptr), intent(out) :: kernel
        end function

        type(c_ptr) function tile_bounds(tile, number, scalar, parts, rank, lower, extents) &
            bind(C, name='sw_fortran_tile_bounds')
            import
            type(sw_tile), intent(in) :: tile
            integer(c_int), value :: number, scalar, rank
            integer(c_size_t), value :: parts
            integer(c_int64_t), intent(out) :: lower(*), extents(*)
        end function

        type(sw_span) function c_span(tile, number) bind(C, name='sw_fortran_tile_span')
            import
            type(sw_tile), intent(in) :: tile
            integer(c_int), value :: number
        end function

        subroutine c_fail(cause) bind(C, name='sw_fortran_tile_fail')
            import
            character(kind=c_char), intent(in) :: cause(*)
        end subroutine
    end interface

contains

    recursive subroutine run_body(address, tile) bind(C, name='')
        type(c_funptr), value :: address
        type(sw_tile), intent(in) :: tile
        procedure(sw_loop_body), pointer :: body
        call c_f_procpointer(address, body)
        call body(tile)
    end subroutine

    !> `clauses` names the arguments in their order, such as 'inout(y), in(x), value(a)'.
    recursive integer(c_int) function create_from_procedure(body, name, clauses, kernel) result(status)
        procedure(sw_loop_body) :: body
        character(*), intent(in) :: name, clauses
        type(sw_kernel), intent(out) :: kernel
        status = c_create(trim(name)//c_null_char, trim(clauses)//c_null_char, c_funloc(body), c_funloc(run_body), &
                          kernel%handle)
    end function

    !> Makes the kernel of that name, among those that the file defines.
    recursive integer(c_int) function sw_kernel_load(path, name, kernel) result(status)
        character(*), intent(in) :: path, name
        type(sw_kernel), intent(out) :: kernel
        status = c_load(trim(path)//c_null_char, trim(name)//c_null_char, kernel%handle)
    end function

    !> The same for what such a file would hold.
    recursive integer(c_int) function sw_kernel_parse(text, name, kernel) result(status)
        character(*), intent(in) :: text, name
        type(sw_kernel), intent(out) :: kernel
        status = c_parse(trim(text)//c_null_char, trim(name)//c_null_char, kernel%handle)
    end function

    !> In a body: argument `number` for c_f_pointer, as a derived type needs it.
    recursive type(sw_span) function sw_tile_span(tile, number) result(span)
        type(sw_tile), intent(in) :: tile
        integer, intent(in) :: number
        span = c_span(tile, number)
    end function

    !> In a body: fails the operation with this text, and does not return. So it may allocate nothing itself.
    recursive subroutine sw_tile_fail(cause)
        character(*), intent(in) :: cause
        character(200, c_char) :: text
        integer :: last
        last = min(len_trim(cause), len(text) - 1)
        text = cause
        text(last + 1:) = c_null_char
        call c_fail(text)
    end subroutine
end module
