/* Kernels that use the user's own headers, and the places that errors name. */
#include "tests/support/memory.h"
#include "tests/support/spawn.h"

#define DIMENSIONS 2
#include "tests/lib/jit/own_header.h"

SW_HEADER(own, "tests/lib/jit/own_header.h", DIMENSIONS);
SW_HEADER(unsure, "tests/lib/jit/own_header.h");

SW_KERNEL(measure, (SW_INCLUDE(own), SW_INOUT(double, y)), {
    const point p = {.at = {y[i], 4}};
    y[i] = norm(&p) + SQUARE(sizeof p);
});
SW_KERNEL(too_precise, (SW_INCLUDE(own), SW_INOUT(double, y)), { y[i] = (double)precisely(y[i]); });
SW_KERNEL(guesses, (SW_INCLUDE(unsure), SW_INOUT(double, y)), { y[i] = sizeof(point); });
SW_KERNEL(calls_out, (SW_INCLUDE(own), SW_INOUT(double, y)), { y[i] = defined_elsewhere(y[i]); });

double defined_elsewhere(double x)
{
    return -x;
}

TEST(serve_every_device)
{
    sw_queue **queues = NULL;
    for (size_t q = all_queues(&queues); q-- > 0;) {
        sw_array *y = ARRAY(SW_F64, double, 3);
        OK(sw_for(queues[q], &measure, 1, SW_ARGS(y)));
        HOLDS_VALUES(y, double, 5 + 17 * 17);
    }
    const sw_status status = sw_kernel_compile(&measure, 0);
    if (status != SW_ERROR_UNAVAILABLE)
        OK(status);
}

TEST_WITH(are_named_in_errors, TEST_ONCE, 1)
{
    sw_array *y = ARRAY(SW_F64, double, 3);
    FAILS(sw_for(queue, &too_precise, 1, SW_ARGS(y)), SW_ERROR_COMPILE,
          "own_header.h:23: kernel too_precise, at \"long double");
    FAILS(sw_for(queue, &guesses, 1, SW_ARGS(y)), SW_ERROR_COMPILE,
          "own_header.h:8: kernel guesses cannot tell what the macro DIMENSIONS was");
}

TEST_WITH(keep_a_kernel_that_calls_the_host_to_queues_for_cpus, TEST_ONCE, 1)
{
    sw_array *y = ARRAY(SW_F64, double, 3);
    FAILS(sw_for(queue_with(SW_POLICY_AUTO), &calls_out, 1, SW_ARGS(y)), SW_ERROR_COMPILE,
          "headers.c:17: kernel calls_out, at \"defined_elsewhere");
    OK(sw_for(queue_with(SW_POLICY_THREADS), &calls_out, 1, SW_ARGS(y)));
    HOLDS_VALUES(y, double, -3);
}

TEST_WITH(may_be_included_by_text, TEST_ONCE, 1)
{
    char preamble[4096];
    snprintf(preamble, sizeof preamble, "#define FACTOR 3\n#include \"%s\"\nenum { MORE = 1 };",
             scratch_file("scale.h", "static inline int scale(int n) { return FACTOR * n; }\n"));
    const sw_kernel *kernel = NULL;
    OK(sw_kernel_create(&(sw_kernel_source){.parameters = "SW_INOUT(int32_t, y)",
                                            .preamble = preamble,
                                            .body = "y[i] = scale(y[i]) + MORE;"},
                        &kernel));
    sw_queue **queues = NULL;
    for (size_t q = all_queues(&queues); q-- > 0;) {
        sw_array *y = ARRAY(SW_I32, int32_t, 2);
        OK(sw_for(queues[q], kernel, 1, SW_ARGS(y)));
        HOLDS_VALUES(y, int32_t, 7);
    }
}
