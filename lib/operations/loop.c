#include "codelets/loop/loop.h"
#include "lib/jit/kernel.h"
#include "lib/runtime/objects.h"
#include "lib/runtime/submit.h"

sw_range sw_range_1d(int64_t begin, int64_t end)
{
    return (sw_range){1, {begin}, {end}};
}

sw_range sw_range_2d(int64_t i_begin, int64_t i_end, int64_t j_begin, int64_t j_end)
{
    return (sw_range){2, {i_begin, j_begin}, {i_end, j_end}};
}

sw_range sw_range_3d(int64_t i_begin, int64_t i_end, int64_t j_begin, int64_t j_end, int64_t k_begin,
                     int64_t k_end)
{
    return (sw_range){3, {i_begin, j_begin, k_begin}, {i_end, j_end, k_end}};
}

static void add_kernel(sw_op *op, sw_loop *loop, const sw_kernel *kernel, sw_kernel_kind kind,
                       const sw_argument *arguments, size_t count)
{
    // A loop goes by its kernel's name and place, unless the call has given it its own.
    if (op->status == SW_OK && kernel && strcmp(op->label.name, op->queue->name) == 0)
        sw_name_copy(op->label.name, kernel->name);
    if (kernel && !op->label.file) {
        op->label.file = kernel->file;
        op->label.line = kernel->line;
    }
    sw_op_copied_value(op, loop, NULL, sizeof *loop, _Alignof(sw_loop));
    loop->call = sw_op_call(op, kernel, kind, arguments, count, NULL);
}

static sw_status submit(sw_op *op, sw_loop *loop)
{
    loop->program = sw_op_program(op, loop->call.kernel, NULL, SW_LOOP_FRAME);
    op->model = sw_kernel_model(loop->call.kernel);
    return sw_op_submit(op);
}

sw_status sw_for(sw_queue *queue, const sw_kernel *kernel, size_t count, const sw_argument *arguments,
                 size_t argument_count)
{
    sw_op op;
    sw_loop loop = {0};
    sw_op_begin(&op, queue, __func__, &sw_loop_codelet);
    op.count = count;
    add_kernel(&op, &loop, kernel, SW_KERNEL_LOOP_1D, arguments, argument_count);
    return submit(&op, &loop);
}

sw_status sw_for_each(sw_queue *queue, const sw_kernel *kernel, sw_array *array, const sw_argument *arguments,
                      size_t argument_count)
{
    sw_op op;
    sw_loop loop = {0};
    sw_op_begin(&op, queue, __func__, &sw_loop_codelet);
    add_kernel(&op, &loop, kernel, SW_KERNEL_LOOP_1D, arguments, argument_count);
    sw_op_count_by(&op, loop.call, "the array to loop over", array);
    return submit(&op, &loop);
}

static uint64_t extent(const sw_range *range, int axis)
{
    return range->begin[axis] < range->end[axis] ? (uint64_t)range->end[axis] - (uint64_t)range->begin[axis]
                                                 : 0;
}

/* A count that overflows becomes one that is refused, unless a later extent is 0. */
static uint64_t iterations(const sw_range *range)
{
    uint64_t count = 1;
    for (int axis = 0; axis < range->rank; axis++)
        if (__builtin_mul_overflow(count, extent(range, axis), &count))
            count = UINT64_MAX;
    return count;
}

static sw_loop_shape shape_of(const sw_range *range)
{
    const int last = range->rank - 1;
    if (last == 0)
        return (sw_loop_shape){.first_column = range->begin[0]};
    return (sw_loop_shape){.first_plane = last == 2 ? range->begin[0] : 0,
                           .first_row = range->begin[last - 1],
                           .first_column = range->begin[last],
                           .rows = extent(range, last - 1),
                           .columns = extent(range, last)};
}

sw_status sw_for_range(sw_queue *queue, const sw_kernel *kernel, sw_range range, const sw_argument *arguments,
                       size_t argument_count)
{
    sw_op op;
    sw_loop loop = {0};
    sw_op_begin(&op, queue, __func__, &sw_loop_codelet);
    if (range.rank < 1 || range.rank > 3) {
        sw_op_refuse(&op, SW_ERROR_ARGUMENT, "the range has rank %d, but must have rank 1, 2 or 3",
                     range.rank);
        return sw_op_submit(&op);
    }
    op.count = iterations(&range);
    loop.shape = shape_of(&range);
    add_kernel(&op, &loop, kernel, (sw_kernel_kind)(SW_KERNEL_LOOP_1D + range.rank - 1), arguments,
               argument_count);
    return submit(&op, &loop);
}

sw_status sw_kernel_compile(const sw_kernel *kernel, int capability)
{
    SW_REQUIRE(kernel);
    // The frames of predicates and setters depend on the filter, so those are only checked.
    const char *frame = kernel->kind <= SW_KERNEL_LOOP_3D ? SW_LOOP_FRAME : "";
    return sw_kernel_compile_in(__func__, kernel, NULL, frame, capability);
}
