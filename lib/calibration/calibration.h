/* StarPU's model of the bus. StarPU makes one whenever it finds none that matches the machine, which resets
 * every GPU and so destroys the application's allocations and streams. It aborts on a folder that it cannot
 * write and on damaged files. So a sound, matching model is put in place before it starts. */
#ifndef SW_CALIBRATION_CALIBRATION_H
#define SW_CALIBRATION_CALIBRATION_H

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

/* Finds or makes the model; `afresh` measures it again. False if no folder can be written. */
bool sw_calibration_ensure(const sw_machine *machine, bool afresh, sw_bus_model *model);

#endif
