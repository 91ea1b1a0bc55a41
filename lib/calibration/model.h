/* Which model of the bus is wanted, and where it lies. */
#ifndef SW_CALIBRATION_MODEL_H
#define SW_CALIBRATION_MODEL_H

#include <stdbool.h>

/* What StarPU compares with a stored model. */
typedef struct sw_machine {
    int cores;
    int numa_nodes;
    int gpus;
} sw_machine;

/* Its files are `folder`/bus/`name`.*. The sizes keep their paths within StarPU's buffers. */
typedef struct sw_bus_model {
    char folder[160];
    char name[62];
} sw_bus_model;

#endif
