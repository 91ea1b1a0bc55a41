/* The files of a bus model. A seal beside StarPU's own holds their checksum, and is written last. */
#ifndef SW_CALIBRATION_FILES_H
#define SW_CALIBRATION_FILES_H

#include "lib/calibration/model.h"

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

#endif
