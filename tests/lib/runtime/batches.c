/* What batching does, and what it must not change. */
#include "tests/support/memory.h"

#include <sys/wait.h>
#include <unistd.h>

enum {
    /* Enough for a batch to stay open across waits, or to be left for the caller. */
    WARM_UP = 50
};

SW_KERNEL(count_up, (SW_INOUT(int32_t, counts)), { counts[i]++; });
SW_KERNEL(add_up, (SW_INOUT(int32_t, counts), SW_IN(int32_t, more)), { counts[i] += more[i]; });
SW_KERNEL(churn, (SW_INOUT(int32_t, counts)), {
    uint32_t bits = (uint32_t)counts[i];
    for (int round = 0; round < 200000; round++)
        bits = (bits ^ bits >> 13) * 2654435761U + 1;
    counts[i] = (int32_t)(bits >> 1);
});

static void bump(sw_array *counts)
{
    OK(sw_for_each(queue, &count_up, counts, SW_ARGS(counts)));
}

static void warm_up(sw_array *counts)
{
    for (int pass = 0; pass < WARM_UP; pass++) {
        bump(counts);
        OK(sw_queue_wait(queue));
    }
}

static sw_profile_summary stop_profile(void)
{
    sw_profile_summary summary;
    OK(sw_queue_wait(queue));
    OK(sw_profile_stop());
    OK(sw_profile_get_summary(&summary));
    return summary;
}

/* No other test runs it, so no slow run on a busy machine can have made it look too long to share a task. */
SW_KERNEL(pass_on, (SW_OUT(int32_t, to), SW_IN(int32_t, from)), { to[i] = from[i]; });

TEST(a_pending_chain_shares_a_few_tasks)
{
    enum {
        LINKS = 300
    };
    sw_array *counts[] = {ARRAY(SW_I32, int32_t, 1), ARRAY(SW_I32, int32_t, 0), ARRAY(SW_I32, int32_t, 0)};
    void *items = NULL;
    OK(sw_profile_start(NULL));
    OK(sw_array_acquire(counts[0], SW_READ_WRITE, &items, NULL));
    for (int link = 0; link < LINKS; link++)
        OK(sw_for(queue, &pass_on, 1, SW_ARGS(counts[(link + 1) % 3], counts[link % 3])));
    *(int32_t *)items = 7;
    OK(sw_array_release(counts[0]));
    const sw_profile_summary summary = stop_profile();
    ck_assert_uint_eq(summary.launches, LINKS);
    sw_runner_info info;
    OK(sw_runner_get_info(runner, &info));
    // With several teams, steps stay apart until they have been timed.
    ck_assert(summary.tasks <= LINKS / 10 || info.team_count > 1 || info.gpu_count > 1);
    HOLDS_VALUES(counts[2], int32_t, 7);
}

TEST(a_step_that_waits_for_an_acquire_holds_up_no_other)
{
    sw_array *early = ARRAY(SW_I32, int32_t, 0);
    sw_array *late = ARRAY(SW_I32, int32_t, 0);
    sw_array *held = ARRAY(SW_I32, int32_t, 0);
    sw_array *other = ARRAY(SW_I32, int32_t, 0);
    for (int32_t pass = 1; pass <= WARM_UP; pass++) {
        void *items = NULL;
        OK(sw_array_acquire(held, SW_READ_WRITE, &items, NULL));
        bump(other);
        bump(early);
        OK(sw_for_each(queue, &add_up, late, SW_ARGS(late, held)));
        bump(other);
        OK(sw_for_each(queue, &add_up, late, SW_ARGS(late, early)));
        HOLDS_VALUES(early, int32_t, pass);
        HOLDS_VALUES(other, int32_t, 2 * pass);
        OK(sw_array_release(held));
    }
    HOLDS_VALUES(late, int32_t, WARM_UP * (WARM_UP + 1) / 2);
}

TEST(work_starts_with_no_further_call)
{
    sw_array *counts = ARRAY(SW_I32, int32_t, 0);
    sw_array *more = ARRAY(SW_I32, int32_t, 0);
    warm_up(counts);
    OK(sw_profile_start(NULL));
    bump(counts);
    OK(sw_copy(queue, more, counts));
    // Looking at a profile submits nothing, and waits for nothing.
    for (sw_profile_summary summary = {0}; summary.launches < 2; usleep(100))
        OK(sw_profile_get_summary(&summary));
    OK(sw_profile_stop());
    HOLDS_VALUES(more, int32_t, WARM_UP + 1);
}

