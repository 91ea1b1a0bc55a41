/* Where `auto` runs work, in cases whose estimates differ far too much for this machine's speed to matter. */
#include "tests/support/memory.h"

enum {
    ROOM = 4 * MIB / sizeof(int32_t)
};

/* Full, these arrays would be worth a GPU. */
TEST_WITH(a_graph_is_placed_by_its_live_lengths, TEST_FRESH | TEST_NEEDS_GPU, 1)
{
    open_runner(&(sw_runner_options){.policy = SW_POLICY_AUTO, .scheduler = "dmdas"});
    sw_array *arrays[3];
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        arrays[i] = new_array(SW_I32, 1, ROOM);
    OK(sw_copy(queue_with(SW_POLICY_THREADS), arrays[0], ARRAY(SW_I32, int32_t, 4, 5, 6)));
    sw_graph *graph = NULL;
    OK(sw_graph_begin(queue, &graph));
    OK(sw_copy(queue, arrays[1], arrays[0]));
    OK(sw_copy(queue, arrays[2], arrays[1]));
    OK(sw_graph_end(graph));
    HOLDS_VALUES(arrays[0], int32_t, 4, 5, 6);

    OK(sw_profile_start(NULL));
    OK(sw_graph_launch(queue, graph));
    OK(sw_queue_wait(queue));
    OK(sw_profile_stop());
    sw_profile_launch launch;
    OK(sw_profile_get_launch(0, &launch));
    ck_assert_uint_eq(launch.group_size, 2);
    ck_assert_msg(strncmp(launch.device, "cpu:", 4) == 0, "it ran on %s", launch.device);
    HOLDS_VALUES(arrays[2], int32_t, 4, 5, 6);
}
END_TEST
