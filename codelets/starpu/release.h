/* Ending an acquire of a StarPU handle. */
#ifndef SW_STARPU_RELEASE_H
#define SW_STARPU_RELEASE_H

#include <starpu.h>

/* In place of starpu_data_release_on_node(). A negative node is one of StarPU's STARPU_ACQUIRE_NO_NODE. */
void sw_data_release(starpu_data_handle_t handle, int node);

#endif
