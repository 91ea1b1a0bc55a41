/* Refreshing the ghost cells of this rank's subdomains: one gather and one scatter for each rank that has
 * neighbours of theirs, this one included. */
#ifndef SW_APPS_HEAT_EXCHANGE_H
#define SW_APPS_HEAT_EXCHANGE_H

#include "apps/command/app.h"
#include "apps/heat/model.h"

typedef struct heat_exchange {
    struct heat_link *links;
    size_t link_count;
} heat_exchange;

/* This rank's subdomains start at number `first`. */
sw_status heat_exchange_create(heat_exchange *exchange, app_context *context, const heat_size *size,
                               size_t first);

/* The three stages of an exchange. `fields` has an array for each of those subdomains. */
sw_status heat_exchange_read(const heat_exchange *exchange, sw_queue *queue, sw_array *const *fields,
                             size_t count);
sw_status heat_exchange_send(const heat_exchange *exchange, sw_queue *queue);
sw_status heat_exchange_write(const heat_exchange *exchange, sw_queue *queue, sw_array *const *fields,
                              size_t count);

#endif
