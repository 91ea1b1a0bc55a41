#include "apps/heat/picture.h"

#include <errno.h>
#include <math.h>
#include <string.h>
#include <strings.h>

static sw_status cannot_write(const char *path)
{
    return app_fail(SW_ERROR_IO, "--picture: cannot write %s: %s", path, strerror(errno));
}

sw_status heat_picture_check(const char *path)
{
    const char *extension = strrchr(path, '.');
    if (!extension || strcasecmp(extension, ".ppm") != 0)
        return app_fail(SW_ERROR_ARGUMENT,
                        "--picture is %s, but the format is PPM, so its name must end in .ppm", path);
    FILE *file = fopen(path, "ab");
    return file && fclose(file) == 0 ? SW_OK : cannot_write(path);
}

sw_status heat_picture_write(const char *path, const heat_size *size, const double *plate)
{
    FILE *file = fopen(path, "wb");
    if (!file)
        return cannot_write(path);
    fprintf(file, "P6\n%zu %zu\n255\n", size->width, size->height);
    for (size_t cell = 0; cell < size->width * size->height; cell++) {
        // From black through red and yellow to white.
        const double glow = 3 * (plate[cell] - HEAT_AMBIENT) / (HEAT_HOTTEST - HEAT_AMBIENT);
        for (int channel = 0; channel < 3; channel++)
            putc((int)(255 * fmin(fmax(glow - channel, 0), 1)), file);
    }
    const bool failed = ferror(file);
    return fclose(file) != 0 || failed ? cannot_write(path) : SW_OK;
}
