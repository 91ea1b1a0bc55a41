/* A matrix product by cuBLAS, between Starweave's own loops, with no wait in between. */
#include <cublas_v2.h>
#include <starweave.h>
#include <stdlib.h>

enum {
    N = 256,
    CELLS = N * N,
    STEPS = 10,
    EXIT_SKIPPED = 77
};

SW_KERNEL(rescale, (SW_INOUT(double, a), SW_IN(double, c), SW_VALUE(double, by)), { a[i] = by * c[i]; });

static int open_cublas(const sw_task_context *context, void **state)
{
    cublasHandle_t handle = NULL;
    const cublasStatus_t status = cublasCreate(&handle);
    *state = handle;
    return status ? status : cublasSetStream(handle, context->stream);
}

static void close_cublas(void *state)
{
    cublasDestroy(state);
}

/* c = a b */
static int multiply(const sw_task_context *context)
{
    const sw_span *m = context->arrays;
    const double one = 1;
    const double zero = 0;
    return cublasDgemm(context->state, CUBLAS_OP_N, CUBLAS_OP_N, N, N, N, &one, m[0].data, N, m[1].data, N,
                       &zero, m[2].data, N);
}

static sw_status run(sw_runner *runner, double *corner)
{
    sw_queue *queue = NULL;
    sw_array *a = NULL;
    sw_array *b = NULL;
    sw_array *c = NULL;
    SW_TRY(sw_queue_create(runner, NULL, &queue));
    SW_TRY(sw_array_create(runner, SW_F64, 1, CELLS, &a));
    SW_TRY(sw_array_create(runner, SW_F64, 1, CELLS, &b));
    SW_TRY(sw_array_create(runner, SW_F64, 1, CELLS, &c));
    SW_TRY(sw_fill(queue, a, &(double){1}));
    SW_TRY(sw_fill(queue, b, &(double){2}));

    sw_task_options product = {.cuda = multiply};
    SW_TRY(sw_task_state_create(runner, open_cublas, close_cublas, NULL, &product.state));
    const sw_use uses[] = {
        {.array = a, .access = SW_READ}, {.array = b, .access = SW_READ}, {.array = c, .access = SW_WRITE}};
    const double by = 1.0 / N;
    for (int step = 0; step < STEPS; step++) {
        SW_TRY(sw_submit_task(queue, &product, uses, 3));
        SW_TRY(sw_for_each(queue, &rescale, a, SW_ARGS(a, c, &by)));
    }
    return sw_array_read(a, CELLS - 1, 1, corner);
}

int main(void)
{
    int gpus = 0;
    if (sw_device_count(&gpus) != SW_OK || gpus == 0) {
        puts("no GPU");
        return EXIT_SKIPPED;
    }
    sw_runner *runner = NULL;
    double corner = 0;
    if (sw_runner_create(NULL, &runner) || run(runner, &corner) || sw_runner_destroy(runner)) {
        fprintf(stderr, "%s\n", sw_last_error());
        return EXIT_FAILURE;
    }
    printf("each step doubles the matrix, which now holds %g\n", corner);
    return corner == 1 << STEPS ? EXIT_SUCCESS : EXIT_FAILURE;
}
