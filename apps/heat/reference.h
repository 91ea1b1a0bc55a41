/* The plain sequential version. It has no subdomains and no lists, so it shares no mistake with the others.
 */
#ifndef SW_APPS_HEAT_REFERENCE_H
#define SW_APPS_HEAT_REFERENCE_H

#include "apps/command/app.h"
#include "apps/heat/model.h"

/* Gives the plate's temperatures after `steps` steps, row by row. */
sw_status heat_reference(app_context *context, const heat_size *size, size_t steps, const double **plate);

#endif
