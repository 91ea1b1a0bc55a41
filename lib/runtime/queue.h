/* Creating, waiting for and destroying queues. */
#ifndef SW_RUNTIME_QUEUE_H
#define SW_RUNTIME_QUEUE_H

#include "lib/runtime/objects.h"

/* What a submission returns: for a synchronous queue the result of a wait, unless that wait is refused. */
sw_status sw_queue_after_submission(sw_queue *queue);

#endif
