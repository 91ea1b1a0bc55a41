/* All that the source of a fused kernel depends on. Equal bytes give the same kernel.
 *
 * The kernel's first parameter is a block of bytes. It starts with an sw_fused_launch and the core's box, and
 * the recipe has the offsets of the rest. The address of each array follows as a parameter of its own. */
#ifndef SW_FUSION_RECIPE_H
#define SW_FUSION_RECIPE_H

#include "codelets/fusion/analysis.h"
#include "codelets/shared/kernel/program.h"

enum {
    SW_MOST_FUSED_ARRAYS = SW_MOST_PARAMETER_BYTES / sizeof(sw_view)
};

typedef struct sw_recipe_member {
    const sw_kernel *kernel;
    uint64_t reads_from;
    uint32_t values_at; /* a kernel's, from its step's start */
    uint32_t box_at;
    uint32_t step_at;   /* its address, or else a copy */
    uint32_t step_size; /* of such a copy, which lacks the shapes */
    uint8_t kind;       /* an sw_member_kind */
    uint8_t scalar_size;
    uint8_t scalars; /* in an item that is moved */
    uint8_t index_size;
    bool is_core;
    bool reduces;
    bool may_fail;
    bool starts_at_zero;
    uint8_t arrays[SW_MAX_PARAMETERS]; /* by view */
} sw_recipe_member;

typedef struct sw_recipe_array {
    uint16_t shape_at; /* or 0 */
    uint8_t member;    /* one that has it, */
    uint8_t view;      /* as this view */
    /* The joint loop takes its items, and nothing else in the kernel writes them. */
    bool is_restricted;
} sw_recipe_array;

typedef struct sw_recipe {
    uint32_t block_size;
    uint32_t slabs_at; /* two whole boxes for each axis, which make up the rim; or 0 */
    uint16_t threads;  /* in a block, or 0 for any number */
    uint8_t count;
    uint8_t joint_count;
    uint8_t array_count;
    uint8_t rank;
    uint8_t group;
    uint8_t unroll;
    bool is_resident;
    bool is_flexible;
    bool may_fail; /* a joint member */
    bool starts_at_zero;
    sw_recipe_array arrays[SW_MOST_FUSED_ARRAYS];
    sw_recipe_member members[SW_FUSION_MOST_MEMBERS];
} sw_recipe;

void sw_recipe_write(sw_recipe *recipe, const sw_fusion_layout *layout, const sw_step *const *steps,
                     bool is_resident);

/* Set by lib/jit. It gives a recipe's program, or NULL, and has it loaded on all GPUs by another thread. */
extern sw_program *(*sw_recipe_compiler)(const sw_recipe *recipe);

#endif
