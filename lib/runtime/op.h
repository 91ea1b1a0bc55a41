/* Describing an operation, for submit.h. A public function reads:
 *
 *     sw_op op;
 *     sw_op_begin(&op, queue, __func__, &sw_copy_codelet);
 *     const sw_operand to = sw_op_array(&op, "the destination", dst, SW_WRITE, SW_RULE_SET, 1);
 *     const sw_operand from = sw_op_array(&op, "the source", src, SW_READ, SW_RULE_COUNT, 0);
 *     sw_op_expect_alike(&op, to, from);
 *     return sw_op_submit(&op);
 *
 * The first failed check is remembered, later calls do nothing, and sw_op_submit() returns it, so every
 * sw_op_begin() ends in one sw_op_submit(). Lengths, error marks, aliasing, placement, scratch memory,
 * profiling and recording are all dealt with there. */
#ifndef SW_RUNTIME_OP_H
#define SW_RUNTIME_OP_H

#include "codelets/starpu/job.h"
#include "lib/runtime/label.h"

#include <starweave/array.h>
#include <starweave/queue.h>

/* An array's place in an operation: the number of its view in the step. */
typedef uint32_t sw_operand;

enum {
    SW_OP_INLINE_OPERANDS = 8,
    SW_OP_MAX_VALUES = 40
};

typedef struct sw_op_operand {
    sw_array *array;
    sw_operand_name name;
    sw_view view;
    sw_shape shape; /* if the view has a rank */
    bool in_place;
} sw_op_operand;

typedef struct sw_op_value_piece {
    const void *data;
    const void *origin;
    size_t size;
    size_t offset;
} sw_op_value_piece;

typedef struct sw_op {
    sw_status status;
    sw_queue *queue;
    sw_label label;
    sw_tuning tuning;
    /* These may be set before sw_op_submit(). */
    sw_codelet *codelet;
    sw_model *model; /* default: the codelet's; it must outlive the operation */
    uint64_t count;  /* the loop length, if no operand has SW_RULE_COUNT */
    bool no_cpu;     /* this call cannot run there; if its queue allows nothing else, it is refused */
    bool no_gpu;
    bool carries_step; /* its codelet puts the step among its kernel's parameters itself, whatever its size */
    bool on_host;      /* it runs on a CPU whatever the queue's policy, as a host callback does */
    bool after_queue;  /* it also follows all the earlier work of its queue */

    sw_op_operand *operands;
    uint32_t operand_count;
    uint32_t operand_room;
    uint32_t piece_count;
    size_t values_size;
    sw_op_value_piece pieces[SW_OP_MAX_VALUES];
    sw_op_operand inline_operands[SW_OP_INLINE_OPERANDS];
} sw_op;

/* `function` is the public function's name. This takes up the thread's sw_with() options. */
void sw_op_begin(sw_op *op, sw_queue *queue, const char *function, sw_codelet *codelet);

/* Begins a helper operation of `parent`, with its queue and label. Submit it before its parent. */
void sw_op_begin_helper(sw_op *op, const sw_op *parent, sw_codelet *codelet) SW_PRIVATE(op_begin_helper);

/* Adds the step's next view. SW_WRITE promises to write every item of the new length. The same array may be
 * added again for reading; if it is also written, the step reads a snapshot. */
sw_operand sw_op_array(sw_op *op, const char *noun, sw_array *array, sw_access access, sw_rule rule,
                       uint64_t parameter) SW_PRIVATE(op_array);

/* Adds `count` views, named `noun 0`, `noun 1` and so on, and returns the first. */
sw_operand sw_op_arrays(sw_op *op, const char *noun, sw_array *const *arrays, size_t count, sw_access access,
                        sw_rule rule, uint64_t parameter);

/* Adds a list of indexes (width 1) or of pairs (width 2), whose length is the count. */
sw_operand sw_op_indexes(sw_op *op, sw_array *indexes, size_t width);

/* Adds sw_view_flag bits to an operand. */
void sw_op_flag(sw_op *op, sw_operand operand, unsigned flags);

/* Says that the kernels read this operand correctly even when it is also a destination, so that it needs no
 * snapshot. */
void sw_op_allow_in_place(sw_op *op, sw_operand operand);

/* An operand's types and capacity. After a failed check it is a harmless view of bytes. */
const sw_view *sw_op_view(const sw_op *op, sw_operand operand);

/* The largest power of two, up to 256, that divides the operand's address on every device. */
size_t sw_op_alignment(const sw_op *op, sw_operand operand);

/* Appends `size` bytes to the step's values at the next multiple of `alignment`, and returns their offset.
 * They are read by sw_op_submit(), so `data` must live until then. */
size_t sw_op_value(sw_op *op, const char *noun, const void *data, size_t size, size_t alignment);

/* The same for a copy of a user's value that came from `origin`. A recorded graph follows values by origin;
 * that address is compared, never read. Without one, its bytes enter the signature, so it must have no
 * implicit padding. */
size_t sw_op_copied_value(sw_op *op, const void *data, const void *origin, size_t size, size_t alignment)
    SW_PRIVATE(op_copied_value);

/* Checks that two operands match in scalar and width. */
void sw_op_expect_alike(sw_op *op, sw_operand one, sw_operand other);

/* The same for every operand from `first` on. */
void sw_op_expect_all_alike(sw_op *op, sw_operand first);

/* Fails the operation, unless it has failed already. The text follows its label and a colon. */
SW_PRINTF(3) void sw_op_refuse(sw_op *op, sw_status status, const char *format, ...);

/* Fails it with the status and text of a call that has just returned `status`, unless that is SW_OK. */
void sw_op_check(sw_op *op, sw_status status);

/* The queue's placement, narrowed by what the operation can do. */
sw_placement sw_op_placement(const sw_op *op);

/* Whether the queue's placement lets the operation run on that side. False after a failed check. */
bool sw_op_may_run_on(const sw_op *op, sw_side side);

/* A created array for passing data between an operation and its helpers, or NULL after a failed check.
 * Write it under a rule that sets its length, so that a recorded graph can grow it with the others. Give it
 * to sw_array_destroy() once they are submitted. */
sw_array *sw_op_temporary(sw_op *op, sw_scalar scalar, size_t width, size_t capacity);

#endif
