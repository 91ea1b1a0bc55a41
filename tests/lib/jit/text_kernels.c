/* Kernels that are given as text at run time. */
#include "tests/support/memory.h"
#include "tests/support/spawn.h"

#include <glob.h>
#include <signal.h>
#include <stdio.h>

static const sw_kernel *make(sw_kernel_source source)
{
    const sw_kernel *kernel = NULL;
    OK(sw_kernel_create(&source, &kernel));
    return kernel;
}

static const sw_kernel_source scale = {.name = "scale",
                                       .parameters = "SW_INOUT(double, y), SW_VALUE(double, a)",
                                       .preamble = "#define ROOT(x) sqrt(x) // as people write it\r\n"
                                                   "static inline double twice(double x) { return 2 * x; }",
                                       .body = "const double r = ROOT(y[i]), s = twice(a);\n"
                                               "y[i] = r * s; // ends in a comment"};

TEST(run_on_every_device)
{
    const sw_kernel *kernel = make(scale);
    ck_assert_ptr_eq(make(scale), kernel);
    sw_queue **queues = NULL;
    for (size_t q = all_queues(&queues); q-- > 0;) {
        sw_array *y = ARRAY(SW_F64, double, 4, 9);
        OK(sw_for_each(queues[q], kernel, y, SW_ARGS(y, &(double){5})));
        HOLDS_VALUES(y, double, 20, 30);
    }
    FAILS(sw_for(queue, kernel, 1, NULL, 0), SW_ERROR_ARGUMENT, "kernel scale takes 2 arguments");
    const sw_status status = sw_kernel_compile(kernel, 0);
    ck_assert_msg(status == SW_OK || status == SW_ERROR_UNAVAILABLE, "%s", sw_last_error());
}

TEST(take_a_rank_and_atomics)
{
    const sw_kernel *kernel = make((sw_kernel_source){.kind = SW_KERNEL_LOOP_2D,
                                                      .parameters = "SW_INOUT(int64_t, sum)",
                                                      .body = "{ sw_atomic_add(sum, 10 * i + j); }"});
    sw_array *sum = ARRAY(SW_I64, int64_t, 0);
    OK(sw_for_range(queue, kernel, sw_range_2d(1, 3, 1, 4), SW_ARGS(sum)));
    HOLDS_VALUES(sum, int64_t, 102);
}

TEST_WITH(give_the_compilers_log, TEST_ONCE, 1)
{
    const sw_kernel *kernel = &(sw_kernel){0};
    FAILS(sw_kernel_create(&(sw_kernel_source){.body = "int a;\na = nowhere;"}, &kernel), SW_ERROR_COMPILE,
          "body:2");
    ck_assert_ptr_nonnull(strstr(sw_last_error(), "nowhere"));
    ck_assert_ptr_null(kernel);
    FAILS(sw_kernel_create(&(sw_kernel_source){.parameters = "double x", .body = ""}, &kernel),
          SW_ERROR_COMPILE, "write a parameter as SW_IN");
    FAILS(sw_kernel_create(&(sw_kernel_source){.body = "void absent(void); absent();"}, &kernel),
          SW_ERROR_COMPILE, "absent");
}

TEST(refuse_bad_sources)
{
    const sw_kernel *kernel = NULL;
    FAILS(sw_kernel_create(NULL, &kernel), SW_ERROR_ARGUMENT, "source is NULL");
    FAILS(sw_kernel_create(&scale, NULL), SW_ERROR_ARGUMENT, "kernel is NULL");
    FAILS(sw_kernel_create(&(sw_kernel_source){0}, &kernel), SW_ERROR_ARGUMENT, "body is NULL");
    FAILS(sw_kernel_create(&(sw_kernel_source){.name = "a b", .body = ""}, &kernel), SW_ERROR_ARGUMENT,
          "not a C identifier");
    FAILS(sw_kernel_create(&(sw_kernel_source){.kind = 9, .body = ""}, &kernel), SW_ERROR_ARGUMENT, "kind 9");
    FAILS(sw_kernel_create(&(sw_kernel_source){.body = "", .reserved = {1}}, &kernel), SW_ERROR_ARGUMENT,
          "reserved");
}

/* A new name makes a new kernel from the same code. */
TEST_WITH(need_a_compiler_and_a_temporary_folder_only_until_cached, TEST_FRESH, 1)
{
    const sw_kernel *kernel = NULL;
    setenv("SW_KERNEL_CACHE", scratch_file("text-cache", NULL), 1);
    unsetenv("SW_CC");
    signal(SIGCHLD, SIG_IGN);
    const sw_status unwaited = sw_kernel_create(&(sw_kernel_source){.name = "first", .body = ";"}, &kernel);
    signal(SIGCHLD, SIG_DFL);
    OK(unwaited);

    setenv("PATH", scratch_file("absent", NULL), 1);
    FAILS(sw_kernel_create(&(sw_kernel_source){.body = ";;"}, &kernel), SW_ERROR_UNAVAILABLE,
          "cannot run the C compiler cc");
    setenv("TMPDIR", scratch_file("absent", NULL), 1);
    FAILS(sw_kernel_create(&(sw_kernel_source){.body = ";;"}, &kernel), SW_ERROR_IO, "cannot make a folder");
    make((sw_kernel_source){.name = "second", .body = ";"});
}

static size_t count_descriptors(void)
{
    glob_t found;
    ck_assert_int_eq(glob("/proc/self/fd/*", 0, NULL, &found), 0);
    const size_t count = found.gl_pathc;
    globfree(&found);
    return count;
}

/* Each name loads a copy of its own, so the compiler runs only three times. */
TEST_WITH(keep_thousands_alive_with_no_descriptor, TEST_ONCE, 1)
{
    static const char *const bodies[] = {"x[i] = 0;", "x[i] = 1;", "x[i] = 2;"};
    const sw_kernel *kernels[2000];
    setenv("SW_KERNEL_CACHE", scratch_file("thousands", NULL), 1);
    const size_t descriptors = count_descriptors();
    for (size_t k = 0; k < COUNT_OF(kernels); k++) {
        char name[32];
        snprintf(name, sizeof name, "number_%zu", k);
        kernels[k] =
            make((sw_kernel_source){.name = name, .parameters = "SW_OUT(int32_t, x)", .body = bodies[k % 3]});
    }
    ck_assert_uint_le(count_descriptors(), descriptors);

    sw_queue *host = queue_with(SW_POLICY_SEQUENTIAL);
    sw_array *x = new_array(SW_I32, 1, 1);
    for (size_t k = 0; k < COUNT_OF(kernels); k++) {
        OK(sw_for(host, kernels[k], 1, SW_ARGS(x)));
        HOLDS_VALUES(x, int32_t, (int32_t)(k % 3));
    }
}
