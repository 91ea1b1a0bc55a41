/* A mock GPU, for machines that have none. Preloaded, it answers the CUDA calls that StarPU and the runtime
 * make, keeps "device" memory apart from the host's, and runs each step's CPU kernel in place of its CUDA
 * one. So StarPU's CUDA driver, transfers, eviction and placement are the real ones, and no CUDA kernel runs.
 *
 * Work is done as it is issued. A stream then stays busy for as long as a real GPU might. */
#ifndef SW_TESTS_MOCK_GPU_H
#define SW_TESTS_MOCK_GPU_H

#pragma GCC visibility push(default)
#include <cuda.h>
#include <cuda_runtime_api.h>
#pragma GCC visibility pop

enum {
    MOCK_MOST_GPUS = 4
};

#define MOCK_GPU_BYTES ((size_t)4 << 30)

/* Microseconds. */
double mock_now(void);

/* Adds work that was issued at `issued` to a stream. */
void mock_occupy(cudaStream_t stream, double issued, double microseconds);

/* Keeps an error for cudaGetLastError(), and returns it. */
cudaError_t mock_fail(cudaError_t error);

#endif
