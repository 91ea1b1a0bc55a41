!> The procedures that have no counterpart of the same form in C.
module starweave_extras
    use, intrinsic :: iso_c_binding
    use, intrinsic :: iso_fortran_env, only: error_unit
    use starweave_types
    use starweave_calls
    use starweave_support
    implicit none
    private
    public :: sw_check, sw_graph_parameter, sw_profile_print, sw_task_span

    interface sw_graph_parameter
        module procedure graph_parameter
    end interface

    interface
        function c_profile_text(text) bind(C, name='sw_fortran_profile_text')
            import
            type(c_ptr), intent(out) :: text
            integer(c_int) :: c_profile_text
        end function

        subroutine c_free(address) bind(C, name='free')
            import
            type(c_ptr), value :: address
        end subroutine
    end interface

contains

    !> Prints the cause and stops the program, unless `status` is SW_OK.
    recursive subroutine sw_check(status)
        integer(c_int), intent(in) :: status
        if (status == SW_OK) return
        write (error_unit, '(a)') sw_last_error()
        error stop 1
    end subroutine

    !> `variable` is not changed. Its intent makes the compiler refuse an expression or a vector subscript, whose
    !> temporary would be gone by the launch.
    recursive integer(c_int) function graph_parameter(graph, variable) result(status)
        type(sw_graph), intent(in) :: graph
        class(*), intent(inout), target :: variable(..)
        type(fault) :: problem
        type(layout) :: found
        found = layout_of(problem, 'the variable', variable)
        if (problem%status /= SW_OK) then
            status = refusal('sw_graph_parameter', problem)
        else
            status = sw_graph_parameter(graph, found%address, found%bytes)
        end if
    end function

    !> Prints to a Fortran unit.
    recursive integer(c_int) function sw_profile_print(unit) result(status)
        integer, intent(in) :: unit
        type(c_ptr) :: address
        character(:), allocatable :: text
        character(200) :: cause
        integer :: first, last, failure

        status = c_profile_text(address)
        call read_text(address, text)
        call c_free(address)
        first = 1
        do while (status == SW_OK .and. first <= len(text))
            last = first + index(text(first:)//c_new_line, c_new_line) - 2
            write (unit, '(a)', iostat=failure, iomsg=cause) text(first:last)
            if (failure /= 0) status = sw_set_last_error(SW_ERROR_IO, 'sw_profile_print: '//cause)
            first = last + 2
        end do
    end function

    !> In a task's function: the array of use `number`, counted from 1. Past the last it has no data.
    recursive type(sw_span) function sw_task_span(context, number) result(span)
        type(sw_task_context), intent(in) :: context
        integer, intent(in) :: number
        type(sw_span), pointer :: spans(:)
        span = sw_span()
        if (number < 1 .or. number > context%array_count) return
        call c_f_pointer(context%arrays, spans, [context%array_count])
        span = spans(number)
    end function
end module

!> Starweave for Fortran programs. doc/fortran.md says how it differs from the C API.
module starweave
    use starweave_types
    use starweave_support, only: sw_selector, sw_argument, sw_arg, sw_list, sw_value, sw_value_at
    use starweave_calls
    use starweave_extras
    use starweave_arrays, only: sw_array_wrap, sw_array_acquire
    use starweave_kernels, only: sw_tile, sw_loop_body, sw_kernel_create, sw_kernel_load, sw_kernel_parse, &
                                 sw_tile_span, sw_tile_fail
    use starweave_shapes, only: sw_range_of, sw_array_set_shape, sw_array_get_shape
    use starweave_i8
    use starweave_i16
    use starweave_i32
    use starweave_i64
    use starweave_f32
    use starweave_f64
    use starweave_complex32
    use starweave_complex64
    use starweave_logical
    use starweave_bool
    implicit none
end module
