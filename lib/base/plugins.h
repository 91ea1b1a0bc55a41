/* Pending work, graphs and profiles point into the code that submitted them: at its kernels, functions and
 * file names. That code may be a plugin, which the application closes. */
#ifndef SW_BASE_PLUGINS_H
#define SW_BASE_PLUGINS_H

/* Keeps the shared library that holds this address, if one does, loaded until the process ends. */
void sw_keep_loaded(const void *address);

#endif
