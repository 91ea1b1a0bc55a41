/* Giving the cores back while there is no work. StarPU's workers and OpenMP's threads both spin when idle. */
#ifndef SW_RUNTIME_IDLE_H
#define SW_RUNTIME_IDLE_H

#include <starweave/status.h>

sw_status sw_idle_start(void);
void sw_idle_stop(void);

/* These bracket anything that needs StarPU's workers: a pending task, or a call that waits on them. They
 * nest, and may be called from different threads. */
void sw_busy_begin(void);
void sw_busy_end(void);

/* Whether more than one such thing is under way, or the application may have work of its own. */
bool sw_busy_with_several(void);

#endif
