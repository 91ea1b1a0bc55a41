module loop_bodies
    use, intrinsic :: iso_c_binding
    use starweave
    implicit none

    type, bind(C) :: particle
        real(c_double) :: mass
        integer(c_int) :: kind, steps
    end type

contains

    recursive subroutine smooth(tile)
        type(sw_tile), intent(in) :: tile
        integer, pointer, contiguous :: v(:, :), u(:, :), least(:, :)
        integer(8) :: i, j
        call sw_tile_get(tile, 1, v)
        call sw_tile_get(tile, 2, u)
        call sw_tile_get(tile, 3, least)
        do concurrent(j=tile%lower(2):tile%upper(2), i=tile%lower(1):tile%upper(1))
            v(i, j) = u(i - 1, j) + 2*u(i, j + 1)
            if (mod(i, 2_8) == 0) least(i, j) = v(i, j)
        end do
    end subroutine

    recursive subroutine number_cells(tile)
        type(sw_tile), intent(in) :: tile
        integer, pointer :: cells(:, :, :, :), weights(:)
        integer(8) :: i, j, k
        call sw_tile_get(tile, 1, cells)
        call sw_tile_get(tile, 2, weights)
        do concurrent(k=tile%lower(3):tile%upper(3), j=tile%lower(2):tile%upper(2), i=tile%lower(1):tile%upper(1))
            cells(:, i, j, k) = [1, -1]*sum(weights*int([i, j, k]))
        end do
    end subroutine

    recursive subroutine scaled_terms(tile)
        type(sw_tile), intent(in) :: tile
        real(8), pointer :: term(:), x(:)
        real(8) :: a
        call sw_tile_get(tile, 1, term)
        call sw_tile_get(tile, 2, x)
        call sw_tile_get(tile, 3, a)
        if (a < 0) call sw_tile_fail('a is negative')
        term = a*x(tile%lower(1):tile%upper(1))
    end subroutine

    recursive subroutine age(tile)
        type(sw_tile), intent(in) :: tile
        type(particle), pointer :: particles(:)
        type(sw_span) :: span
        span = sw_tile_span(tile, 1)
        call c_f_pointer(span%data, particles, [span%length])
        associate (own => particles(tile%lower(1):tile%upper(1)))
            own%steps = own%steps + own%kind
        end associate
    end subroutine
end module

!> Loop bodies in Fortran, kernel text with Fortran's subscripts, and derived types.
program own_kernels
    use loop_bodies
    use checks
    implicit none
    character, parameter :: nl = new_line('a')
    type(sw_runner) :: runner
    type(sw_queue) :: queue, anywhere

    call sw_check(sw_runner_create(runner))
    call sw_check(sw_queue_create(runner, queue, sw_queue_options(policy=SW_POLICY_THREADS)))
    call sw_check(sw_queue_create(runner, anywhere))
    call smooths_a_grid()
    call numbers_wide_cells()
    call sums_as_sw_reduce_does()
    call explains_wrong_procedures()
    call follows_bounds_of_rank_one()
    call filters_from_one()
    call lists_arrays()
    call views_from_one()
    call reads_a_file_as_a_compiler_does()
    call explains_wrong_text()
    call wraps_derived_types()
    call ok(sw_runner_destroy(runner))
    call finish()

