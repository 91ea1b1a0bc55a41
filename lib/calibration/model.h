/* StarPU's model of the bus. StarPU makes one whenever it finds none that matches the machine, which resets
 * every GPU and so destroys the application's allocations and streams. It aborts on a folder that it cannot
 * write and on damaged files. So a sound, matching model is put in place before it starts. */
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

/* Has the model measured and written in another process, and waits. False if that is known to have failed. */
bool sw_calibration_run_child(const sw_bus_model *model, const sw_machine *machine);

/* StarPU locks each file that it reads, and aborts on the ENOSYS of a Lustre that is mounted without `flock`.
 */
bool sw_file_takes_locks(int descriptor);

/* Whether it is whole, and lies where StarPU can lock it. */
bool sw_bus_model_is_sealed(const sw_bus_model *model);

/* False if a file is missing, or the seal cannot be written. */
bool sw_bus_model_seal(const sw_bus_model *model);

void sw_bus_model_remove(const sw_bus_model *model);

/* Writes a model with one typical speed for every link. */
bool sw_bus_model_write_nominal(const sw_bus_model *model, const sw_machine *machine);

/* Finds or makes the model; `afresh` measures it again. False if no folder can be written. */
bool sw_calibration_ensure(const sw_machine *machine, bool afresh, sw_bus_model *model);

#endif
