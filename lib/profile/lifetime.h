/* What the engine calls, under its lock, so that its work can be watched and SW_TRACE is obeyed. */
#ifndef SW_PROFILE_LIFETIME_H
#define SW_PROFILE_LIFETIME_H

#include <starweave/status.h>

/* Once the workers are ready. Fails, with nothing started, if SW_TRACE names a file that cannot be written.
 */
sw_status sw_observation_start(void);

/* Once all work has ended, and before the workers do. It writes that file, and unless it `reports` it leaves
 * sw_last_error() alone. */
sw_status sw_observation_stop(bool reports);

#endif
