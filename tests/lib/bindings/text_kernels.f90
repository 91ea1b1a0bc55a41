module task_functions
    use, intrinsic :: iso_c_binding
    use starweave
    implicit none
contains
    !> Adds the integer at `user_data` to the first array.
    integer(c_int) function add_offset(context) bind(C)
        type(sw_task_context), intent(in) :: context
        type(sw_span) :: span, beyond
        integer, pointer :: items(:), offset
        span = sw_task_span(context, 1)
        beyond = sw_task_span(context, 2)
        call c_f_pointer(span%data, items, [span%length])
        call c_f_pointer(context%user_data, offset)
        items = items + offset
        add_offset = merge(1, 0, c_associated(beyond%data))
    end function
end module

!> Kernels as source text, and Fortran procedures as tasks.
program text_kernels
    use, intrinsic :: iso_c_binding
    use starweave
    use checks
    use task_functions
    implicit none
    type(sw_runner) :: runner
    type(sw_queue) :: queue
    type(sw_kernel) :: axpy

    call sw_check(sw_runner_create(runner))
    call sw_check(sw_queue_create(runner, queue))
    call sw_check(sw_kernel_create(sw_kernel_source(name='axpy', body='y[i] += a * x[i];', &
        parameters='SW_INOUT(int32_t, y), SW_IN(int32_t, x), SW_VALUE(int32_t, a)'), axpy))
    call runs_loops()
    call runs_a_range()
    call reduces()
    call filters_by_a_predicate()
    call refuses_wrong_kernels()
    call runs_procedures()
    call ok(sw_runner_destroy(runner))
    call finish()

contains

    subroutine reduces()
        type(sw_kernel) :: kernel
        type(sw_array) :: x, total
        x = array_of(runner, [1, 2, 3])
        total = array_of(runner, [7, 7])
        call ok(sw_kernel_create(sw_kernel_source(parameters='SW_IN(int32_t, x), SW_REDUCE(int32_t, s, SW_SUM)', &
            body='SW_FOR(k, 0, x[i], SW_SUM_OF(s)) s += x[i];'), kernel))
        call ok(sw_for_each(queue, kernel, x, [sw_arg(x), sw_arg(total)]))
        call holds(total, [14], 'a reduction')
    end subroutine

    subroutine runs_loops()
        integer, target :: factor
        type(sw_array) :: x, y
        type(sw_graph) :: graph
        x = array_of(runner, [1, 2, 3])
        y = array_of(runner, [0, 0, 0])
        factor = 5
        call ok(sw_for_each(queue, axpy, y, [sw_arg(y), sw_arg(x), sw_value(2*factor)]))
        call ok(sw_for(queue, axpy, 2, [sw_arg(y), sw_arg(x), sw_value(1)]))
        call holds(y, [11, 22, 30], 'loops')

        call ok(sw_graph_begin(queue, graph))
        call ok(sw_graph_parameter(graph, factor))
        call ok(sw_for_each(queue, axpy, y, [sw_arg(y), sw_arg(x), sw_value_at(factor)]))
        call ok(sw_graph_end(graph))
        do factor = 100, 200, 100
            call ok(sw_graph_launch(queue, graph))
        end do
        call holds(y, [311, 622, 930], 'a recorded loop')
        call ok(sw_graph_destroy(graph))
    end subroutine

    subroutine runs_a_range()
        real(c_double), target :: grid(3, 2)
        type(sw_array) :: cells
        type(sw_kernel) :: slope
        grid = -1
        call ok(sw_kernel_create(sw_kernel_source(kind=SW_KERNEL_LOOP_2D, preamble='enum { ROWS = 3 };', &
            parameters='SW_INOUT(double, cells), SW_VALUE(double[2], weights)', &
            body='cells[i * ROWS + j] = weights[0] * i + weights[1] * j;'), slope))
        call ok(sw_array_wrap(runner, grid, cells, width=1))
        call ok(sw_for_range(queue, slope, sw_range_2d(0, 2, 1, 3), [sw_arg(cells), sw_value([10d0, 0.5d0])]))
        call ok(sw_array_destroy(cells))
        call expect(all(reshape(grid, [6]) == [-1d0, 0.5d0, 1d0, -1d0, 10.5d0, 11d0]), 'a range of rank 2')
    end subroutine

    subroutine filters_by_a_predicate()
        type(sw_array) :: x, kept
        type(sw_kernel) :: divides, square
        type(sw_selector) :: even
        x = array_of(runner, [3, 4, 7, 10])
        kept = array_of(runner, [0, 0, 0, 0])
        call ok(sw_kernel_create(sw_kernel_source(kind=SW_KERNEL_PREDICATE, body='return x[i] % by == 0;', &
            parameters='SW_IN(int32_t, x), SW_VALUE(int32_t, by)'), divides))
        call ok(sw_kernel_create(sw_kernel_source(kind=SW_KERNEL_SETTER, body='y[j] = x[i] * x[i];', &
            parameters='SW_OUT(int32_t, y), SW_IN(int32_t, x)'), square))
        even = sw_satisfying_each(divides, x, [sw_arg(x), sw_value(2)])
        call ok(sw_filter_indexes(queue, kept, even))
        call holds(kept, [2, 4], 'a predicate')
        call ok(sw_for_kept(queue, square, even, [sw_arg(kept), sw_arg(x)]))
        call holds(kept, [16, 100], 'a setter')
    end subroutine

    subroutine refuses_wrong_kernels()
        real(c_double) :: table(33)
        type(sw_array) :: y
        type(sw_kernel) :: broken
        table = 0
        y = array_of(runner, [0])
        call fails(sw_kernel_create(sw_kernel_source(body='undeclared = 1;'), broken), SW_ERROR_COMPILE, 'undeclared')
        call fails(sw_for(queue, axpy, 1, [sw_arg(y), sw_arg(y), sw_value(1.)]), SW_ERROR_TYPE, 'f32')
        call fails(sw_for(queue, axpy, 1, [sw_arg(y), sw_arg(y)]), SW_ERROR_ARGUMENT, 'sw_for')
        call fails(sw_for(queue, axpy, 1, [sw_arg(y), sw_arg(y), sw_value(table)]), SW_ERROR_ARGUMENT, &
                   'argument 3: a value of more than 256 bytes needs sw_value_at')
    end subroutine

    subroutine runs_procedures()
        integer, target :: offset
        type(sw_array) :: y
        type(sw_queue) :: on_cpu
        type(sw_task_options) :: task
        y = array_of(runner, [1, 2])
        offset = 10
        task%cpu = c_funloc(add_offset)
        task%user_data = c_loc(offset)
        call ok(sw_queue_create(runner, on_cpu, sw_queue_options(policy=SW_POLICY_THREADS, synchronous=.true.)))
        call ok(sw_submit_task(on_cpu, task, [sw_use(y, SW_READ_WRITE)]))
        call ok(sw_submit_callback(queue, task%cpu, task%user_data, [sw_use(y, SW_READ_WRITE)]))
        call holds(y, [21, 22], 'a task and a callback')
    end subroutine
end program
