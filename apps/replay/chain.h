/* filter_indexes -> gather -> scatter: three operations whose length the host never asks for. */
#ifndef SW_APPS_CHAIN_H
#define SW_APPS_CHAIN_H

#include "apps/command/app.h"

typedef struct chain {
    size_t length;
    sw_array *field, *positions, *packed, *result;
} chain;

sw_status chain_create(chain *c, app_context *context, sw_runner *runner, size_t length);
sw_status chain_submit(const chain *c, sw_queue *queue);

/* Checks the result against a plain loop, and reports it. */
sw_status chain_check(const chain *c, app_context *context);

#endif
