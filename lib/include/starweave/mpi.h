/** @file
 * Many ranks. This is the optional library `starweave-mpi`; <starweave.h> does not include it.
 * MPI must have been started by MPI_Init_thread() with MPI_THREAD_MULTIPLE.
 *
 * Sends, receives, halo exchanges and reductions are operations of a queue: they return without waiting, and
 * take effect in submission order wherever they share an array with other work.
 *
 * Failures travel in place of data. If a source holds a failed result, or the call itself is refused, the
 * matching operations of other ranks fail with SW_ERROR_PEER and the first cause's text. So a refused call
 * still takes its turn, unless its communicator, plan, rank or tag is what was wrong.
 *
 * They can be recorded, and then take their turns at each launch. A graph holds both halves of an exchange,
 * or neither.
 */
#ifndef STARWEAVE_MPI_H
#define STARWEAVE_MPI_H

#include <mpi.h>
#include <starweave/kernel.h>
#include <starweave/reduce.h>

SW_BEGIN_DECLS

/** A runner's private copy of an MPI communicator. */
typedef struct sw_mpi_comm sw_mpi_comm;

/** A plan for exchanging ghost items with a fixed set of neighbours. */
typedef struct sw_mpi_halo sw_mpi_halo;

/** The greatest tag. The least is 0. */
enum {
    SW_MPI_MAX_TAG = 32767
};

/** Zero in any field means its default. */
typedef struct sw_mpi_comm_options {
    /** It has no effect: the library does not use StarPU-MPI, so a program may run that beside it. */
    bool starpu_mpi_is_running;
    /** Room for later options. Leave it zero. */
    uint64_t reserved[8];
} sw_mpi_comm_options;

/** One neighbour in a halo plan. Both lists hold 32- or 64-bit indexes, and NULL stands for an empty one. */
typedef struct sw_mpi_neighbour {
    int rank;         /**< With MPI_PROC_NULL the entry is ignored. */
    sw_array *owned;  /**< The items that it gets from here, in the order of its `ghosts`. */
    sw_array *ghosts; /**< Where its `owned` items go. */
} sw_mpi_neighbour;

/** Which of a grid's ghosts are exchanged. */
typedef enum sw_mpi_stencil {
    SW_MPI_STAR = 1, /**< Those across faces. */
    SW_MPI_BOX       /**< Those across edges and corners too. */
} sw_mpi_stencil;

/** Like sw_runner_create(), but the ranks of `communicator` that are on one node share out its cores and
 * GPUs. Every rank calls it, and if one fails all do. It must make the process's first live runner. */
SW_API sw_status sw_mpi_runner_create(MPI_Comm communicator, const sw_runner_options *options,
                                      sw_runner **runner);

/** Lets a runner's queues communicate. `communicator` is duplicated, so the caller's own messages and
 * collectives on it never meet the library's. Every rank calls it, and if one fails all do. `options` may be
 * NULL. */
SW_API sw_status sw_mpi_comm_create(sw_runner *runner, MPI_Comm communicator,
                                    const sw_mpi_comm_options *options, sw_mpi_comm **comm);

/** Says that this rank submits nothing more to `comm`, because of `reason`, and returns without waiting. What
 * it has submitted still runs. Operations of other ranks that need more from it fail with SW_ERROR_PEER and
 * that text. A second call does nothing. */
SW_API sw_status sw_mpi_comm_abort(sw_mpi_comm *comm, const char *reason);

/** Tells the other ranks as sw_mpi_comm_abort() does, waits until all have done so and their messages have
 * ended, and destroys `comm` with its remaining halo plans. It then gives SW_ERROR_PEER if another rank has
 * aborted. Refused in the same cases as sw_queue_wait(). sw_runner_destroy() does this for a runner's
 * remaining communicators. NULL is allowed. */
SW_API sw_status sw_mpi_comm_destroy(sw_mpi_comm *comm);

/** Sends the live items of `src`. Messages to one rank with one tag match its receives in submission order.
 * Beyond 32 KiB, the send ends, and `src` can be written again, only once that receive has run. To
 * MPI_PROC_NULL it does nothing. */
SW_API sw_status sw_mpi_send(sw_queue *queue, sw_mpi_comm *comm, sw_array *src, int rank, int tag);

/** Receives into `dst`, which takes the length that was sent. It fails when it runs if the scalar or width
 * differs, or if the items do not fit; sw_array_needed_capacity() then tells how many there were. From
 * MPI_PROC_NULL it leaves `dst` as it is. */
SW_API sw_status sw_mpi_receive(sw_queue *queue, sw_mpi_comm *comm, sw_array *dst, int rank, int tag);

