/* A CUDA program, with its own memory and stream, has Starweave filter its data on the GPU. */
#include <cuda_runtime_api.h>
#include <starweave.h>
#include <starweave/cuda.h>
#include <stdlib.h>

enum {
    COUNT = 1000,
    MARKED = 10,
    EXIT_SKIPPED = 77
};

static sw_status find_marks(uint8_t *flags, cudaStream_t stream, int32_t *positions, size_t *length)
{
    sw_runner *runner = NULL;
    sw_queue *queue = NULL;
    sw_array *marks = NULL;
    sw_array *found = NULL;
    SW_TRY(sw_runner_create(&(sw_runner_options){.policy = SW_POLICY_CUDA, .device = "cuda:0"}, &runner));
    SW_TRY(sw_queue_create(runner, NULL, &queue));
    SW_TRY(sw_array_wrap(runner, flags, SW_U8, 1, COUNT, &marks));
    SW_TRY(sw_array_create(runner, SW_I32, 1, COUNT, &found));

    // The filter starts once these have ended. The host does not wait for them.
    void *data = NULL;
    SW_TRY(sw_cuda_acquire(marks, SW_WRITE, 0, stream, &data, NULL));
    cudaMemsetAsync(data, 0, COUNT - MARKED, stream);
    cudaMemsetAsync((uint8_t *)data + COUNT - MARKED, 1, MARKED, stream);
    SW_TRY(sw_array_release(marks));
    SW_TRY(sw_filter_indexes(queue, found, sw_flagged(marks)));

    SW_TRY(sw_cuda_acquire(found, SW_READ, 0, stream, &data, length));
    cudaMemcpyAsync(positions, data, *length * sizeof *positions, cudaMemcpyDeviceToHost, stream);
    SW_TRY(sw_array_release(found));
    return sw_runner_destroy(runner);
}

int main(void)
{
    void *flags = NULL;
    cudaStream_t stream = NULL;
    if (cudaMalloc(&flags, COUNT) != cudaSuccess || cudaStreamCreate(&stream) != cudaSuccess) {
        puts("no GPU");
        return EXIT_SKIPPED;
    }
    static int32_t positions[COUNT];
    size_t length = 0;
    if (find_marks(flags, stream, positions, &length) != SW_OK) {
        fprintf(stderr, "%s\n", sw_last_error());
        return EXIT_FAILURE;
    }
    const bool intact = cudaStreamSynchronize(stream) == cudaSuccess &&
                        cudaStreamDestroy(stream) == cudaSuccess && cudaFree(flags) == cudaSuccess;
    printf("%zu marks, from position %d\n", length, positions[0]);
    return intact && length == MARKED && positions[0] == COUNT - MARKED ? EXIT_SUCCESS : EXIT_FAILURE;
}
