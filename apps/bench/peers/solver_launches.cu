/* The hand-written cg, hydro, md and stream for GPUs. The plain form launches on one stream, and waits for
 * each scalar that a kernel leaves in pinned memory. The recorded form is a CUDA graph of the same kernels.
 */
#include "apps/bench/peers/gpu.cuh"
#include "apps/bench/peers/hydro_cells.h"
#include "apps/bench/peers/md_atoms.h"
#include "apps/stream/model.h"

#include <algorithm>

namespace
{

using gpu::stream;

constexpr int threads = 256;
constexpr int warp = 32;
constexpr unsigned most_reducing_blocks = 4096;

unsigned blocks_for(size_t count, size_t each = threads)
{
    return static_cast<unsigned>((count + each - 1) / each);
}

__device__ unsigned thread_number()
{
    return blockIdx.x * threads + threadIdx.x;
}

/* Reductions, in one pass: the block that ends last combines the results of all. */

struct sum {
    __device__ double operator()(double a, double b) const
    {
        return a + b;
    }
};

struct greater {
    __device__ double operator()(double a, double b) const
    {
        return fmax(a, b);
    }
};

/* Where a result goes. `on_host` may be null. */
struct scalar {
    double *on_device, *on_host;
};

__device__ double block_results[most_reducing_blocks];
__device__ unsigned ended_blocks;

template <int lanes, class Combine> __device__ double across_lanes(double own, Combine combine)
{
    for (int distance = lanes / 2; distance > 0; distance /= 2)
        own = combine(own, __shfl_xor_sync(~0U, own, distance));
    return own;
}

template <class Combine> __device__ double across_block(double own, Combine combine)
{
    __shared__ double warps[threads / warp];
    own = across_lanes<warp>(own, combine);
    if (threadIdx.x % warp == 0)
        warps[threadIdx.x / warp] = own;
    __syncthreads();
    return across_lanes<threads / warp>(warps[threadIdx.x % (threads / warp)], combine);
}

template <class Combine> __device__ void across_grid(double own, Combine combine, scalar result)
{
    own = across_block(own, combine);
    bool is_last = false;
    if (threadIdx.x == 0) {
        block_results[blockIdx.x] = own;
        __threadfence();
        is_last = atomicInc(&ended_blocks, gridDim.x - 1) == gridDim.x - 1;
    }
    if (!__syncthreads_or(is_last))
        return;
    own = 0;
    for (unsigned block = threadIdx.x; block < gridDim.x; block += threads)
        own = combine(own, __ldcg(&block_results[block]));
    own = across_block(own, combine);
    if (threadIdx.x == 0) {
        *result.on_device = own;
        if (result.on_host)
            *result.on_host = own;
    }
}

/* At most one wave, so that no block waits for a place. */
template <auto kernel> unsigned reducing_blocks(unsigned wanted)
{
    static int resident;
    if (!resident)
        gpu::check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&resident, kernel, threads, 0));
    return std::min({wanted, most_reducing_blocks,
                     static_cast<unsigned>(resident * gpu::properties.multiProcessorCount)});
}

scalar result_at(const peer_solver *solver, int number)
{
    return {solver->scalars + number, solver->recorded ? nullptr : gpu::pinned};
}

/* The plain form waits for the latest result. The recorded form leaves it on the device. */
double read_result(const peer_solver *solver)
{
    if (solver->recorded)
        return 0;
    gpu::check(cudaStreamSynchronize(stream));
    return *gpu::pinned;
}

template <class Step> void advance(peer_solver *solver, size_t steps, Step take_step)
{
    const auto take_steps = [&] {
        for (size_t step = 0; step < solver->steps_in_graph; step++)
            take_step(step);
    };
    if (solver->recorded && !solver->graph)
        solver->graph = gpu::capture(take_steps);
    for (size_t done = 0; done < steps; done += solver->steps_in_graph) {
        if (solver->recorded)
            gpu::check(cudaGraphLaunch(solver->graph, stream));
        else
            take_steps();
    }
}

/* Vectors, which are aligned and have an even length, are taken 16 bytes at a time. */

__global__ void dot_pairs(const double2 *__restrict__ x, const double2 *__restrict__ y, size_t pairs,
                          scalar result)
{
    double own = 0;
#pragma unroll 4
    for (size_t at = thread_number(); at < pairs; at += gridDim.x * threads) {
        const double2 a = x[at];
        const double2 b = y[at];
        own += a.x * b.x + a.y * b.y;
    }
    across_grid(own, sum{}, result);
}