/** `dst[i]` combines `src[i]` of every rank, by SW_SUM, SW_MIN or SW_MAX, with the bits that sw_reduce()
 * gives for those items in rank order. Every rank gets the same result, or every rank an error. Sources must
 * match in scalar, width and live length, which `dst` takes. `dst` may be `src`. */
SW_API sw_status sw_mpi_all_reduce(sw_queue *queue, sw_mpi_comm *comm, sw_array *dst, sw_array *src,
                                   sw_reduction reduction);

/** Reduces the live items of every rank's `src` into `dst`, which takes length 1 and is the same on every
 * rank. With SW_SUM_EXACT the result does not depend on how the items are shared among ranks. Other sums add
 * up each rank's sw_reduce() in rank order. SW_MINLOC and SW_MAXLOC are refused. These calls and all-reduces
 * match in submission order. */
SW_API sw_status sw_mpi_reduce(sw_queue *queue, sw_mpi_comm *comm, sw_array *dst, sw_array *src,
                               sw_reduction reduction);

/** Sends item `i` of `count` arrays to the rank `destinations[i]`, an SW_I32, or drops it for MPI_PROC_NULL.
 * Each array then has the items from rank 0, then those from rank 1 and so on, each rank's in their old
 * order. Created arrays grow as needed. `destinations` must be as long as the arrays, and may be one of them.
 *
 * Every rank calls it. It waits for the arrays' writers and for the other ranks, though not for the items,
 * and so cannot be recorded. If it is refused on one rank, it is on all, and no item moves. */
SW_API sw_status sw_mpi_migrate(sw_queue *queue, sw_mpi_comm *comm, sw_array *const *arrays, size_t count,
                                sw_array *destinations);

/** Makes a plan for `count` neighbours. It waits for the lists' writers and copies the lists, and does not
 * communicate. A rank may be its own neighbour. If two ranks list each other several times, those entries
 * pair up in order. */
SW_API sw_status sw_mpi_halo_create(sw_mpi_comm *comm, const sw_mpi_neighbour *neighbours, size_t count,
                                    sw_mpi_halo **halo);

/** Makes the plan for fields that have `shape`, on a communicator from MPI_Cart_create() with as many
 * dimensions. Dimension 0 is the shape's first axis. The ghosts are the `depth` layers around the range
 * `owned`, and those beyond a boundary that is not periodic are left alone. Neighbours may own different
 * extents along the axis between them, of at least `depth`. It does not communicate. */
SW_API sw_status sw_mpi_halo_create_cartesian(sw_mpi_comm *comm, sw_range shape, sw_range owned, int depth,
                                              sw_mpi_stencil stencil, sw_mpi_halo **halo);

/** Destroys a plan without waiting; its exchanges still run. NULL is allowed. */
SW_API sw_status sw_mpi_halo_destroy(sw_mpi_halo *halo);

/** Copies the owned items of `count` fields, of any types, to the neighbours' ghosts, in one message per
 * neighbour. Neighbours submit their exchanges in the same order, with fields of the same types. One thread
 * at a time may use a plan. */
SW_API sw_status sw_mpi_halo_exchange(sw_queue *queue, sw_mpi_halo *halo, sw_array *const *fields,
                                      size_t count);

/** The first half of sw_mpi_halo_exchange(), which reads the owned items. Work submitted before the second
 * half overlaps the messages, even if it uses the fields. A plan has one exchange under way at a time. */
SW_API sw_status sw_mpi_halo_exchange_begin(sw_queue *queue, sw_mpi_halo *halo, sw_array *const *fields,
                                            size_t count);

/** The second half, which writes the ghosts of fields that have the first half's types. */
SW_API sw_status sw_mpi_halo_exchange_end(sw_queue *queue, sw_mpi_halo *halo, sw_array *const *fields,
                                          size_t count);

/** The reverse exchange: combines the neighbours' ghosts into the owned items as sw_scatter_combine() does,
 * neighbour by neighbour in the plan's order. The ghosts keep their values. */
SW_API sw_status sw_mpi_halo_combine(sw_queue *queue, sw_mpi_halo *halo, sw_array *const *fields,
                                     size_t count, sw_reduction reduction);

/** The first half of sw_mpi_halo_combine(), which reads the ghosts. */
SW_API sw_status sw_mpi_halo_combine_begin(sw_queue *queue, sw_mpi_halo *halo, sw_array *const *fields,
                                           size_t count);

/** The second half, which combines into the owned items. */
SW_API sw_status sw_mpi_halo_combine_end(sw_queue *queue, sw_mpi_halo *halo, sw_array *const *fields,
                                         size_t count, sw_reduction reduction);

SW_END_DECLS
#endif
