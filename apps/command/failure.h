/* The text with which a failed command ends. */
#ifndef SW_APPS_FAILURE_H
#define SW_APPS_FAILURE_H

#include <starweave/status.h>

/* Notes the cause of a failure that is the app's own, and returns `status`. */
__attribute__((format(printf, 2, 3))) sw_status app_fail(sw_status status, const char *format, ...);

/* That cause, or else sw_last_error(). */
const char *app_error(void);

#endif
