/* A user's kernel over a range. Its views are the kernel's arrays, and perhaps one more that gives the
 * count. Its values are an sw_loop, and then the kernel's. */
#ifndef SW_CODELETS_LOOP_H
#define SW_CODELETS_LOOP_H

#include "codelets/base/codelet.h"
#include "codelets/loop/shape.h"
#include "codelets/shared/kernel/call.h"
#include "codelets/shared/kernel/program.h"

#define SW_LOOP_FRAME "#include \"codelets/loop/frame.cuh\"\n"

typedef struct sw_loop {
    sw_call call;
    sw_program *program;
    sw_loop_shape shape;
} sw_loop;

extern sw_codelet sw_loop_codelet;

void sw_loop_cpu(const sw_step *step, sw_team *team);
void sw_loop_gpu(const sw_step *step, sw_launch *launch);

#endif
