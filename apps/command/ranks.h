/* Spreading a simulation's parts over the processes of an MPI job. A lone process is rank 0 of 1. */
#ifndef SW_APPS_RANKS_H
#define SW_APPS_RANKS_H

#include "apps/command/app.h"

int ranks_count(void);
int ranks_self(void);

/* In a build with MPI: the job's communicator, or NULL for a lone process. */
struct sw_mpi_comm *ranks_comm(void);

typedef struct ranks_share {
    size_t first, count;
} ranks_share;

/* Each rank owns a run of neighbouring parts. With too few parts some runs are empty, but never rank 0's. */
int ranks_owner(size_t part, size_t part_count);
ranks_share ranks_own_share(size_t part_count);

/* Submits the sending of `src` to `rank`, and the receiving of `dst` from it, each with its live length. */
sw_status ranks_swap(sw_queue *queue, sw_array *dst, sw_array *src, int rank);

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
