#include "lib/mpi/division.h"

#include <limits.h>
#include <stdlib.h>

typedef struct thing {
    uint64_t name;
    int claimants; /* that have not chosen yet */
    int takers;
} thing;

typedef struct division {
    thing *things;
    thing **listed; /* one per name in the claims */
} division;

static void tally(const division *all, const sw_claims *claims, int total)
{
    int distinct = 0;
    for (int i = 0; i < total; i++) {
        int at = 0;
        while (at < distinct && all->things[at].name != claims->names[i])
            at++;
        distinct += at == distinct;
        all->things[at].name = claims->names[i];
        all->things[at].claimants++;
        all->listed[i] = &all->things[at];
    }
}

/* Takes its part of what is still free, from the front so that its cores lie together. */
static void choose(thing *const *own, int count, sw_portion *portion)
{
    const double rounding = 1e-6;
    double part = rounding;
    int fewest = INT_MAX;
    for (int i = 0; i < count; i++) {
        part += own[i]->takers ? 0 : 1.0 / own[i]->claimants;
        fewest = own[i]->takers < fewest ? own[i]->takers : fewest;
        own[i]->claimants--;
    }
    for (int i = 0, wanted = part < 1 ? 1 : (int)part; i < count && wanted > 0; i++) {
        if (own[i]->takers != fewest)
            continue;
        own[i]->takers++;
        wanted--;
        if (portion)
            portion->positions[portion->count++] = i;
    }
}

bool sw_portion_of(const sw_claims *claims, int rank, sw_portion *portion)
{
    int total = 0;
    int longest = 0;
    int own_start = 0;
    for (int r = 0; r < claims->rank_count; r++) {
        own_start = r == rank ? total : own_start;
        total += claims->counts[r];
        longest = claims->counts[r] > longest ? claims->counts[r] : longest;
    }
    const division all = {calloc((size_t)total + 1, sizeof(thing)),
                          calloc((size_t)total + 1, sizeof(thing *))};
    const bool allocated = all.things && all.listed;
    portion->count = portion->sharers = 0;
    if (allocated) {
        tally(&all, claims, total);
        // Those with the least choice go first.
        for (int count = 1; count <= longest; count++)
            for (int r = 0, start = 0; r < claims->rank_count; start += claims->counts[r++])
                if (claims->counts[r] == count)
                    choose(all.listed + start, count, r == rank ? portion : NULL);
        for (int i = 0; i < portion->count; i++) {
            const int takers = all.listed[own_start + portion->positions[i]]->takers;
            portion->sharers = takers > portion->sharers ? takers : portion->sharers;
        }
    }
    free(all.things);
    free((void *)all.listed);
    return allocated;
}