contains

    subroutine smooths_a_grid()
        integer, target :: u(-1:70, 3:41), v(-1:70, 3:41)
        integer :: wanted(-1:70, 3:41), i, form, found
        type(sw_array) :: from, to, least
        type(sw_kernel) :: kernels(2)
        call ok(sw_kernel_create(smooth, 'smooth', 'OUT(v) in(u),min( least )', kernels(1)))
        call ok(sw_kernel_parse('#define TWICE(i) (2 * (i))'//nl// &
            'SW_KERNEL_2D(smooth, (SW_OUT(int, v), SW_IN(int, u), SW_REDUCE(int, least, SW_MIN)), { /* i, j) */'//nl// &
            '    const struct { int i; } step = {.i = 1};'//nl// &
            '    v(i, j) = u(i - step.i, j) + TWICE(u(i, j + 1));'//nl// &
            '    if (i % 2 == 0) least = v(i, j); });', 'smooth', kernels(2)))
        u = reshape([(mod(i*i, 997) + 5, i=1, size(u))], shape(u))
        wanted = -7
        wanted(1:69, 3:40) = u(0:68, 3:40) + 2*u(1:69, 4:41)
        call ok(sw_array_wrap(runner, u, from, width=1))
        call ok(sw_array_wrap(runner, v, to, width=1))
        call ok(sw_array_set_shape(from, lbound(u), ubound(u)))
        call ok(sw_array_set_shape(to, lbound(v), ubound(v)))
        call ok(sw_array_create(runner, SW_I32, 1, 1, least))
        do form = 1, 2
            v = -7
            call ok(sw_for_range(sw_with(queue, sw_operation_options(grain=100)), kernels(form), &
                                 sw_range_of([1, 3], [69, 40]), [sw_arg(to), sw_arg(from), sw_arg(least)]))
            call ok(sw_queue_wait(queue))
            call ok(sw_array_read(least, 1, 1, found))
            call expect(all(v == wanted) .and. found == minval(wanted(2:68:2, 3:40)), 'a stencil with ghosts')
        end do
        call ok(sw_array_destroy(from))
        call ok(sw_array_destroy(to))
    end subroutine

    subroutine numbers_wide_cells()
        integer, pointer :: cells(:, :, :, :)
        type(sw_array) :: array
        type(sw_kernel) :: kernels(2)
        integer :: form
        call ok(sw_kernel_create(number_cells, 'number', 'out(cells), value(weights)', kernels(1)))
        call ok(sw_kernel_parse('SW_KERNEL_3D(number, (SW_OUT(int[2], cells), SW_VALUE(int[3], w)), {'// &
            'cells(1, i, j, k) = w(1) * i + w(2) * j + w(3) * k; cells(2, i, j, k) = -cells(1, i, j, k); })', &
            'number', kernels(2)))
        do form = 1, 2
            call ok(sw_array_create(runner, SW_I32, 2, 24, array))
            call ok(sw_array_set_shape(array, [0, 1, 5], [1, 3, 8]))
            call ok(sw_for_range(merge(queue, anywhere, form == 1), kernels(form), sw_range_of([0, 1, 5], [1, 3, 8]), &
                                 [sw_arg(array), sw_value([100, 10, 1])]))
            call ok(sw_array_acquire(array, SW_READ, cells))
            call expect(all(cells(:, 1, 2, 8) == [128, -128]) .and. all(cells(:, 0, 3, 5) == [35, -35]), 'rank 3')
            call ok(sw_array_release(array))
        end do
    end subroutine

    subroutine sums_as_sw_reduce_does()
        real(8), allocatable, target :: numbers(:)
        real(8), target :: a
        real(8) :: sums(3)
        type(sw_array) :: x, total
        type(sw_kernel) :: terms
        type(sw_graph) :: graph
        type(sw_profile_operation) :: row
        integer :: i
        allocate (numbers(100003))
        numbers = [(sin(real(i, 8))*10d0**mod(i, 9), i=1, size(numbers))]
        call ok(sw_kernel_create(scaled_terms, 'terms', 'sum(term), in(x), value(a)', terms))
        call ok(sw_array_wrap(runner, numbers, x))
        call ok(sw_array_create(runner, SW_F64, 1, 1, total))
        call ok(sw_reduce(queue, total, x, SW_SUM))
        call ok(sw_array_read(total, 1, 1, sums(1)))

        call ok(sw_profile_start())
        call ok(sw_for_each(queue, terms, x, [sw_arg(total), sw_arg(x), sw_value(2d0)]))
        call ok(sw_queue_wait(queue))
        call ok(sw_profile_stop())
        call ok(sw_profile_find_operation('terms', row))
        call ok(sw_array_read(total, 1, 1, sums(2)))
        call expect(sums(2) == 2*sums(1) .and. row%items == size(numbers), 'the bits of sw_reduce, and a profile')

        call ok(sw_graph_begin(queue, graph))
        call ok(sw_graph_parameter(graph, a))
        call ok(sw_for(queue, terms, size(numbers), [sw_arg(total), sw_arg(x), sw_value_at(a)]))
        call ok(sw_graph_end(graph))
        a = 4
        call ok(sw_graph_launch(queue, graph))
        call ok(sw_array_read(total, 1, 1, sums(3)))
        call expect(sums(3) == 4*sums(1), 'a recorded procedure')

        call ok(sw_for_each(queue, terms, x, [sw_arg(total), sw_arg(x), sw_value(-1d0)]))
        call fails(sw_queue_wait(queue), SW_ERROR_TASK, 'sw_for_each "terms": a is negative')
        call ok(sw_array_destroy(x))
    end subroutine

    subroutine explains_wrong_procedures()
        type(sw_kernel) :: kernel
        type(sw_array) :: x, y, z
        x = array_of(runner, [1, 2])
        y = array_of(runner, [1, 2])
        z = array_of(runner, [0])
        call fails(sw_kernel_create(smooth, 'smooth', 'out(v), read(u)', kernel), SW_ERROR_ARGUMENT, 'clause "read(u)"')
        call fails(sw_kernel_create(smooth, 'two words', '', kernel), SW_ERROR_ARGUMENT, 'not a name')
        call ok(sw_kernel_create(scaled_terms, 'terms', 'sum(term), in(x), value(a)', kernel))
        call fails(sw_for(queue, kernel, 2, [sw_arg(z)]), SW_ERROR_ARGUMENT, 'takes 3 arguments, but was given 1')
        call fails(sw_for(queue, kernel, 2, [sw_arg(z), sw_arg(x), sw_arg(y)]), SW_ERROR_ARGUMENT, 'a must be an sw_value')
        call ok(sw_for(queue, kernel, 2, [sw_arg(z), sw_arg(x), sw_value(1d0)]))
        call fails(sw_queue_wait(queue), SW_ERROR_TASK, 'it takes term as f64, but was given i32')
        call ok(sw_kernel_create(smooth, 'smooth', 'out(v), in(u)', kernel))
        call ok(sw_for(queue, kernel, 2, [sw_arg(y), sw_arg(x)]))
        call fails(sw_queue_wait(queue), SW_ERROR_TASK, 'it asks for argument 3, but has 2')
        call ok(sw_kernel_create(number_cells, 'number', 'out(cells)', kernel))
        call ok(sw_for(queue, kernel, 2, [sw_arg(y)]))
        call fails(sw_queue_wait(queue), SW_ERROR_TASK, 'it takes cells with rank 4, but cells has rank 1')
    end subroutine

    subroutine follows_bounds_of_rank_one()
        type(sw_kernel) :: difference
        type(sw_array) :: u, d
        integer :: unit
        open (newunit=unit, file='own.kernels')
        write (unit, '(a)') 'static inline int scaled(int i) { return 100 * i; }', &
            'SW_KERNEL(other, (), { not C });', &
            'SW_KERNEL(difference, (SW_INOUT(int, d), SW_IN(int, u)), { d(i) = scaled(i) + u(i + 1) - u(i); });'
        flush (unit)
        call ok(sw_kernel_load('own.kernels', 'difference', difference))
        call fails(sw_kernel_load('own.kernels', 'other', difference), SW_ERROR_COMPILE, 'own.kernels:2:')
        call ok(sw_kernel_load('own.kernels', 'difference', difference))
        close (unit, status='delete')
        call expect(any(sw_kernel_compile(difference, 0) == [SW_OK, SW_ERROR_UNAVAILABLE]), 'it compiles for GPUs')
        u = array_of(runner, [1, 4, 9, 16])
        d = array_of(runner, [0, 0, 0])
        call ok(sw_for_each(anywhere, difference, d, [sw_arg(d), sw_arg(u)]))
        call holds(d, [103, 205, 307], 'arrays and loops count from 1')
        call fails(sw_for(anywhere, difference, 4, [sw_arg(d), sw_arg(u)]), SW_ERROR_INDEX, 'd has 3 items')
        call ok(sw_array_set_shape(u, [0], [3]))
        call ok(sw_for_range(anywhere, difference, sw_range_of([2], [2]), [sw_arg(d), sw_arg(u)]))
        call holds(d, [103, 207, 307], 'a shape of rank 1, and a range')
    end subroutine

    subroutine filters_from_one()
        character(*), parameter :: text = 'SW_PREDICATE(is_odd, (SW_IN(int, x)), { return x(i) % 2; })'// &
            'SW_SETTER(note, (SW_OUT(int, y)), { y(j) = 10 * i + j; })'
        type(sw_kernel) :: is_odd, note
        type(sw_array) :: x, y
        x = array_of(runner, [2, 3, 4, 5])
        y = array_of(runner, [0, 0, 0, 0])
        call ok(sw_kernel_parse(text, 'is_odd', is_odd))
        call ok(sw_kernel_parse(text, 'note', note))
        call ok(sw_for_kept(anywhere, note, sw_satisfying_each(is_odd, x, [sw_arg(x)]), [sw_arg(y)]))
        call holds(y, [21, 42], 'a predicate and a setter')
    end subroutine

    subroutine lists_arrays()
        type(sw_kernel) :: add_all
        type(sw_array), target :: terms(40)
        type(sw_array) :: y
        integer :: k
        call ok(sw_kernel_parse('SW_KERNEL(add_all, (SW_IN_LIST(int, x), SW_INOUT(int, y)), {'// &
            'for (int k = 1; k <= SW_LIST_COUNT(x); k++) y(i) += k * x(i, k); })', 'add_all', add_all))
        do k = 1, size(terms)
            terms(k) = array_of(runner, [1, k])
        end do
        y = array_of(runner, [0, 0])
        call ok(sw_array_set_shape(y, [0], [1]))
        call ok(sw_for_range(anywhere, add_all, sw_range_of([1], [1]), [sw_list(terms), sw_arg(y)]))
        call ok(sw_array_clear_shape(y))
        call ok(sw_for_each(anywhere, add_all, y, [sw_list(terms(2:5:3)), sw_arg(y)]))
        call ok(sw_for_each(anywhere, add_all, y, [sw_list(terms(1:0)), sw_arg(y)]))
        call holds(y, [3, 832], 'lists of 40, 2 and no arrays')
    end subroutine

    subroutine views_from_one()
        type(sw_kernel) :: kernel
        type(sw_array) :: whole, part
        integer, pointer :: items(:)
        whole = array_of(runner, [1, 2, 3, 4])
        call ok(sw_array_view(whole, 2, 2, part))
        call ok(sw_kernel_parse('SW_KERNEL(a, (SW_INOUT(int, x)), { x(i) += 10 * i; })', 'a', kernel))
        call ok(sw_for_each(anywhere, kernel, part, [sw_arg(part)]))
        call ok(sw_array_acquire(whole, SW_READ, items))
        call expect(lbound(items, 1) == 1 .and. all(items == [1, 12, 23, 4]), 'a view and its whole count from 1')
        call ok(sw_array_release(whole))
    end subroutine

    !> With a byte order mark and CRLF, as Windows saves it.
    subroutine reads_a_file_as_a_compiler_does()
        character(*), parameter :: crlf = achar(13)//nl, head = 'SW_KERNEL(a, (SW_OUT(int, x)), { x(i) = '
        type(sw_kernel) :: kernel
        type(sw_array) :: x
        call save(char(239)//char(187)//char(191)//'#ifndef GUARD'//crlf//'#define GUARD'//crlf// &
                  '#include <math.h> /* two'//crlf//'lines */'//crlf//'#define FACTOR \'//crlf//'2'//crlf// &
                  '#ifdef OLD'//crlf//head//'0; });'//crlf//'#else'//crlf//head//'FACTOR * i; });'//crlf// &
                  '#endif'//crlf//'#undef FACTOR'//crlf//'#define FACTOR 3'//crlf//'#endif')
        call ok(sw_kernel_load('saved.kernels', 'a', kernel))
        call expect(any(sw_kernel_compile(kernel, 0) == [SW_OK, SW_ERROR_UNAVAILABLE]), 'it compiles for GPUs')
        x = array_of(runner, [0, 0])
        call ok(sw_for(anywhere, kernel, 2, [sw_arg(x)]))
        call holds(x, [2, 4], 'the kernel that the preprocessor keeps, with the macros before it')
        call save(char(255)//char(254)//'S'//achar(0))
        call fails(sw_kernel_load('saved.kernels', 'a', kernel), SW_ERROR_ARGUMENT, 'save it as UTF-8')
        call save('')
        call fails(sw_kernel_load('saved.kernels', 'a', kernel), SW_ERROR_ARGUMENT, 'has no SW_KERNEL(a,')
        call fails(sw_kernel_parse(head//'1; })'//nl//head//'2; })', 'a', kernel), SW_ERROR_ARGUMENT, 'in lines 1 and 2')
        call fails(sw_kernel_parse('#if 0'//nl//head//'1; })'//nl//'#endif', 'a', kernel), SW_ERROR_ARGUMENT, '#if')
        call fails(sw_kernel_parse('SW_PREAMBLE(p, );'//head//'1; })', 'a', kernel), SW_ERROR_ARGUMENT, 'plain C')
    end subroutine

    subroutine save(text)
        character(*), intent(in) :: text
        integer :: unit
        open (newunit=unit, file='saved.kernels', access='stream', status='replace')
        write (unit) text
        close (unit)
    end subroutine

    subroutine explains_wrong_text()
        type(sw_kernel) :: kernel
        call fails(sw_kernel_load('absent.kernels', 'a', kernel), SW_ERROR_IO, 'cannot read absent.kernels')
        call fails(sw_kernel_parse('SW_KERNEL(a, (), { ', 'a', kernel), SW_ERROR_COMPILE, 'unterminated')
        call fails(sw_kernel_parse(nl//'#define HERE x(i)'//nl//'SW_KERNEL(a, (SW_OUT(int, x)), { HERE = 0; })', 'a', &
                                   kernel), SW_ERROR_COMPILE, 'text:2: macro HERE names the index i')
    end subroutine

    subroutine wraps_derived_types()
        type(particle), target :: particles(3, 2)
        type(sw_array) :: array
        type(sw_array_info) :: info
        type(sw_kernel) :: kernel
        integer :: n
        particles = reshape([(particle(0.5d0*n, n, 10), n=1, 6)], shape(particles))
        call fails(sw_array_wrap(runner, particles(1, :), SW_I64, array), SW_ERROR_ARGUMENT, 'not contiguous')
        call ok(sw_array_wrap(runner, particles, SW_I64, array))
        call ok(sw_array_get_info(array, info))
        call ok(sw_kernel_create(age, 'age', 'inout(particles)', kernel))
        call ok(sw_for_each(queue, kernel, array, [sw_arg(array)]))
        call ok(sw_kernel_parse('typedef struct { double mass; int kind, steps; } particle;'// &
            'SW_KERNEL(burn, (SW_INOUT(particle, p)), { p(i).mass *= p(i).steps; })', 'burn', kernel))
        call ok(sw_for_each(anywhere, kernel, array, [sw_arg(array)]))
        call ok(sw_array_destroy(array))
        call expect(info%width == 2 .and. particles(3, 2)%steps == 16 .and. particles(3, 2)%mass == 48 .and. &
                    particles(1, 1)%mass == 5.5d0, 'a derived type')
    end subroutine
end program
