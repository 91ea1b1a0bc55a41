/* Where arrays go when they leave the host. The files have no names, so they end with the process, and their
 * blocks are allocated before they are written. StarPU's own disk aborts when a write fails. */
#ifndef SW_STARPU_DISK_H
#define SW_STARPU_DISK_H

#include <stdbool.h>
#include <stddef.h>

typedef struct sw_extent sw_extent;

/* Makes `node` the memory node whose replicas lie in `folder`. Returns 0 or an errno. */
int sw_disk_open(const char *folder, unsigned node);
void sw_disk_close(void);

/* That node, or -1. */
extern int sw_disk_node;

/* The bytes that the process may have in one file. */
size_t sw_disk_file_limit(void);

/* StarPU cannot give up an eviction, so what the disk refuses stays in memory. NULL without that either. */
sw_extent *sw_disk_allocate(size_t bytes);
void sw_disk_free(sw_extent *extent);

/* While any such extent is in memory, the errno of the latest refusal. Otherwise 0. */
int sw_disk_refusal(void);

bool sw_disk_write(const sw_extent *extent, const void *data, size_t bytes);
bool sw_disk_read(const sw_extent *extent, size_t offset, void *data, size_t bytes);

#endif
