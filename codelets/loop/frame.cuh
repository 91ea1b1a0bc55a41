/* The CUDA kernel around a user's loop body; see codelets/kernel/program.h. */
#include "codelets/loop/shape.h"

static __forceinline__ sw_user_loop sw_load_loop(const sw_step *step, uint32_t values_at)
{
    return sw_user_loop(sw_views(step), reinterpret_cast<const char *>(step) + values_at,
                        step->halt ? 0 : step->count);
}

/* `Position` is 32 bits wide where that is enough, since dividing those is several times as fast. */
template <class Position>
static __forceinline__ ulonglong3 sw_split(Position position, const sw_loop_shape &shape)
{
    const Position row = position / (Position)shape.columns;
    const Position plane = sw_user_loop::rank == 3 ? row / (Position)shape.rows : 0;
    return {plane, row - plane * (Position)shape.rows, position - row * (Position)shape.columns};
}

template <class Body>
static __forceinline__ void sw_iterate(const Body &body, const sw_loop_shape &shape, uint64_t at)
{
    if constexpr (Body::rank == 1) {
        body(shape.first_column + at, at);
    } else {
        const auto [plane, row, column] =
            body.count >> 32 ? sw_split<uint64_t>(at, shape) : sw_split<uint32_t>(at, shape);
        if constexpr (Body::rank == 2)
            body(shape.first_row + row, shape.first_column + column, at);
        else
            body(shape.first_plane + plane, shape.first_row + row, shape.first_column + column, at);
    }
}

extern "C" __global__ void SW_ENTRY(SW_STEP_PARAMETER ref, uint32_t values_at, const sw_loop_shape shape)
{

    // Two calls, so that a step among the parameters is read through the constant cache.
    const sw_user_loop body = ref.resident
                                  ? sw_load_loop(sw_resident_step(ref), values_at)
                                  : sw_load_loop(reinterpret_cast<const sw_step *>(ref.words), values_at);
    const uint64_t stride = (uint64_t)gridDim.x * blockDim.x;
#pragma unroll 1
    for (uint64_t at = (uint64_t)blockIdx.x * blockDim.x + threadIdx.x; at < body.count; at += stride)
        sw_iterate(body, shape, at);
}
