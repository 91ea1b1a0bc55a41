/* A job is what one StarPU task runs: one step, or a recorded group of them. The task's buffers are the
 * job's arrays in slot order, and then its scratch memory if it has any. */
#ifndef SW_STARPU_JOB_H
#define SW_STARPU_JOB_H

#include "codelets/base/codelet.h"
#include "codelets/base/length_rules.h"
#include "codelets/starpu/buffer.h"
#include "codelets/starpu/workers.h"

enum {
    SW_MOST_BUFFERS = 1 << 20,
    SW_SCRATCH_ALIGNMENT = 256
};

/* The workers that may run a job. */
typedef struct sw_placement {
    bool allowed[SW_SIDE_COUNT];
    int number[SW_SIDE_COUNT]; /* the one team or GPU, or -1 for any */
    int threads;               /* the most to use, or 0 for the whole team */
    bool admits_gpus;          /* the policy would allow a GPU, if the machine had one */
} sw_placement;

static inline int sw_placement_threads(const sw_placement *placement)
{
    return placement->threads ? placement->threads : sw_widest_team;
}

typedef struct sw_job_step {
    sw_step *step;
    sw_codelet *codelet;
    sw_model *model;
    sw_tuning requested;
    sw_tuning used;
    sw_outcome outcome;
    size_t scratch_offset;
} sw_job_step;

typedef struct sw_job_array {
    sw_contents *contents;
    uint8_t access; /* SW_VIEW_READ and SW_VIEW_WRITE */
    bool exposed;   /* foreign tasks may have written it, so nothing learnt of its contents holds */
} sw_job_array;

struct sw_job;

/* How a job of several steps runs on a GPU. */
typedef struct sw_group_methods {
    /* Launches it on the calling GPU worker. */
    void (*launch)(struct sw_job *job, char *scratch);
    /* Once it has ended: gives each step its outcome. */
    void (*collect)(struct sw_job *job);
} sw_group_methods;

typedef struct sw_job {
    sw_job_step *steps;
    sw_slot *slots;
    sw_job_array *arrays;
    uint32_t step_count;
    uint32_t slot_count;
    bool has_scratch;
    bool recorded; /* it belongs to a graph, so it is likely to come again */
    sw_placement placement;
    size_t bytes[SW_SIDE_COUNT]; /* that its buffers take on a node */
    double work[SW_SIDE_COUNT];
    double bias[SW_SIDE_COUNT]; /* microseconds to add to its cost */
    sw_model *model;
    struct sw_group *group; /* if it has several steps */
    const sw_group_methods *group_methods;
    struct sw_waves *waves; /* the group's, for a CPU */
    /* Called once it has run, before its successors may start: by its thread on the host, as StarPU's
     * epilogue on a GPU. */
    void (*finished)(struct sw_job *job);
    /* Optional. A group may run several times in one job. Once `has_round` has said that no run is left, none
     * is added. `begin_round` sets the steps' values. */
    bool (*has_round)(struct sw_job *job);
    void (*begin_round)(struct sw_job *job);
    unsigned extra_rounds; /* that are expected after the first */

    /* Set as it runs. Times are in microseconds, from starpu_timing_now(). */
    int worker;
    double start;
    double end;
    unsigned rounds;
    bool failed;
    bool met_marks; /* one of its arrays was marked already */
    bool unrepresentative;
    unsigned transfers_before; /* sw_transfer_count at its start */
    /* No step runs, since the buffer of that number has no memory or, if `lost`, could not get its items. */
    struct {
        size_t bytes; /* 0 if all is well */
        uint32_t buffer;
        bool lost;
    } missing;
    sw_gpu_error gpu_error;
    const sw_outcome *pinned_outcome;
} sw_job;

/* Whether a step is too large for a kernel's parameters, and goes to the start of the scratch memory. */
static inline bool sw_step_is_resident(const sw_step *step)
{
    return step->size > SW_STEP_REF_WORDS * sizeof(uint64_t);
}

bool sw_job_suits(const sw_job *job, const sw_worker *worker);

/* The work of a step whose count and lengths are set. */
double sw_step_work(const sw_codelet *codelet, const sw_step *step, sw_side side);

/* Fills the slots from the arrays as they are now. */
void sw_job_load_slots(sw_job *job);

/* Brings `work` up to date, once the job's inputs are complete. */
void sw_job_estimate(sw_job *job);

/* Microseconds, without transfers: as expected, and as sw_model_best_case() has it. */
double sw_job_expected_time(const sw_job *job, sw_side side);
double sw_job_best_case(const sw_job *job, sw_side side);

/* The first thing that a worker does with a job. Returns the job's scratch memory. */
char *sw_job_enter(sw_job *job, int worker, void *buffers[]);

/* What StarPU calls. */
void sw_job_run_cpu(void *buffers[], void *argument);
void sw_job_launch_gpu(void *buffers[], void *argument);

/* The one StarPU codelet, whose tasks have their job as their argument. Set it up before any is submitted. */
extern struct starpu_codelet sw_job_codelet;
void sw_job_codelet_setup(void);

/* Runs a job on the calling thread, which is that CPU worker or a host callback's. */
void sw_job_run_on_host(sw_job *job, int worker, void *buffers[]);

/* Between two rounds on a GPU: takes in the results of the one that has ended. */
void sw_job_turn_round(sw_job *job);

/* Publishes the lengths, marks and facts of a job that has ended. Its successors must not have started. */
void sw_job_finish(sw_job *job);

#endif
