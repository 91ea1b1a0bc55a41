#include "apps/heat/exchange.h"

#include "apps/command/ranks.h"

/* Borders are shared, so as many values come as go. */
typedef struct heat_link {
    int rank;
    sw_array *sources, *ghosts; /* pairs of one of this rank's subdomains and a cell in it */
    sw_array *outgoing, *incoming;
} heat_link;

typedef struct ghost_list {
    heat_ghost *items;
    size_t count;
    size_t subdomain_count;
    int32_t first; /* of this rank's subdomains */
} ghost_list;

static bool travels(const ghost_list *list, const heat_ghost *ghost, int from, int to)
{
    return ranks_owner((size_t)ghost->source_subdomain, list->subdomain_count) == from &&
           ranks_owner((size_t)ghost->subdomain, list->subdomain_count) == to;
}

/* Both ends of a link go through the one list, and so agree on the order of their messages' items. */
static sw_status create_link(heat_link *link, app_context *context, const ghost_list *list, size_t length)
{
    int32_t *sources = app_alloc(context, 2 * length, sizeof *sources);
    int32_t *ghosts = app_alloc(context, 2 * length, sizeof *ghosts);
    if (!sources || !ghosts)
        return SW_ERROR_MEMORY;
    size_t sent = 0;
    size_t received = 0;
    for (const heat_ghost *ghost = list->items; ghost < list->items + list->count; ghost++) {
        if (travels(list, ghost, ranks_self(), link->rank)) {
            sources[sent++] = ghost->source_subdomain - list->first;
            sources[sent++] = ghost->source_cell;
        }
        if (travels(list, ghost, link->rank, ranks_self())) {
            ghosts[received++] = ghost->subdomain - list->first;
            ghosts[received++] = ghost->cell;
        }
    }
    sw_runner *runner = NULL;
    SW_TRY(app_runner(context, &runner));
    SW_TRY(sw_array_wrap(runner, sources, SW_I32, 2, length, &link->sources));
    SW_TRY(sw_array_wrap(runner, ghosts, SW_I32, 2, length, &link->ghosts));
    SW_TRY(sw_array_set_resident(link->sources, true));
    SW_TRY(sw_array_set_resident(link->ghosts, true));
    SW_TRY(sw_array_create(runner, SW_F64, 1, length, &link->outgoing));
    link->incoming = link->outgoing;
    return link->rank == ranks_self() ? SW_OK : sw_array_create(runner, SW_F64, 1, length, &link->incoming);
}

sw_status heat_exchange_create(heat_exchange *exchange, app_context *context, const heat_size *size,
                               size_t first)
{
    const ghost_list list = {.items = app_alloc(context, heat_ghost_count(size), sizeof(heat_ghost)),
                             .count = heat_ghost_count(size),
                             .subdomain_count = size->columns * size->rows,
                             .first = (int32_t)first};
    *exchange = (heat_exchange){.links = app_alloc(context, (size_t)ranks_count(), sizeof(heat_link))};
    if (!list.items || !exchange->links)
        return SW_ERROR_MEMORY;
    heat_list_ghosts(size, list.items);
    for (int rank = 0; rank < ranks_count(); rank++) {
        size_t length = 0;
        for (size_t i = 0; i < list.count; i++)
            length += travels(&list, &list.items[i], ranks_self(), rank);
        if (length == 0)
            continue;
        heat_link *link = &exchange->links[exchange->link_count++];
        link->rank = rank;
        SW_TRY(create_link(link, context, &list, length));
    }
    return SW_OK;
}

sw_status heat_exchange_read(const heat_exchange *exchange, sw_queue *queue, sw_array *const *fields,
                             size_t count)
{
    for (const heat_link *link = exchange->links; link < exchange->links + exchange->link_count; link++)
        SW_TRY(
            sw_gather_multi(SW_NAMED(queue, "read borders"), link->outgoing, fields, count, link->sources));
    return SW_OK;
}

sw_status heat_exchange_send(const heat_exchange *exchange, sw_queue *queue)
{
    for (const heat_link *link = exchange->links; link < exchange->links + exchange->link_count; link++)
        if (link->rank != ranks_self())
            SW_TRY(ranks_swap(queue, link->incoming, link->outgoing, link->rank));
    return SW_OK;
}

sw_status heat_exchange_write(const heat_exchange *exchange, sw_queue *queue, sw_array *const *fields,
                              size_t count)
{
    for (const heat_link *link = exchange->links; link < exchange->links + exchange->link_count; link++)
        SW_TRY(
            sw_scatter_multi(SW_NAMED(queue, "write ghosts"), fields, count, link->incoming, link->ghosts));
    return SW_OK;
}