void dot(const double *x, const double *y, size_t count, scalar result)
{
    dot_pairs<<<reducing_blocks<dot_pairs>(blocks_for(count / 2)), threads, 0, stream>>>(
        reinterpret_cast<const double2 *>(x), reinterpret_cast<const double2 *>(y), count / 2, result);
}

/* `value`, times the quotient of two scalars on the device if there are any. */
struct factor {
    double value;
    const double *numerator = nullptr, *denominator = nullptr;
};

/* dst = x + a y, or a y alone. */
template <bool adds>
__global__ void scale_pairs(double2 *dst, const double2 *x, factor by, const double2 *y, size_t pairs)
{
    const size_t at = size_t{blockIdx.x} * threads + threadIdx.x;
    if (at >= pairs)
        return;
    const double2 scaled = y[at];
    const double2 added = adds ? x[at] : double2{};
    const double a = by.numerator ? by.value * *by.numerator / *by.denominator : by.value;
    dst[at] = {added.x + a * scaled.x, added.y + a * scaled.y};
}

void scale_and_add(double *dst, const double *x, factor by, const double *y, size_t count)
{
    (x ? scale_pairs<true> : scale_pairs<false>)<<<blocks_for(count / 2), threads, 0, stream>>>(
        reinterpret_cast<double2 *>(dst), reinterpret_cast<const double2 *>(x), by,
        reinterpret_cast<const double2 *>(y), count / 2);
}

/* cg */

/* Each lane has all its loads in flight at once. The matrix is marked as read once, to keep `p` in the cache.
 */
template <int lanes> __global__ void multiply(const peer_cg c)
{
    constexpr int depth = 32 / lanes;
    const unsigned row = thread_number() / lanes;
    const bool is_row = row < static_cast<unsigned>(c.rows);
    const int32_t end = is_row ? __ldg(&c.starts[row + 1]) : 0;
    double own = 0;
    for (int32_t k = is_row ? __ldg(&c.starts[row]) + threadIdx.x % lanes : 0; k < end; k += lanes * depth) {
        int32_t columns[depth];
        double values[depth];
#pragma unroll
        for (int d = 0; d < depth; d++) {
            const int32_t at = k + d * lanes;
            columns[d] = at < end ? __ldcs(&c.columns[at]) : row;
            values[d] = at < end ? __ldcs(&c.values[at]) : 0;
        }
#pragma unroll
        for (int d = 0; d < depth; d++)
            own += values[d] * __ldg(&c.p[columns[d]]);
    }
    own = across_lanes<lanes>(own, sum{});
    if (is_row && threadIdx.x % lanes == 0)
        c.q[row] = own;
}

/* hydro */

constexpr int tile_width = 64;
constexpr int tile_height = threads / tile_width;

/* Sets `at` for this thread's cell, if that is among the rows from `top` to `bottom` and the first `width`
 * columns. */
__device__ bool find_cell(const peer_hydro &h, int32_t top, int32_t bottom, int32_t width, int32_t *at)
{
    const int32_t row = top + blockIdx.y * tile_height + threadIdx.y;
    const int32_t column = blockIdx.x * tile_width + threadIdx.x;
    *at = row * h.pitch + column;
    return row < bottom && column < width;
}

template <int axis> __global__ void reflect(const __grid_constant__ peer_hydro h)
{
    if (thread_number() < static_cast<unsigned>(h.n))
        hydro_reflect(&h, axis, thread_number(), blockIdx.y);
}

template <int axis> __global__ void gas_law(const __grid_constant__ peer_hydro h)
{
    // The thread after a row's last ghost takes its first, so that the others stay aligned.
    if (int32_t at; find_cell(h, -axis, h.n + axis, h.n + 2 * !axis, &at))
        hydro_gas_law(&h, axis, blockIdx.x * tile_width + threadIdx.x > h.n ? at - h.n - 2 : at);
}

__global__ void find_fastest(const __grid_constant__ peer_hydro h, scalar result)
{
    // The rows' padding has gas at rest with no speed of sound, and ghosts mirror their cells.
    double own = 0;
#pragma unroll 2
    for (int32_t at = thread_number(); at < h.n * h.pitch; at += gridDim.x * threads)
        own = fmax(own, hydro_speed(&h, at));
    across_grid(own, greater{}, result);
}

/* The scalars are the time, the greatest speed, and the time step over a cell's width. */
__global__ void tick(double *scalars, int32_t n)
{
    scalars[2] = HYDRO_COURANT / scalars[1];
    scalars[0] += scalars[2] / n;
}

template <int axis> __global__ void faces(const __grid_constant__ peer_hydro h)
{
    if (int32_t at; find_cell(h, 0, h.n + axis, h.n + !axis, &at))
        hydro_face(&h, axis, at);
}

