/* The small loop in CUDASTF, on data that is already on the GPU: in a stream context, or in a graph context
 * whose graph is launched again and again. CUDASTF ends the process if a CUDA call fails. */
#include "apps/bench/peers/gpu.cuh"
#include "apps/bench/peers/small_loop.h"

#include <cuda/experimental/stf.cuh>

namespace stf = cuda::experimental::stf;

namespace
{

template <class Context> struct program {
    Context context;
    stf::logical_data<stf::slice<double>> y, x;

    explicit program(const small_loop *loop) : y(wrap(loop->y, loop->count)), x(wrap(loop->x, loop->count))
    {
    }

    stf::logical_data<stf::slice<double>> wrap(double *data, size_t count)
    {
        return context.logical_data(stf::make_slice(data, count), stf::data_place::current_device());
    }

    void submit()
    {
        context.parallel_for(y.shape(), y.rw(), x.read())
                ->*[] __device__(size_t i, stf::slice<double> to, stf::slice<const double> from) {
                        to(i) += from(i);
                    };
    }
};

using streamed = program<stf::stream_ctx>;
using recorded = program<stf::graph_ctx>;

void open_context(small_loop *loop)
{
    if (!loop->in_graph) {
        loop->state = new streamed(loop);
        return;
    }
    auto *made = new recorded(loop);
    for (int k = 0; k < loop->in_graph; k++)
        made->submit();
    loop->state = made;
}

/* Submitting the context instantiates its graph, and launches it for the first time. */
void launch_graph(stf::graph_ctx &context)
{
    if (const auto graph = context.get_exec_graph())
        gpu::check(cudaGraphLaunch(*graph, gpu::stream));
    else
        context.submit(gpu::stream);
}

void submit(const small_loop *loop)
{
    if (loop->in_graph)
        launch_graph(static_cast<recorded *>(loop->state)->context);
    else
        static_cast<streamed *>(loop->state)->submit();
}

const char *synchronize(const small_loop *loop)
{
    if (loop->in_graph)
        return bench_gpu.finish();
    const cudaError_t error = cudaStreamSynchronize(static_cast<streamed *>(loop->state)->context.fence());
    return error ? cudaGetErrorString(error) : nullptr;
}

template <class Program> void finalize(Program *made)
{
    made->context.finalize();
    delete made;
}

void close_context(small_loop *loop)
{
    if (loop->in_graph)
        finalize(static_cast<recorded *>(loop->state));
    else
        finalize(static_cast<streamed *>(loop->state));
}

} // namespace

const small_peer small_cudastf = {"CUDASTF", open_context, submit, synchronize, close_context};
