/* The dependency analysis, against the definition: two uses of an array conflict if either writes. */
#include "codelets/base/dependencies.h"
#include "tests/support/harness.h"

enum {
    TASKS = 24,
    ARRAYS = 5,
    USES_PER_TASK = 3
};

TEST_WITH(edges_are_conflicts_and_order_all_of_them, TEST_ONCE, 50)
{
    random_seed((uint64_t)_i);
    sw_data_use uses[TASKS * USES_PER_TASK];
    size_t array_of[TASKS * USES_PER_TASK];
    const sw_data_use *latest[ARRAYS] = {NULL};
    uint64_t ancestors[TASKS] = {0};
    for (size_t u = 0; u < COUNT_OF(uses); u++) {
        const size_t task = u / USES_PER_TASK;
        const size_t mode = random_below(4);
        array_of[u] = random_below(ARRAYS);
        uses[u] = (sw_data_use){.task = task, .reads = mode != 0, .writes = mode < 2};
        sw_data_use_append(&latest[array_of[u]], &uses[u]);
        for (const sw_data_use *before = NULL; (before = sw_next_dependency(&uses[u], before));) {
            ck_assert_uint_lt(before->task, task);
            ck_assert_uint_eq(array_of[before - uses], array_of[u]);
            ck_assert(before->writes || uses[u].writes);
            ancestors[task] |= ancestors[before->task] | UINT64_C(1) << before->task;
        }
        for (size_t earlier = 0; earlier < task * USES_PER_TASK; earlier++)
            if (array_of[earlier] == array_of[u] && (uses[earlier].writes || uses[u].writes))
                ck_assert(ancestors[task] >> uses[earlier].task & 1);
    }
}
END_TEST