TEST(after_a_wait_nothing_of_its_work_is_pending)
{
    sw_array *counts = ARRAY(SW_I32, int32_t, 0);
    sw_array *other = ARRAY(SW_I32, int32_t, 0);
    sw_event *event = NULL;
    OK(sw_event_create(&event));
    for (int32_t pass = 1; pass <= WARM_UP; pass++) {
        bump(other);
        bump(counts);
        OK(sw_queue_wait(queue));
        bool is_complete = true;
        if (pass % 3 == 0) {
            OK(sw_event_record(queue, event));
            OK(sw_event_query(event, &is_complete));
        } else if (pass % 3 == 1) {
            bump(other);
        }
        int32_t *items = NULL;
        OK(sw_array_try_acquire(counts, SW_READ_WRITE, (void **)&items, NULL));
        ck_assert(is_complete && *items == pass);
        OK(sw_array_release(counts));
    }
    OK(sw_event_destroy(event));
}

TEST(a_failure_in_a_batch_names_its_step_and_spares_the_rest)
{
    sw_array *source = ARRAY(SW_I32, int32_t, 5, 6);
    sw_array *list = ARRAY(SW_I32, int32_t, 0);
    sw_array *picked = ARRAY(SW_I32, int32_t, 0);
    sw_array *sum = ARRAY(SW_I32, int32_t, 0);
    sw_array *counts = ARRAY(SW_I32, int32_t, 0);
    for (int32_t pass = 0; pass < 1000; pass++) {
        OK(sw_fill(queue, list, &(int32_t){pass == 900 ? 77 : 1}));
        OK(sw_gather(SW_NAMED(queue, pass == 900 ? "stray" : "sound"), picked, source, list));
        OK(sw_for_each(queue, &add_up, sum, SW_ARGS(sum, picked)));
        bump(counts);
    }
    FAILS(sw_queue_wait(queue), SW_ERROR_INDEX, "\"stray\": indexes[0] is 77");
    HOLDS_VALUES(counts, int32_t, 1000);
    HOLDS_VALUES(picked, int32_t, 6);
    OK(sw_array_clear_error(sum));
    HOLDS_VALUES(sum, int32_t, 900 * 6);
}

TEST(a_profile_times_each_step_of_a_batch)
{
    sw_array *counts = ARRAY(SW_I32, int32_t, 0);
    sw_graph *graph = NULL;
    OK(sw_graph_begin(queue, &graph));
    bump(counts);
    OK(sw_for_each(queue, &churn, counts, SW_ARGS(counts)));
    OK(sw_graph_end(graph));
    OK(sw_profile_start(NULL));
    OK(sw_graph_launch(queue, graph));
    ck_assert_uint_eq(stop_profile().launches, 2);
    sw_profile_launch first;
    sw_profile_launch second;
    OK(sw_profile_get_launch(0, &first));
    OK(sw_profile_get_launch(1, &second));
    ck_assert_str_eq(second.label.name, "churn");
    ck_assert(first.end <= second.start && second.start < second.end);
}

TEST_WITH(a_child_runs_loops_after_its_parents_thread_has, TEST_FRESH, 1)
{
    enum {
        LENGTH = 1 << 17
    };
    const sw_runner_options options = {.policy = SW_POLICY_THREADS};
    open_runner(&options);
    if (have_gpu())
        SKIP("CUDA does not survive a fork");
    warm_up(array_of(SW_I32, 1, LENGTH, counting(0, LENGTH)));
    test_close_runner();
    const pid_t child = fork();
    if (child == 0) {
        alarm(60);
        open_runner(&options);
        sw_array *counts = array_of(SW_I32, 1, LENGTH, counting(0, LENGTH));
        warm_up(counts);
        int32_t first = 0;
        _exit(sw_array_read(counts, 0, 1, &first) != SW_OK || first != WARM_UP);
    }
    int status = -1;
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    ck_assert_int_eq(status, 0);
}
END_TEST
