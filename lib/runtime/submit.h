/* The library's own small submissions. */
#ifndef SW_RUNTIME_SUBMIT_H
#define SW_RUNTIME_SUBMIT_H

#include "lib/runtime/task.h"

/* Order lock. Gives a never-written array its first contents. */
sw_status sw_submit_zeros(sw_queue *queue, sw_array *array);

#endif
