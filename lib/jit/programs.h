/* Turning a program's source into code on the engine's GPUs, through the cache. */
#ifndef SW_JIT_PROGRAMS_H
#define SW_JIT_PROGRAMS_H

#include "codelets/shared/kernel/program.h"
#include "lib/base/error.h"
#include "lib/jit/device_source.h"

/* Loads it on the GPUs that lack it. Returns NULL, or else the failure. */
sw_failure *sw_program_build(sw_program *program, const sw_device_unit *unit);

bool sw_program_is_built(const sw_program *program);

#endif
