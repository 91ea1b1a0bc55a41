/* What one entry of a Spatter file means. */
#ifndef SW_APPS_REPLAY_ENTRY_H
#define SW_APPS_REPLAY_ENTRY_H

#include "apps/replay/pattern.h"

/* Fills in `p`, which has its file and entry, from one of that file's `entry_count` entries. The bytes of
 * generated offsets are taken from `*room`. */
sw_status entry_read(app_context *context, pattern *p, json_t *entry, size_t entry_count, size_t *room);

#endif
