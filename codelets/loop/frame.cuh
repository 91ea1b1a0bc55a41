/* The CUDA kernel around a user's loop body; see codelets/shared/kernel/program.h. */
#include "codelets/loop/shape.h"

static __forceinline__ sw_user_loop sw_load_loop(const sw_step *step, uint32_t values_at)
{
    return sw_user_loop(sw_views(step), reinterpret_cast<const char *>(step) + values_at,
                        step->halt ? 0 : step->count);
}

/* A thread divides once, to find its first point, and then only adds. */
template <class Body>
static __forceinline__ void sw_iterate(const Body &body, const sw_loop_shape &shape,
                                       const sw_loop_point &leap)
{
    const uint32_t first = blockIdx.x * blockDim.x + threadIdx.x;
    sw_loop_point point = sw_loop_point_at(&shape, Body::rank, first);
#pragma unroll 1
    for (uint64_t at = first; at < body.count; at += gridDim.x * blockDim.x) {
        if constexpr (Body::rank == 1)
            body(shape.first_column + at, at);
        else if constexpr (Body::rank == 2)
            body(shape.first_row + point.row, shape.first_column + point.column, at);
        else
            body(shape.first_plane + point.plane, shape.first_row + point.row,
                 shape.first_column + point.column, at);

        point = {point.plane + leap.plane, point.row + leap.row, point.column + leap.column};
        if (point.column >= shape.columns)
            point = {point.plane, point.row + 1, point.column - shape.columns};
        if (Body::rank == 3 && point.row >= shape.rows)
            point = {point.plane + 1, point.row - shape.rows, point.column};
    }
}

/* `leap` is the point whose position is the number of threads, which is below 2^31. */
extern "C" __global__ void SW_ENTRY(SW_STEP_PARAMETER ref, uint32_t values_at, const sw_loop_shape shape,
                                    const sw_loop_point leap)
{
    // Two calls, so that a step among the parameters is read through the constant cache.
    const sw_user_loop body = ref.resident
                                  ? sw_load_loop(sw_resident_step(ref), values_at)
                                  : sw_load_loop(reinterpret_cast<const sw_step *>(ref.words), values_at);
    sw_iterate(body, shape, leap);
}