template <int axis> __global__ void fluxes(const __grid_constant__ peer_hydro h)
{
    if (int32_t at; find_cell(h, 0, h.n + axis, h.n + !axis, &at))
        hydro_flux(&h, axis, at);
}

template <int axis>
__global__ void update(const __grid_constant__ peer_hydro h, double ratio, const double *stored)
{
    if (int32_t at; find_cell(h, 0, h.n, h.n, &at))
        hydro_update(&h, axis, at, stored ? __ldg(stored) : ratio);
}

template <int axis> void sweep(const peer_solver *solver, double *ratio)
{
    const peer_hydro &h = solver->hydro;
    const dim3 tile(tile_width, tile_height);
    const dim3 tiles(blocks_for(h.n + 2 * !axis, tile_width), blocks_for(h.n + 2 * axis, tile_height));
    reflect<axis><<<dim3(blocks_for(h.n), 2), threads, 0, stream>>>(h);
    gas_law<axis><<<tiles, tile, 0, stream>>>(h);
    if (axis == 0) {
        find_fastest<<<reducing_blocks<find_fastest>(blocks_for(h.n * h.pitch)), threads, 0, stream>>>(
            h, result_at(solver, 1));
        if (solver->recorded)
            tick<<<1, 1, 0, stream>>>(solver->scalars, h.n);
        else
            *ratio = HYDRO_COURANT / read_result(solver);
    }
    faces<axis><<<tiles, tile, 0, stream>>>(h);
    fluxes<axis><<<tiles, tile, 0, stream>>>(h);
    update<axis><<<tiles, tile, 0, stream>>>(h, *ratio, solver->recorded ? solver->scalars + 2 : nullptr);
}

/* md */

/* Neighbouring threads read neighbouring entries, with `lanes` threads to an atom. */
template <int lanes> __device__ int32_t *list_entry(const peer_md &m, unsigned atom, unsigned k)
{
    return &m.neighbours[(k / lanes * m.box.atoms + atom) * lanes + k % lanes];
}

__global__ void drift(const __grid_constant__ peer_md m)
{
    if (thread_number() < static_cast<unsigned>(m.box.atoms))
        md_drift(&m, thread_number());
}

__global__ void bin_atoms(const __grid_constant__ peer_md m)
{
    if (thread_number() < static_cast<unsigned>(m.box.atoms))
        md_bin(&m, thread_number());
}

/* A warp has a bin, so that its lanes read the same candidates. */
template <int lanes> __global__ void list_neighbours(const __grid_constant__ peer_md m)
{
    const int32_t bin = blockIdx.x;
    for (int32_t place = threadIdx.x; place < m.bin_counts[bin]; place += warp) {
        const md_point p = m.binned[bin * PEER_BIN_ROOM + place];
        const auto atom = static_cast<int32_t>(p.padding);
        int32_t count = 0;
        for (int32_t near = 0; near < 27; near++) {
            md_point seen = p;
            const int32_t other = md_near_bin(m.box, bin, near, &seen);
            const auto *halves = reinterpret_cast<const double2 *>(m.binned + other * PEER_BIN_ROOM);
            const int32_t candidates = __ldg(&m.bin_counts[other]);
#pragma unroll 4
            for (int32_t k = 0; k < candidates; k++) {
                const double2 low = __ldg(&halves[2 * k]);
                const double2 high = __ldg(&halves[2 * k + 1]);
                if (md_in_reach(seen, {low.x, low.y, high.x, high.y}))
                    *list_entry<lanes>(m, atom, count++) = static_cast<int32_t>(high.y);
            }
        }
        m.counts[atom] = count;
    }
}

template <int lanes> __global__ void find_forces(const __grid_constant__ peer_md m)
{
    const unsigned atom = thread_number() / lanes;
    const bool is_atom = atom < static_cast<unsigned>(m.box.atoms);
    const md_point p = m.positions[is_atom ? atom : 0];
    const unsigned count = is_atom ? m.counts[atom] : 0;
    md_vector f = {};
#pragma unroll 4
    for (unsigned k = threadIdx.x % lanes; k < count; k += lanes)
        md_add_force(&f.x, &f.y, &f.z, p, &m.positions[__ldcs(list_entry<lanes>(m, atom, k))], m.box);
    f = {across_lanes<lanes>(f.x, sum{}), across_lanes<lanes>(f.y, sum{}), across_lanes<lanes>(f.z, sum{})};
    if (is_atom && threadIdx.x % lanes == 0)
        m.forces[atom] = f;
}

