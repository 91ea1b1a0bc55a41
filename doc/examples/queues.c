/* Two queues that an event orders and times, and recovery from an append that does not fit. */
#include <starweave.h>

static sw_status time_a_fill(sw_runner *runner, sw_queue *urgent, sw_queue *background, sw_event *events[2])
{
    sw_array *field = NULL;
    sw_array *other = NULL;
    double seconds = 0;
    SW_TRY(sw_array_create(runner, SW_F64, 1, 100000, &field));
    SW_TRY(sw_array_create(runner, SW_F64, 1, 100000, &other));
    SW_TRY(sw_event_record(urgent, events[0]));
    SW_TRY(sw_fill(SW_NAMED(urgent, "reset"), field, &(double){0}));
    SW_TRY(sw_event_record(urgent, events[1]));
    // The two fills share no array, so only the event keeps them from overlapping.
    SW_TRY(sw_queue_wait_event(background, events[1]));
    SW_TRY(sw_fill(background, other, &(double){1}));
    SW_TRY(sw_event_elapsed(events[0], events[1], &seconds));
    printf("the first fill took %.0f us\n", seconds * 1e6);
    return sw_queue_wait(background);
}

static sw_status append_with_growth(sw_queue *queue, sw_array *list, sw_array *more)
{
    SW_TRY(sw_append(queue, list, more));
    const sw_status status = sw_queue_wait(queue);
    if (status != SW_ERROR_CAPACITY)
        return status;
    printf("growing after: %s\n", sw_last_error());
    size_t needed = 0;
    SW_TRY(sw_array_needed_capacity(list, &needed));
    SW_TRY(sw_array_clear_error(list));
    SW_TRY(sw_array_reserve(list, 2 * needed));
    return sw_append(queue, list, more);
}

static sw_status run(sw_runner *runner, sw_event *events[2], size_t *length)
{
    sw_queue *urgent = NULL;
    sw_queue *background = NULL;
    SW_TRY(sw_queue_create(runner, &(sw_queue_options){.priority = 1}, &urgent));
    SW_TRY(sw_queue_create(runner, &(sw_queue_options){.policy = SW_POLICY_THREADS}, &background));
    SW_TRY(time_a_fill(runner, urgent, background, events));

    sw_array *list = NULL;
    SW_TRY(sw_array_create(runner, SW_I32, 1, 3, &list));
    SW_TRY(sw_iota(urgent, list, NULL, NULL));
    SW_TRY(append_with_growth(urgent, list, list));
    return sw_array_length(list, length);
}

int main(void)
{
    sw_runner *runner = NULL;
    sw_event *events[2] = {NULL};
    size_t length = 0;
    const bool failed = sw_event_create(&events[0]) || sw_event_create(&events[1]) ||
                        sw_runner_create(NULL, &runner) || run(runner, events, &length) ||
                        sw_runner_destroy(runner);
    if (failed)
        fprintf(stderr, "%s\n", sw_last_error());
    sw_event_destroy(events[0]);
    sw_event_destroy(events[1]);
    return failed || length != 6;
}
