/* The plain sequential version, which has all particles in one list. */
#ifndef SW_APPS_PARTICLES_REFERENCE_H
#define SW_APPS_PARTICLES_REFERENCE_H

#include "apps/command/app.h"
#include "apps/particles/model.h"

sw_status particles_reference(app_context *context, const particles_size *size, size_t steps,
                              particles_result *result);

#endif
