!> What the generated procedures share: C strings, checks of arguments, and the two types that carry a fault.
module starweave_support
    use, intrinsic :: iso_c_binding
    use starweave_types
    use starweave_c
    implicit none
    private
    public :: fault, note_fault, refusal, decimal, check_least, check_sizes, check_item, check_items
    public :: text_pool, keep_text, keep_texts, lasting_text, read_text
    public :: sw_selector, selector_of, refused_selector, check_selector
    public :: sw_argument, sw_arg, sw_list, sw_value, sw_value_at, check_arguments
    public :: layout, layout_of, layout_between, is_component, check_scalar

    !> The first thing found wrong with a call's arguments.
    type :: fault
        integer(c_int) :: status = SW_OK
        character(160) :: text
    end type

    type :: kept_text
        character(kind=c_char), allocatable :: letters(:)
    end type

    !> Holds C strings until the procedure that declares it returns.
    type :: text_pool
        type(kept_text), allocatable :: texts(:)
        integer :: count = 0
    end type

    !> As in C, making a selector never fails: its fault comes out where it is used.
    type :: sw_selector
        private
        type(c_sw_selector) :: value
        type(fault) :: problem
    end type

    !> A kernel's argument. A value lies inline, because gfortran leaks the allocatable components of function
    !> results in an array constructor.
    type :: sw_argument
        private
        type(c_sw_argument) :: value
        integer(c_int64_t) :: copy(32)
        logical :: is_copy = .false.
        type(fault) :: problem
    end type

    !> Where a Fortran value lies, and what it is made of. `scalar` is 0 for a derived type.
    type :: layout
        type(c_ptr) :: address = c_null_ptr
        integer(c_size_t) :: bytes = 0
        integer(c_int) :: scalar = 0
    end type

    interface read_text
        module procedure read_text_at, read_letters
    end interface

    interface
        function c_strlen(text) bind(C, name='strlen')
            import
            type(c_ptr), value :: text
            integer(c_size_t) :: c_strlen
        end function

        function c_intern(text) bind(C, name='sw_fortran_intern')
            import
            character(kind=c_char), intent(in) :: text(*)
            type(c_ptr) :: c_intern
        end function

        function c_element_size(array) bind(C, name='sw_fortran_element_size')
            import
            type(*), intent(in), target :: array(..)
            integer(c_size_t) :: c_element_size
        end function

        function c_first_stride(array) bind(C, name='sw_fortran_first_stride')
            import
            type(*), intent(in), target :: array(..)
            integer(c_ptrdiff_t) :: c_first_stride
        end function
    end interface

