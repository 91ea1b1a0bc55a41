#include "lib/base/error.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

static const char no_memory[] = "out of memory while describing a failure";

static pthread_once_t key_once = PTHREAD_ONCE_INIT;
static pthread_key_t text_key;
static _Thread_local const char *last_text = "";

static void create_key(void)
{
    pthread_key_create(&text_key, free);
}

void sw_set_error_from_list(const char *format, va_list arguments)
{
    char *text = NULL;
    if (vasprintf(&text, format, arguments) < 0)
        text = NULL;

    pthread_once(&key_once, create_key);
    free(pthread_getspecific(text_key));
    pthread_setspecific(text_key, text);
    last_text = text ? text : no_memory;
}

void sw_set_error(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    sw_set_error_from_list(format, arguments);
    va_end(arguments);
}

const char *sw_last_error(void)
{
    return last_text;
}

sw_status sw_set_last_error(sw_status status, const char *text)
{
    return SW_FAIL(status, "%s", text ? text : "");
}

const char *sw_status_name(sw_status status)
{
#define NAME(status) [status] = #status
    static const char *const names[] = {
        NAME(SW_OK),           NAME(SW_ERROR_ARGUMENT), NAME(SW_ERROR_TYPE),        NAME(SW_ERROR_LENGTH),
        NAME(SW_ERROR_INDEX),  NAME(SW_ERROR_CAPACITY), NAME(SW_ERROR_UNWRITTEN),   NAME(SW_ERROR_STATE),
        NAME(SW_ERROR_BUSY),   NAME(SW_ERROR_DEADLOCK), NAME(SW_ERROR_UNAVAILABLE), NAME(SW_ERROR_CONFLICT),
        NAME(SW_ERROR_MEMORY), NAME(SW_ERROR_DEVICE),   NAME(SW_ERROR_COMPILE),     NAME(SW_ERROR_TASK),
        NAME(SW_ERROR_IO),     NAME(SW_ERROR_PEER),
    };
#undef NAME
    return (size_t)status < sizeof names / sizeof *names ? names[status] : "an unknown status";
}

sw_status sw_check_reserved(const char *function, const uint64_t *reserved, size_t bytes)
{
    for (size_t i = 0; i < bytes / sizeof *reserved; i++)
        if (reserved[i])
            return SW_FAIL(SW_ERROR_ARGUMENT,
                           "%s: the options have a reserved field set; start from zeros, or use a later "
                           "release than " PACKAGE_VERSION,
                           function);
    return SW_OK;
}

sw_failure sw_undescribed_failure = {.status = SW_ERROR_MEMORY, .text = no_memory};

sw_failure *sw_failure_create(sw_status status, sw_failure *cause, const char *format, ...)
{
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    const int written = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (written < 0)
        return &sw_undescribed_failure;
    sw_failure *failure = malloc(sizeof *failure);
    if (!failure) {
        free(text);
        return &sw_undescribed_failure;
    }
    *failure =
        (sw_failure){.references = 1, .status = status, .cause = sw_failure_retain(cause), .text = text};
    return failure;
}

sw_failure *sw_failure_retain(sw_failure *failure)
{
    if (failure)
        failure->references++;
    return failure;
}

void sw_failure_release(sw_failure *failure)
{
    while (failure && failure != &sw_undescribed_failure && --failure->references == 0) {
        sw_failure *cause = failure->cause;
        free((void *)failure->text);
        free(failure);
        failure = cause;
    }
}

_Atomic uint64_t sw_failures_reported;

void sw_failure_acknowledge(sw_failure *failure)
{
    for (; failure && failure != &sw_undescribed_failure; failure = failure->cause)
        if (!failure->reported)
            failure->reported = ++sw_failures_reported;
}

sw_status sw_failure_report(sw_failure *failure)
{
    sw_failure_acknowledge(failure);
    return SW_FAIL(failure->status, "%s", failure->text);
}

sw_status sw_failure_return(const char *function, sw_failure *failure)
{
    const sw_status status = failure ? SW_FAIL(failure->status, "%s: %s", function, failure->text) : SW_OK;
    sw_failure_release(failure);
    return status;
}

bool sw_failure_is_news(const sw_failure *failure)
{
    return !failure->reported && !(failure->cause && failure->cause->reported);
}
