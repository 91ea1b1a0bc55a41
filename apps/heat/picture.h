/* The temperature field as a binary PPM picture, a pixel per cell. */
#ifndef SW_APPS_HEAT_PICTURE_H
#define SW_APPS_HEAT_PICTURE_H

#include "apps/command/app.h"
#include "apps/heat/model.h"

/* Refuses before a long run what heat_picture_write() would refuse after it. */
sw_status heat_picture_check(const char *path);

sw_status heat_picture_write(const char *path, const heat_size *size, const double *plate);

#endif
