/* A task that uses its team, a kernel made from text, and a callback that reads the result. */
#include <starweave.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    COUNT = 100000
};

static void number_piece(void *items, size_t begin, size_t end)
{
    for (size_t i = begin; i < end; i++)
        ((int64_t *)items)[i] = (int64_t)i;
}

static int number(const sw_task_context *context)
{
    const sw_span *items = &context->arrays[0];
    return sw_task_for(context, items->length, 0, number_piece, items->data);
}

static int note_last(const sw_task_context *context)
{
    const sw_span *items = &context->arrays[0];
    *(int64_t *)context->user_data = ((const int64_t *)items->data)[items->length - 1];
    return 0;
}

static sw_status run(sw_runner *runner, int64_t *last)
{
    sw_queue *queue = NULL;
    sw_array *items = NULL;
    const sw_kernel *square = NULL;
    SW_TRY(sw_queue_create(runner, &(sw_queue_options){.policy = SW_POLICY_AUTO}, &queue));
    SW_TRY(sw_array_create(runner, SW_I64, 1, COUNT, &items));
    SW_TRY(sw_kernel_create(
        &(sw_kernel_source){.name = "square", .parameters = "SW_INOUT(int64_t, x)", .body = "x[i] *= x[i];"},
        &square));

    SW_TRY(sw_submit_task(queue, &(sw_task_options){.cpu = number},
                          &(sw_use){.array = items, .access = SW_WRITE}, 1));
    SW_TRY(sw_for_each(queue, square, items, SW_ARGS(items)));
    SW_TRY(sw_submit_callback(queue, note_last, last, &(sw_use){.array = items, .access = SW_READ}, 1));
    return sw_queue_wait(queue);
}

int main(void)
{
    sw_runner *runner = NULL;
    int64_t last = 0;
    if (sw_runner_create(NULL, &runner) != SW_OK || run(runner, &last) != SW_OK ||
        sw_runner_destroy(runner) != SW_OK) {
        fprintf(stderr, "%s\n", sw_last_error());
        return EXIT_FAILURE;
    }
    printf("the last square is %lld\n", (long long)last);
    return last == (COUNT - 1LL) * (COUNT - 1) ? EXIT_SUCCESS : EXIT_FAILURE;
}
