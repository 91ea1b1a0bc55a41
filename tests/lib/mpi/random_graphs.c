/* Every rank draws the same graph, follows all ranks' arrays in a plain model, and submits its own part to
 * queues of any placement, with no wait. */
#include "tests/lib/mpi/ranks.h"

enum {
    ARRAYS = 4,
    MOVES = 60,
    CAPACITY = 9000, /* so that messages fall on both sides of 32 KiB */
    EDGE = 50
};

typedef struct model {
    uint32_t items[CAPACITY];
    size_t length;
} model;

typedef struct world {
    model (*models)[ARRAYS];
    sw_array *arrays[ARRAYS];
    sw_queue *queue;
    sw_mpi_halo *halo;
} world;

static void count_up(const world *all, int owner, size_t a, size_t length)
{
    const uint32_t first = (uint32_t)random_bits();
    model *target = &all->models[owner][a];
    target->length = length;
    for (size_t i = 0; i < length; i++)
        target->items[i] = first + (uint32_t)i;
    if (owner == rank) {
        OK(sw_set_length(all->queue, all->arrays[a], length));
        OK(sw_iota(all->queue, all->arrays[a], &first, NULL));
    }
}

static void filter(const world *all, int owner, size_t a)
{
    model *target = &all->models[owner][a];
    const uint32_t unwanted = target->items[random_below(target->length)];
    size_t kept = 0;
    for (size_t i = 0; i < target->length; i++)
        if (target->items[i] != unwanted)
            target->items[kept++] = target->items[i];
    target->length = kept;
    if (owner == rank)
        OK(sw_filter(all->queue, all->arrays[a], all->arrays[a], sw_where(all->arrays[a], SW_NE, &unwanted)));
}

static void pass(const world *all, int from, size_t a)
{
    const int to = (int)random_below((size_t)ranks);
    const int tag = (int)random_below(2);
    const size_t b = (a + 1 + random_below(ARRAYS - 1)) % ARRAYS;
    all->models[to][b] = all->models[from][a];
    if (rank == from)
        OK(sw_mpi_send(all->queue, comm, all->arrays[a], to, tag));
    if (rank == to)
        OK(sw_mpi_receive(all->queue, comm, all->arrays[b], from, tag));
}

static void resize_all(const world *all, size_t a, size_t length)
{
    for (int r = 0; r < ranks; r++) {
        model *next = &all->models[r][a];
        while (next->length < length)
            next->items[next->length++] = 0;
        next->length = length;
    }
    OK(sw_set_length(all->queue, all->arrays[a], length));
}

static void sum(const world *all, size_t a, size_t length)
{
    resize_all(all, a, length);
    for (int r = 1; r < ranks; r++)
        for (size_t i = 0; i < length; i++)
            all->models[0][a].items[i] += all->models[r][a].items[i];
    for (int r = 1; r < ranks; r++)
        all->models[r][a] = all->models[0][a];
    OK(sw_mpi_all_reduce(all->queue, comm, all->arrays[a], all->arrays[a], SW_SUM));
}

/* A rank's first EDGE items are the next EDGE of the rank to its right. */
static void exchange(const world *all, size_t a, size_t length, bool reverse)
{
    resize_all(all, a, length);
    for (int r = 0; r < ranks; r++) {
        uint32_t *owned = all->models[r][a].items;
        uint32_t *ghosts = all->models[(r + 1) % ranks][a].items + EDGE;
        for (size_t i = 0; i < EDGE; i++)
            *(reverse ? &owned[i] : &ghosts[i]) = owned[i] + (reverse ? ghosts[i] : 0);
    }
    OK(reverse ? sw_mpi_halo_combine(all->queue, all->halo, &all->arrays[a], 1, SW_SUM)
               : sw_mpi_halo_exchange(all->queue, all->halo, &all->arrays[a], 1));
}

static void move(const world *all)
{
    const int owner = (int)random_below((size_t)ranks);
    const size_t a = random_below(ARRAYS);
    const size_t length = CAPACITY - random_below(1600);
    const size_t choice = random_below(9);
    if (choice == 0)
        count_up(all, owner, a, length);
    else if (choice == 1)
        filter(all, owner, a);
    else if (choice == 2)
        sum(all, a, length);
    else if (choice <= 4)
        exchange(all, a, length, choice == 4);
    else
        pass(all, owner, a);
}

TEST_WITH(random_graphs_across_ranks_match_a_plain_model, 0, 4)
{
    world all = {.models = test_alloc((size_t)ranks * sizeof *all.models), .queue = queue};
    sw_array *owned = counting_array(0, EDGE);
    sw_array *ghosts = counting_array(EDGE, EDGE);
    const sw_mpi_neighbour neighbours[] = {{right, owned, left == right ? ghosts : NULL},
                                           {left, NULL, ghosts}};
    OK(sw_mpi_halo_create(comm, neighbours, left == right ? 1 : 2, &all.halo));
    for (size_t a = 0; a < ARRAYS; a++) {
        all.arrays[a] = new_array(SW_U32, 1, CAPACITY);
        for (int r = 0; r < ranks; r++)
            count_up(&all, r, a, CAPACITY);
    }
    sw_queue **queues = NULL;
    const size_t queue_count = all_queues(&queues);
    for (int m = 0; m < MOVES; m++) {
        all.queue = queues[(random_bits() + (uint64_t)rank) % queue_count];
        move(&all);
    }
    for (size_t a = 0; a < ARRAYS; a++)
        HOLDS(all.arrays[a], all.models[rank][a].items, all.models[rank][a].length);
}
END_TEST
