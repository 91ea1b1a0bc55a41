/* The OpenMP threads of a caller that runs a batch itself; see caller.h. They are the program's, with its
 * private data, if it had any. Otherwise they exist only for us, and must not outlive a fork: a child would
 * wait for them in its first parallel region. */
#ifndef SW_RUNTIME_CALLER_POOL_H
#define SW_RUNTIME_CALLER_POOL_H

#include <stdbool.h>

/* Comes before this thread leads a region of that many. */
void sw_caller_pool_prepare(int threads);

/* Whether this is the child of a process that had threads. */
bool sw_caller_pool_may_be_lost(void);

void sw_caller_pool_before_fork(void);
void sw_caller_pool_in_child(void);

#endif
