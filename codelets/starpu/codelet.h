/* The one StarPU codelet. A task's argument is its job, which says what to run. */
#ifndef SW_STARPU_CODELET_H
#define SW_STARPU_CODELET_H

#include <starpu.h>

enum {
    SW_MOST_BUFFERS = 1 << 20
};

extern struct starpu_codelet sw_job_codelet;

/* Call it before any task is submitted. */
void sw_job_codelet_setup(void);

#endif
