#include "apps/command/failure.h"

#include <stdarg.h>
#include <stdio.h>

static char error_text[1024];

sw_status app_fail(sw_status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error_text, sizeof error_text, format, arguments);
    va_end(arguments);
    return status;
}

const char *app_error(void)
{
    return *error_text ? error_text : sw_last_error();
}
