/* plugin_host PLUGIN WAY: closes a plugin that has pending work, lets that work run, and prints its result.
 * Only the plugin is linked with Starweave. */
#include <dlfcn.h>
#include <starweave.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    static int32_t item;
    void *plugin = argc == 3 ? dlopen(argv[1], RTLD_NOW) : NULL;
    if (!plugin)
        return EXIT_FAILURE;
    void (*leave_work)(const char *, int32_t *, sw_array **) = dlsym(plugin, "leave_work");
    __typeof__(sw_array_release) *release = dlsym(plugin, "sw_array_release");
    __typeof__(sw_array_destroy) *destroy = dlsym(plugin, "sw_array_destroy");
    sw_array *array = NULL;
    leave_work(argv[2], &item, &array);
    if (dlclose(plugin) != 0 || release(array) != SW_OK || destroy(array) != SW_OK)
        return EXIT_FAILURE;
    printf("%d %s\n", item, dlopen(argv[1], RTLD_NOW | RTLD_NOLOAD) ? "kept" : "unloaded");
    return EXIT_SUCCESS;
}
