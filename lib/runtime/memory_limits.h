/* The limits on what arrays take on GPUs, the host and disk. */
#ifndef SW_RUNTIME_MEMORY_LIMITS_H
#define SW_RUNTIME_MEMORY_LIMITS_H

#include "lib/base/overrides.h"

#include <starweave/runner.h>

/* Reads and checks the first runner's limits, from its options or else the environment. */
sw_status sw_limits_read(const sw_runner_options *options);

/* Tells StarPU of them as it starts. */
void sw_limits_override(sw_overrides *overrides, int gpu_count, const int *gpu_numbers,
                        const size_t *gpu_free_bytes);

/* Gives the running StarPU its disk, if there is one. */
sw_status sw_limits_open_disk(void);

/* Once StarPU has stopped: closes the disk's files, and forgets the limits. */
void sw_limits_clear(void);

/* Refuses a later runner's options that disagree. `owner` is whoever set the limits. */
sw_status sw_limits_check_conflicts(const sw_runner_options *options, const char *owner);

/* Order lock. Counts a created array that grows from `before` bytes to `after`, and refuses one that there
 * may be no room for. StarPU would accept it, and then wait for ever. */
sw_status sw_limits_charge(const char *function, size_t before, size_t after);

/* Order lock. The same without the refusal. */
void sw_limits_recount(size_t before, size_t after);

/* Order lock. What the host's limit leaves beside the created arrays. */
size_t sw_limits_spare_host_bytes(void);

/* Whether an array of that size can leave the host. */
bool sw_limits_fits_file(size_t bytes);

#endif
