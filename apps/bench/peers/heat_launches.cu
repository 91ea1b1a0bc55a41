/* The hand-written heat step for GPUs: launches on one stream or a CUDA graph, with the lists' lengths kept
 * on the device. */
#include "apps/bench/peers/gpu.cuh"
#include "apps/bench/peers/heat.h"

namespace
{

constexpr int threads = 256;

unsigned blocks_for(int32_t count)
{
    return (count + threads - 1) / threads;
}

__device__ int32_t thread_number()
{
    return blockIdx.x * threads + threadIdx.x;
}

/* A graph's kernels read the discs of their step from here. Others are given theirs. */
__device__ plain_graph_discs stored_discs;

__global__ void store_discs(const __grid_constant__ plain_graph_discs discs)
{
    stored_discs.at[threadIdx.x] = discs.at[threadIdx.x];
}

__device__ const heat_discs &discs_of(int step_in_graph)
{
    return stored_discs.at[step_in_graph];
}

__device__ const heat_discs &discs_of(const heat_discs &given)
{
    return given;
}

/* The first disc over the cell among those whose material's bit is set in `wanted`, or air. */
__device__ int disc_over(const heat_discs &discs, heat_box box, int32_t cell, unsigned wanted)
{
    const float x = box.x + cell % box.width;
    const float y = box.y + cell / box.width;
    for (int d = 0; d < HEAT_DISCS; d++) {
        const float dx = x - discs.at[d].x;
        const float dy = y - discs.at[d].y;
        if ((wanted >> (d + 1) & 1) && dx * dx + dy * dy < discs.at[d].radius_squared)
            return d + 1;
    }
    return HEAT_AIR;
}

template <class Discs>
__global__ void remove_cells(const __grid_constant__ plain_subdomain s, int now, Discs discs)
{
    if (thread_number() >= s.counts[now])
        return;
    const int32_t cell = s.cells[now][thread_number()];
    if (disc_over(discs_of(discs), s.box, cell, 1U << s.material[cell]) != HEAT_AIR)
        s.cells[!now][atomicAdd(&s.counts[!now], 1)] = cell;
    else
        s.material[cell] = HEAT_AIR;
}

template <class Discs>
__global__ void add_cells(const __grid_constant__ plain_subdomain s, int now, Discs discs)
{
    const int32_t cell = thread_number();
    if (cell >= s.box.width * s.box.height || s.material[cell] != HEAT_AIR)
        return;
    if (const int material = disc_over(discs_of(discs), s.box, cell, ~0U)) {
        s.material[cell] = material;
        s.cells[!now][atomicAdd(&s.counts[!now], 1)] = cell;
    }
}

__global__ void heat_cells(const __grid_constant__ plain_subdomain s, int now, const heat_material *materials)
{
    if (thread_number() == 0)
        s.counts[!now] = 0; // for the next two kernels
    if (thread_number() >= s.counts[now])
        return;
    const int32_t cell = s.cells[now][thread_number()];
    const heat_material own = materials[s.material[cell]];
    s.temperature[now][cell] += own.heating * (own.temperature - s.temperature[now][cell]);
}

__global__ void copy_ghosts(const __grid_constant__ plain_heat heat, int now)
{
    if (thread_number() >= heat.ghost_count)
        return;
    const heat_ghost ghost = heat.ghosts[thread_number()];
    heat.subdomains[ghost.subdomain].temperature[now][ghost.cell] =
        heat.subdomains[ghost.source_subdomain].temperature[now][ghost.source_cell];
}

__global__ void diffuse(const __grid_constant__ plain_subdomain s, int now, const heat_material *materials)
{
    const int32_t cell = thread_number();
    const int32_t width = s.box.width;
    if (cell >= width * s.box.height || s.material[cell] == HEAT_GHOST)
        return;
    const double *old = s.temperature[now];
    const double around = (old[cell - 1] + old[cell + 1]) + (old[cell - width] + old[cell + width]);
    const double kept = old[cell] - HEAT_LOSS * (old[cell] - HEAT_AMBIENT);
    s.temperature[!now][cell] = kept + materials[s.material[cell]].diffusivity * (around - 4 * old[cell]);
}

/* Later work on `waiter` follows the work so far on `other`. */
void follow(cudaStream_t waiter, cudaStream_t other)
{
    if (waiter == other)
        return;
    cudaEvent_t event = nullptr;
    gpu::check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming));
    gpu::check(cudaEventRecord(event, other));
    gpu::check(cudaStreamWaitEvent(waiter, event));
    gpu::check(cudaEventDestroy(event));
}

/* Each subdomain has a stream, and the ghosts have the side's. */
template <class Discs>
void launch_step(const plain_heat *heat, int now, Discs discs, const cudaStream_t *streams)
{
    for (int k = 0; k < PLAIN_SUBDOMAINS; k++) {
        const plain_subdomain &s = heat->subdomains[k];
        heat_cells<<<blocks_for(s.most_covered), threads, 0, streams[k]>>>(s, now, heat->materials);
        follow(gpu::stream, streams[k]);
        add_cells<<<blocks_for(s.box.width * s.box.height), threads, 0, streams[k]>>>(s, now, discs);
        remove_cells<<<blocks_for(s.most_covered), threads, 0, streams[k]>>>(s, now, discs);
    }
    copy_ghosts<<<blocks_for(heat->ghost_count), threads, 0, gpu::stream>>>(*heat, now);
    for (int k = 0; k < PLAIN_SUBDOMAINS; k++) {
        const plain_subdomain &s = heat->subdomains[k];
        follow(streams[k], gpu::stream);
        diffuse<<<blocks_for(s.box.width * s.box.height), threads, 0, streams[k]>>>(s, now, heat->materials);
    }
}

void launch_branches(const plain_heat *heat, const cudaStream_t (&streams)[PLAIN_SUBDOMAINS])
{
    for (cudaStream_t branch : streams)
        follow(branch, gpu::stream);
    for (int step = 0; step < PLAIN_GRAPH_STEPS; step++)
        launch_step(heat, step % 2, step, streams);
    for (cudaStream_t branch : streams)
        follow(gpu::stream, branch);
}

} // namespace

void plain_heat_step_gpu(const plain_heat *heat, int now, heat_discs discs)
{
    const cudaStream_t streams[PLAIN_SUBDOMAINS] = {gpu::stream, gpu::stream, gpu::stream, gpu::stream};
    launch_step(heat, now, discs, streams);
}

void plain_heat_launch_graph(const plain_heat *heat, const plain_graph_discs *discs, cudaGraphExec_t *graph)
{
    if (!*graph) {
        cudaStream_t streams[PLAIN_SUBDOMAINS] = {};
        for (cudaStream_t &branch : streams)
            gpu::check(cudaStreamCreateWithFlags(&branch, cudaStreamNonBlocking));
        *graph = gpu::capture([&] { launch_branches(heat, streams); });
        for (cudaStream_t branch : streams)
            gpu::check(cudaStreamDestroy(branch));
    }
    store_discs<<<1, PLAIN_GRAPH_STEPS, 0, gpu::stream>>>(*discs);
    gpu::check(cudaGraphLaunch(*graph, gpu::stream));
}