contains

    recursive subroutine note_fault(problem, status, text)
        type(fault), intent(inout) :: problem
        integer(c_int), intent(in) :: status
        character(*), intent(in) :: text
        if (problem%status == SW_OK) problem = fault(status, text)
    end subroutine

    recursive integer(c_int) function refusal(procedure, problem)
        character(*), intent(in) :: procedure
        type(fault), intent(in) :: problem
        refusal = c_sw_set_last_error(problem%status, procedure//': '//trim(problem%text)//c_null_char)
    end function

    recursive character(20) function decimal(number)
        integer(c_int64_t), intent(in) :: number
        write (decimal, '(i0)') number
    end function

    recursive subroutine check_least(problem, name, number, least)
        type(fault), intent(inout) :: problem
        character(*), intent(in) :: name
        integer(c_int64_t), intent(in) :: number
        integer, intent(in) :: least
        if (number < least) call note_fault(problem, SW_ERROR_ARGUMENT, name//' is '//trim(decimal(number))// &
                                            ', but must be at least '//decimal(int(least, c_int64_t)))
    end subroutine

    recursive subroutine check_sizes(problem, name, count, other_name, other_count)
        type(fault), intent(inout) :: problem
        character(*), intent(in) :: name, other_name
        integer, intent(in) :: count, other_count
        if (count /= other_count) call note_fault(problem, SW_ERROR_ARGUMENT, &
            name//' has '//trim(decimal(int(count, c_int64_t)))//' entries, but '// &
            other_name//' has '//decimal(int(other_count, c_int64_t)))
    end subroutine

    !> Copies `text`, without its trailing blanks, into the pool as a C string.
    recursive subroutine keep_text(pool, text, address)
        type(text_pool), intent(inout), target :: pool
        character(*), intent(in) :: text
        type(c_ptr), intent(out) :: address
        integer, parameter :: most_in_a_struct = 16
        if (.not. allocated(pool%texts)) allocate (pool%texts(most_in_a_struct))
        pool%count = pool%count + 1
        pool%texts(pool%count)%letters = transfer(trim(text)//c_null_char, [c_null_char])
        address = c_loc(pool%texts(pool%count)%letters)
    end subroutine

    recursive subroutine keep_texts(pool, texts, addresses)
        type(text_pool), intent(out), target :: pool
        character(*), intent(in) :: texts(:)
        type(c_ptr), intent(out) :: addresses(:)
        integer :: n
        allocate (pool%texts(size(texts)))
        do n = 1, size(texts)
            call keep_text(pool, texts(n), addresses(n))
        end do
    end subroutine

    !> A C string that lasts as long as the process, as a source file's name must.
    recursive type(c_ptr) function lasting_text(text)
        character(*), intent(in) :: text
        lasting_text = c_intern(trim(text)//c_null_char)
    end function

    !> A null pointer gives ''.
    recursive subroutine read_text_at(address, text)
        type(c_ptr), intent(in) :: address
        character(:), allocatable, intent(out) :: text
        character(kind=c_char), pointer :: letters(:)
        text = ''
        if (.not. c_associated(address)) return
        call c_f_pointer(address, letters, [c_strlen(address) + 1])
        call read_letters(letters, text)
    end subroutine

    recursive subroutine read_letters(letters, text)
        character(kind=c_char), intent(in) :: letters(:)
        character(:), allocatable, intent(out) :: text
        integer :: n
        allocate (character(findloc(letters == c_null_char, .true., dim=1) - 1) :: text)
        do n = 1, len(text)
            text(n:n) = letters(n)
        end do
    end subroutine

    !> A complex number is two reals, and a logical is an integer of its size. A derived type gives 0.
    recursive integer(c_int) function scalar_of(element)
        class(*), intent(in) :: element
        select type (element)
        type is (integer(c_int8_t)); scalar_of = SW_I8
        type is (integer(c_int16_t)); scalar_of = SW_I16
        type is (integer(c_int32_t)); scalar_of = SW_I32
        type is (integer(c_int64_t)); scalar_of = SW_I64
        type is (real(c_float)); scalar_of = SW_F32
        type is (real(c_double)); scalar_of = SW_F64
        type is (complex(c_float)); scalar_of = SW_F32
        type is (complex(c_double)); scalar_of = SW_F64
        type is (logical(c_bool)); scalar_of = SW_I8
        type is (logical); scalar_of = merge(SW_I32, SW_I64, storage_size(.true.) == 32)
        class default; scalar_of = 0
        end select
    end function

    !> Fortran has no unsigned integers, so a signed one stands for either.
    recursive subroutine check_scalar(problem, name, scalar, wanted)
        type(fault), intent(inout) :: problem
        character(*), intent(in) :: name
        integer(c_int), intent(in) :: scalar, wanted
        character(:), allocatable :: given_name, wanted_name
        if (scalar == wanted .or. (scalar <= SW_I64 .and. wanted == scalar - SW_I8 + SW_U8)) return
        call read_text(c_sw_scalar_name(scalar), given_name)
        call read_text(c_sw_scalar_name(wanted), wanted_name)
        call note_fault(problem, SW_ERROR_TYPE, name//' is '//given_name//', but the array holds '//wanted_name)
    end subroutine

    recursive integer(c_intptr_t) function address_of(element)
        type(*), intent(in), target :: element
        address_of = transfer(c_loc(element), address_of)
    end function

    !> Whether an array whose elements have `bits` is such as `particles%y`; see glue.c. gfortran leaves the
    !> strides of some class(*) arrays undefined, so they count only for a pointer.
    recursive logical function is_component(array, bits, is_pointer)
        type(*), intent(in), target :: array(..)
        integer, intent(in) :: bits
        logical, intent(in) :: is_pointer
        is_component = .false.
        ! Earlier releases spoil a descriptor by passing it to C.
#if defined __GFORTRAN__ && __GNUC__ >= 12
        if (is_pointer) then
            is_component = c_first_stride(array) > bits/8
        else if (rank(array) > 0) then
            is_component = c_element_size(array) > bits/8
        end if
#endif
    end function

    recursive type(layout) function layout_between(problem, name, first, last, count) result(found)
        type(fault), intent(inout) :: problem
        character(*), intent(in) :: name
        class(*), intent(in), target :: first, last
        integer(c_size_t), intent(in) :: count
        integer(c_size_t) :: element_size
        element_size = storage_size(first, c_size_t)/8
        found = layout(transfer(address_of(first), c_null_ptr), count*element_size, scalar_of(first))
        if (address_of(last) - address_of(first) /= found%bytes - element_size) &
            call note_fault(problem, SW_ERROR_ARGUMENT, name//' is not contiguous')
    end function

    recursive type(layout) function layout_of(problem, name, value) result(found)
        type(fault), intent(inout) :: problem
        character(*), intent(in) :: name
        class(*), intent(in), target :: value(..)
        integer(c_size_t) :: count
        count = size(value, kind=c_size_t)
        if (count == 0) then
            call note_fault(problem, SW_ERROR_ARGUMENT, name//' is empty')
            return
        end if
        if (is_component(value, storage_size(value), is_pointer=.false.)) &
            call note_fault(problem, SW_ERROR_ARGUMENT, name//' is not contiguous')
        select rank (value)
        rank (0)
            found = layout_between(problem, name, value, value, 1_c_size_t)
        rank (1)
            found = layout_between(problem, name, value(lbound(value, 1)), value(ubound(value, 1)), count)
        rank (2)
            found = layout_between(problem, name, value(lbound(value, 1), lbound(value, 2)), &
                                   value(ubound(value, 1), ubound(value, 2)), count)
        rank (3)
            found = layout_between(problem, name, value(lbound(value, 1), lbound(value, 2), lbound(value, 3)), &
                                   value(ubound(value, 1), ubound(value, 2), ubound(value, 3)), count)
        rank (4)
            found = layout_between(problem, name, &
                value(lbound(value, 1), lbound(value, 2), lbound(value, 3), lbound(value, 4)), &
                value(ubound(value, 1), ubound(value, 2), ubound(value, 3), ubound(value, 4)), count)
        rank default
            call note_fault(problem, SW_ERROR_ARGUMENT, name//' has more than four dimensions')
        end select
    end function

    !> Checks that `value` is a whole item, or else one scalar, of the first of `arrays`, and gives its address.
    recursive subroutine check_item(problem, name, value, arrays, is_whole, address)
        type(fault), intent(inout) :: problem
        character(*), intent(in) :: name
        class(*), intent(in), target :: value(..)
        type(sw_array), intent(in) :: arrays(:)
        logical, intent(in) :: is_whole
        type(c_ptr), intent(out) :: address
        type(layout) :: found
        type(sw_array_info) :: info
        integer(c_size_t) :: bytes

        found = layout_of(problem, name, value)
        address = found%address
        ! The C function refuses a missing array in its own words.
        if (size(arrays) == 0) return
        if (.not. c_associated(arrays(1)%handle)) return
        if (c_sw_array_get_info(arrays(1)%handle, info) /= SW_OK) return

        bytes = merge(info%item_size, c_sw_scalar_size(info%scalar), is_whole)
        if (found%scalar /= 0) call check_scalar(problem, name, found%scalar, info%scalar)
        if (found%bytes /= bytes) call note_fault(problem, SW_ERROR_TYPE, &
            name//' has '//trim(decimal(found%bytes))//' bytes, but must have '//decimal(bytes))
    end subroutine

    !> Checks that `items` has room for `count` items of the array, and gives its address.
    recursive subroutine check_items(problem, items, array, count, address)
        type(fault), intent(inout) :: problem
        class(*), intent(in), target :: items(..)
        type(sw_array), intent(in) :: array
        integer(c_size_t), intent(in) :: count
        type(c_ptr), intent(out) :: address
        type(layout) :: found
        type(sw_array_info) :: info

        address = c_null_ptr
        if (count <= 0 .or. .not. c_associated(array%handle)) return
        if (c_sw_array_get_info(array%handle, info) /= SW_OK) return
        found = layout_of(problem, 'items', items)
        address = found%address
        if (found%scalar /= 0) call check_scalar(problem, 'items', found%scalar, info%scalar)
        if (found%bytes/info%item_size < count) call note_fault(problem, SW_ERROR_TYPE, &
            'items has room for '//trim(decimal(found%bytes/info%item_size))//', but count is '//decimal(count))
    end subroutine

    recursive type(sw_selector) function selector_of(value)
        type(c_sw_selector), intent(in) :: value
        selector_of%value = value
    end function

    recursive type(sw_selector) function refused_selector(procedure, problem)
        character(*), intent(in) :: procedure
        type(fault), intent(in) :: problem
        refused_selector%problem = fault(problem%status, procedure//': '//problem%text)
    end function

    recursive subroutine check_selector(problem, selector, value)
        type(fault), intent(inout) :: problem
        type(sw_selector), intent(in) :: selector
        type(c_sw_selector), intent(out) :: value
        if (selector%problem%status /= SW_OK) call note_fault(problem, selector%problem%status, selector%problem%text)
        value = selector%value
    end subroutine

    !> A kernel's argument that is a value, which is read when the kernel is submitted. Inside
    !> sw_graph_parameter()'s variable, it is read again at each launch. `asynchronous` refuses `a(list)`.
    recursive type(sw_argument) function sw_value_at(variable) result(argument)
        class(*), intent(in), target, asynchronous :: variable(..)
        type(layout) :: found
        found = layout_of(argument%problem, 'a value', variable)
        argument%value%value = found%address
        argument%value%size = found%bytes
        argument%value%scalar = found%scalar
    end function

    !> A kernel's argument that is a copy of a value, which may be any expression.
    recursive type(sw_argument) function sw_value(value) result(argument)
        class(*), intent(in), target :: value(..)
        integer(c_int8_t), pointer :: bytes(:)
        integer(c_size_t) :: words
        argument = sw_value_at(value)
        if (argument%value%size > size(argument%copy)*8) &
            call note_fault(argument%problem, SW_ERROR_ARGUMENT, 'a value of more than 256 bytes needs sw_value_at')
        if (argument%problem%status /= SW_OK) return
        call c_f_pointer(argument%value%value, bytes, [argument%value%size])
        words = (argument%value%size + 7)/8
        argument%copy(:words) = transfer(bytes, argument%copy, words)
        argument%is_copy = .true.
    end function

    !> A kernel's argument that is an array.
    recursive type(sw_argument) function sw_arg(array) result(argument)
        type(sw_array), intent(in) :: array
        argument%value%array = array
    end function

    !> A kernel's argument that is a list of arrays. Beyond 32, they are referred to as by sw_value_at().
    recursive type(sw_argument) function sw_list(arrays) result(argument)
        type(sw_array), intent(in), target :: arrays(:)
        integer(c_int), parameter :: list_scalar = 14 ! SW_LIST_SCALAR_
        if (size(arrays) > size(argument%copy)) then
            argument = sw_value_at(arrays)
        else if (size(arrays) > 0) then
            argument = sw_value([arrays])
        end if
        argument%value%scalar = list_scalar
    end function

    recursive subroutine check_arguments(problem, arguments, values)
        type(fault), intent(inout) :: problem
        type(sw_argument), intent(in), target :: arguments(:)
        type(c_sw_argument), intent(out) :: values(:)
        integer :: n
        do n = 1, size(arguments)
            if (arguments(n)%problem%status /= SW_OK) call note_fault(problem, arguments(n)%problem%status, &
                'argument '//trim(decimal(int(n, c_int64_t)))//': '//arguments(n)%problem%text)
            values(n) = arguments(n)%value
            if (arguments(n)%is_copy) values(n)%value = c_loc(arguments(n)%copy)
        end do
    end subroutine
end module