__global__ void kick(const __grid_constant__ peer_md m, scalar kinetic)
{
    double own = 0;
    for (int32_t atom = thread_number(); atom < m.box.atoms; atom += gridDim.x * threads) {
        const md_vector v = md_kick(&m, atom);
        own += 0.5 * (v.x * v.x + v.y * v.y + v.z * v.z);
    }
    across_grid(own, sum{}, kinetic);
}

template <int lanes> void advance_md(peer_solver *solver, size_t steps)
{
    const peer_md &m = solver->md;
    const int32_t bins = m.box.bins * m.box.bins * m.box.bins;
    const auto update_forces = [&](bool with_lists) {
        if (with_lists) {
            gpu::check(cudaMemsetAsync(m.bin_counts, 0, bins * sizeof *m.bin_counts, stream));
            bin_atoms<<<blocks_for(m.box.atoms), threads, 0, stream>>>(m);
            list_neighbours<lanes><<<bins, warp, 0, stream>>>(m);
        }
        find_forces<lanes><<<blocks_for(m.box.atoms * lanes), threads, 0, stream>>>(m);
    };
    if (solver->step == 0)
        update_forces(true);
    advance(solver, steps, [&](size_t step) {
        drift<<<blocks_for(m.box.atoms), threads, 0, stream>>>(m);
        update_forces((step + 1) % MD_LIST_STEPS == 0);
        kick<<<reducing_blocks<kick>(blocks_for(m.box.atoms)), threads, 0, stream>>>(m, result_at(solver, 0));
        read_result(solver);
    });
}

/* Between the host and the scalars, for the plain form. */
void move_scalar(double *dst, const double *src)
{
    gpu::check(cudaMemcpyAsync(dst, src, sizeof *dst, cudaMemcpyDefault, stream));
    gpu::check(cudaStreamSynchronize(stream));
}

} // namespace

void gpu::triad(const bench_problem *problem)
{
    scale_and_add(static_cast<double *>(problem->dst), static_cast<const double *>(problem->src),
                  {problem->value.f64}, static_cast<const double *>(problem->second_src), problem->count);
}

void gpu_advance_cg(peer_solver *solver, size_t steps)
{
    const peer_cg &c = solver->cg;
    double rr = 0;
    if (!solver->recorded)
        move_scalar(&rr, solver->scalars);
    // The residual's square alternates between scalars 0 and 1, and scalar 2 is p.q.
    advance(solver, steps, [&](size_t step) {
        const auto quotient = [&](double sign, double a, double b, int numerator, int denominator) {
            return solver->recorded ? factor{sign, solver->scalars + numerator, solver->scalars + denominator}
                                    : factor{sign * a / b};
        };
        const int now = step % 2;
        constexpr int lanes = 8;
        multiply<lanes><<<blocks_for(c.rows * lanes), threads, 0, stream>>>(c);
        dot(c.p, c.q, c.rows, result_at(solver, 2));
        const double pq = read_result(solver);
        scale_and_add(c.x, c.x, quotient(1, rr, pq, now, 2), c.p, c.rows);
        scale_and_add(c.r, c.r, quotient(-1, rr, pq, now, 2), c.q, c.rows);
        dot(c.r, c.r, c.rows, result_at(solver, !now));
        const double next = read_result(solver);
        scale_and_add(c.p, c.r, quotient(1, next, rr, !now, now), c.p, c.rows);
        rr = next;
    });
}

void gpu_advance_hydro(peer_solver *solver, size_t steps)
{
    double ratio = 0;
    advance(solver, steps, [&](size_t) {
        sweep<0>(solver, &ratio);
        sweep<1>(solver, &ratio);
        solver->time_on_host += ratio / solver->hydro.n;
    });
}

void gpu_advance_md(peer_solver *solver, size_t steps)
{
    // Few atoms need more lanes each to fill a GPU.
    constexpr int32_t few = 20000;
    (solver->md.box.atoms < few ? advance_md<16> : advance_md<4>)(solver, steps);
}

void gpu_advance_stream(peer_solver *solver, size_t steps)
{
    const peer_stream &s = solver->stream;
    advance(solver, steps, [&](size_t) {
        scale_and_add(s.c, nullptr, {1}, s.a, s.count);
        scale_and_add(s.b, nullptr, {STREAM_SCALAR}, s.c, s.count);
        scale_and_add(s.c, s.a, {1}, s.b, s.count);
        scale_and_add(s.a, s.b, {STREAM_SCALAR}, s.c, s.count);
        dot(s.a, s.b, s.count, result_at(solver, 0));
        read_result(solver);
    });
}
