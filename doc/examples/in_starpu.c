/* A StarPU program puts a Starweave filter between two of its own tasks, with no wait. */
#include <starweave.h>
#include <starweave/starpu.h>

enum {
    COUNT = 1000
};

static void produce(void *buffers[], void *unused)
{
    (void)unused;
    double *values = (double *)STARPU_VECTOR_GET_PTR(buffers[0]);
    for (uint32_t i = 0; i < STARPU_VECTOR_GET_NX(buffers[0]); i++)
        values[i] = i;
}

static void add_up(void *buffers[], void *array)
{
    const double *values = (const double *)STARPU_VECTOR_GET_PTR(buffers[0]);
    double *sum = (double *)STARPU_VARIABLE_GET_PTR(buffers[1]);
    for (size_t i = 0; i < sw_starpu_length(array); i++)
        *sum += values[i];
}

static struct starpu_codelet producer = {.cpu_funcs = {produce}, .nbuffers = 1, .modes = {STARPU_W}};
static struct starpu_codelet adder = {.cpu_funcs = {add_up}, .nbuffers = 2, .modes = {STARPU_R, STARPU_RW}};

static sw_status add_small_values(starpu_data_handle_t vector, starpu_data_handle_t sum)
{
    sw_runner *runner = NULL;
    sw_queue *queue = NULL;
    sw_array *all = NULL;
    sw_array *small = NULL;
    starpu_data_handle_t handle = NULL;
    SW_TRY(sw_runner_create(NULL, &runner)); // joins the running StarPU
    SW_TRY(sw_queue_create(runner, NULL, &queue));
    SW_TRY(sw_starpu_adopt(runner, vector, SW_F64, 1, &all));
    SW_TRY(sw_array_create(runner, SW_F64, 1, COUNT, &small));
    SW_TRY(sw_filter(queue, small, all, sw_where(all, SW_LT, &(double){10})));
    SW_TRY(sw_starpu_expose(small, &handle));
    if (starpu_task_insert(&adder, STARPU_R, handle, STARPU_RW, sum, STARPU_CL_ARGS_NFREE, small,
                           sizeof(void *), 0) == 0)
        starpu_task_wait_for_all();
    return sw_runner_destroy(runner);
}

int main(void)
{
    if (starpu_init(NULL) != 0)
        return EXIT_FAILURE;
    const unsigned workers = starpu_worker_get_count();
    double total = 0;
    starpu_data_handle_t vector = NULL;
    starpu_data_handle_t sum = NULL;
    starpu_vector_data_register(&vector, -1, 0, COUNT, sizeof(double));
    starpu_variable_data_register(&sum, STARPU_MAIN_RAM, (uintptr_t)&total, sizeof total);
    if (starpu_task_insert(&producer, STARPU_W, vector, 0) != 0 || add_small_values(vector, sum) != SW_OK) {
        fprintf(stderr, "%s\n", sw_last_error());
        return EXIT_FAILURE;
    }
    const bool undisturbed = starpu_worker_get_count() == workers;
    starpu_data_unregister(vector);
    starpu_data_unregister(sum);
    starpu_shutdown();
    printf("the values below 10 add up to %g\n", total);
    return undisturbed && total == 45 ? EXIT_SUCCESS : EXIT_FAILURE;
}
