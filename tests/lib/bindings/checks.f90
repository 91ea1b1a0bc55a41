!> Counts the expectations of a Fortran test program.
module checks
    use starweave
    implicit none
    private
    public :: expect, ok, fails, array_of, holds, finish

    integer :: passed = 0, failed = 0

contains

    subroutine expect(is_true, what)
        logical, intent(in) :: is_true
        character(*), intent(in) :: what
        if (is_true) then
            passed = passed + 1
        else
            failed = failed + 1
            print '(2a)', 'failed: ', what
        end if
    end subroutine

    !> For steps that only lead up to an expectation.
    subroutine ok(status)
        integer, intent(in) :: status
        if (status /= SW_OK) call expect(.false., sw_last_error())
    end subroutine

    subroutine fails(status, wanted, text)
        integer, intent(in) :: status, wanted
        character(*), intent(in) :: text
        character(:), allocatable :: cause
        cause = sw_last_error()
        call expect(status == wanted .and. index(cause, text) > 0, &
                    'wanted "'//text//'", but got '//sw_status_name(status)//' "'//cause//'"')
    end subroutine

    !> A created array that holds a copy of these values.
    type(sw_array) function array_of(runner, values) result(array)
        type(sw_runner), intent(in) :: runner
        integer, intent(in) :: values(:)
        integer, pointer :: items(:)
        call sw_check(sw_array_create(runner, SW_I32, 1, size(values), array))
        call sw_check(sw_array_acquire(array, SW_WRITE, items))
        items = values
        call sw_check(sw_array_release(array))
    end function

    subroutine holds(array, values, what)
        type(sw_array), intent(in) :: array
        integer, intent(in) :: values(:)
        character(*), intent(in) :: what
        integer, pointer :: items(:)
        call sw_check(sw_array_acquire(array, SW_READ, items))
        if (size(items) == size(values)) then
            call expect(all(items == values), what)
        else
            call expect(.false., what//': the length')
        end if
        call sw_check(sw_array_release(array))
    end subroutine

    subroutine finish()
        print '(i0, " passed, ", i0, " failed, 0 skipped")', passed, failed
        if (failed > 0) stop 1
    end subroutine
end module
