/* Launching a group on a GPU. Each worker keeps its own instance of it. */
#ifndef SW_BATCH_INSTANCE_H
#define SW_BATCH_INSTANCE_H

#include "codelets/batch/capture.h"

extern const sw_group_methods sw_instance_methods;

void sw_instance_destroy(sw_instance *instance);

#endif
