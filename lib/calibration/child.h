/* Running starweave-calibrate. */
#ifndef SW_CALIBRATION_CHILD_H
#define SW_CALIBRATION_CHILD_H

#include "lib/calibration/model.h"

/* Has the model measured and written in another process, and waits. False if that is known to have failed. */
bool sw_calibration_run_child(const sw_bus_model *model, const sw_machine *machine);

#endif
