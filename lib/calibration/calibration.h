/* StarPU's model of the bus. StarPU makes one whenever it finds none that matches the machine, which resets
 * every GPU and so destroys the application's allocations and streams. It aborts on a folder that it cannot
 * write and on damaged files. So a sound, matching model is put in place before it starts. */
#ifndef SW_CALIBRATION_CALIBRATION_H
#define SW_CALIBRATION_CALIBRATION_H

#include "lib/calibration/model.h"

/* Finds or makes the model; `afresh` measures it again. False if no folder can be written. */
bool sw_calibration_ensure(const sw_machine *machine, bool afresh, sw_bus_model *model);

#endif
