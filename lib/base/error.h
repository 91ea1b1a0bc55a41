/* Reporting failures: the calling thread's error text, and records of failures found at run time. */
#ifndef SW_BASE_ERROR_H
#define SW_BASE_ERROR_H

#include <starweave/status.h>
#include <stdarg.h>
#include <stdatomic.h>

#define SW_PRINTF(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

/* Ends a declaration that libstarweave-mpi needs too, and exports it as sw_private_NAME. See private.h. */
#define SW_PRIVATE(name) __asm__("sw_private_" #name) SW_API

/* Sets sw_last_error(), which may itself be one of the arguments. */
SW_PRINTF(1) void sw_set_error(const char *format, ...) SW_PRIVATE(set_error);
__attribute__((format(printf, 1, 0))) void sw_set_error_from_list(const char *format, va_list arguments);

/* Sets sw_last_error() and gives `status`. Start the text with the public function's name and a colon. */
#define SW_FAIL(status, ...) (sw_set_error(__VA_ARGS__), (status))

/* Refuses a null argument of the enclosing public function, by their names. */
#define SW_REQUIRE(argument)                                                                                 \
    do {                                                                                                     \
        if (!(argument))                                                                                     \
            return SW_FAIL(SW_ERROR_ARGUMENT, "%s: " #argument " is NULL", __func__);                        \
    } while (0)

/* Refuses options from a later release, which this one would silently ignore. */
sw_status sw_check_reserved(const char *function, const uint64_t *reserved, size_t bytes);

/* A place in the order of submission. The steps of one task have ranks too. */
typedef struct sw_position {
    uint64_t sequence;
    uint64_t rank;
    uint64_t reports; /* sw_failures_reported at the submission */
} sw_position;

/* How many run-time failures the process has been told of. */
extern _Atomic uint64_t sw_failures_reported;

/* A run-time failure, shared by the queue that will report it and the arrays that it marks. */
typedef struct sw_failure {
    atomic_int references;
    _Atomic uint64_t reported; /* its number among those, or 0 */
    sw_status status;
    struct sw_failure *cause; /* for skipped work, the failure that began it */
    const char *text;
    /* See failures.h. */
    struct sw_failure *next;
    sw_position position;
} sw_failure;

/* Stands for any failure that there was no memory to describe. */
extern sw_failure sw_undescribed_failure;

/* Never NULL: without memory it gives a fixed record that says so. It takes its own reference to `cause`. */
SW_PRINTF(3) sw_failure *sw_failure_create(sw_status status, sw_failure *cause, const char *format, ...);
sw_failure *sw_failure_retain(sw_failure *failure);
void sw_failure_release(sw_failure *failure);

/* The caller has dealt with it, and so with its cause. */
void sw_failure_acknowledge(sw_failure *failure);

/* Does that, makes it this thread's latest error, and returns its status. */
sw_status sw_failure_report(sw_failure *failure);

/* Gives SW_OK for NULL. Otherwise it fails the public `function` with this failure, and releases it. */
sw_status sw_failure_return(const char *function, sw_failure *failure);

/* Whether neither it nor its cause has been reported. */
bool sw_failure_is_news(const sw_failure *failure);

#endif
