/* Streaming stores, which write large outputs without first reading them into the cache. */
#ifndef SW_BASE_STREAMING_STORE_H
#define SW_BASE_STREAMING_STORE_H

#include "codelets/base/team.h"

/* Whether an output of this size would not stay in the team's caches anyway. */
bool sw_stream_pays(const sw_team *team, size_t bytes);

/* memcpy with streaming stores for the whole cache lines of `dst`. The ranges must not overlap. */
void sw_stream_copy(void *dst, const void *src, size_t bytes);

/* Orders this thread's streaming stores before its later ones. Call it at the end of each chunk. */
void sw_stream_fence(void);

#endif
