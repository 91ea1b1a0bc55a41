/* Spreading a simulation's parts over the processes of an MPI job. A lone process is rank 0 of 1. */
#ifndef SW_APPS_RANKS_H
#define SW_APPS_RANKS_H

#include "apps/command/app.h"

int ranks_count(void);
int ranks_self(void);

/* In a build with MPI: the job's communicator, or NULL for a lone process. */
struct sw_mpi_comm *ranks_comm(void);

/* Likewise. Ranks that make plain MPI calls together may not leave alone, so this fails on all if it does on
 * one. */
sw_status ranks_in_step(sw_status status);

typedef struct ranks_share {
    size_t first, count;
} ranks_share;

/* Each rank owns a run of neighbouring parts. With too few parts some runs are empty, but never rank 0's. */
int ranks_owner(size_t part, size_t part_count);
ranks_share ranks_own_share(size_t part_count);

/* Refuses a number of parts, from that option, that would leave a rank with none. */
sw_status ranks_need_parts(const char *option, size_t part_count);

/* Submits the sending of `src` to `rank`, and the receiving of `dst` from it, each with its live length. */
sw_status ranks_swap(sw_queue *queue, sw_array *dst, sw_array *src, int rank);

/* The library's calls on the job's communicator. For a lone process they do what they would on one rank. */
sw_status ranks_all_reduce(sw_queue *queue, sw_array *array, sw_reduction reduction);
sw_status ranks_reduce(sw_queue *queue, sw_array *dst, sw_array *src, sw_reduction reduction);
sw_status ranks_migrate(sw_queue *queue, sw_array *const *arrays, size_t count, sw_array *destinations);

/* Halos of ranks that stand in a line. A lone process gets NULL, with which an exchange does nothing. */
typedef struct sw_mpi_halo ranks_halo;

/* For grids of that shape, of which each rank owns some rows, with one layer of ghosts. */
sw_status ranks_halo_of_rows(sw_range shape, sw_range owned, ranks_halo **halo);

/* For vectors of `length` owned items, then `edge` ghosts from the rank before, and as many from the next. */
sw_status ranks_halo_of_vector(app_context *context, size_t length, size_t edge, ranks_halo **halo);

sw_status ranks_exchange(sw_queue *queue, ranks_halo *halo, sw_array *const *fields, size_t count);

/* Collecting results. The other ranks send theirs home, and rank 0 takes them, in the same order, each into a
 * new array with the item type of `like`. */
sw_status ranks_send_home(sw_queue *queue, sw_array *const *arrays, size_t count);
sw_status ranks_take_home(app_context *context, sw_queue *queue, int rank, const sw_array *like,
                          size_t capacity, sw_array **array);

/* The rest is for the command itself. */
bool ranks_started_by_mpi(void);

/* Joins the MPI job that started this process, if any, and then creates the context's
 * runner, so that every later failure can be passed on to the other ranks. */
sw_status ranks_join(app_context *context);

/* Before the runner's end. `failure` is this rank's, or NULL. Gives that of another rank. */
sw_status ranks_leave(const char *failure);

/* After the runner's end. */
void ranks_finish(void);

#endif
