/* The random-graph test. A world is a set of arrays, each beside a plain sequential model of it. A move
 * picks arrays, submits one operation, and does the same to their models. No move waits, and none may fail.
 */
#ifndef SW_TESTS_WORLD_H
#define SW_TESTS_WORLD_H

#include "tests/support/harness.h"

typedef struct model {
    sw_array *array;
    sw_scalar scalar;
    size_t width;
    size_t item_size;
    size_t capacity;
    size_t length;
    char *items;
    int base; /* of its indexes */
    sw_range shape;
    const struct model *first; /* as it was made */
} model;

typedef void move_function(sw_queue *on);
void world_register(const char *name, move_function *move);

/* MOVE(gather) { ... } adds a move, whose body sees its queue as `on`. */
#define MOVE(name)                                                                                           \
    static void name##_move(sw_queue *on);                                                                   \
    __attribute__((constructor)) static void name##_register(void)                                           \
    {                                                                                                        \
        world_register(#name, name##_move);                                                                  \
    }                                                                                                        \
    static void name##_move(sw_queue *on)

/* 0, 1, or a length at or near a power of two, small enough for items of this size. */
size_t random_length(size_t item_size);
sw_scalar random_scalar(void);

/* A new array that holds `length` of these items, or random bytes for NULL. It may be wrapped, at any
 * alignment, or created, and has at least `capacity` room. */
model *world_add(sw_scalar scalar, size_t width, size_t length, size_t capacity, const void *items);

/* An array of any type, most often one that earlier moves have used. */
model *world_any(void);

/* Likewise, with this type and at least this capacity. It may be an array that the move has picked already.
 */
model *world_with_room(sw_scalar scalar, size_t width, size_t capacity);

/* Likewise, with exactly this length. */
model *world_with_length(sw_scalar scalar, size_t width, size_t length);

/* Likewise, of SW_U32 with a shape of this rank, whose extents are at least 3. The others give no such array,
 * since their moves may change a length. */
model *world_with_shape(int rank);

/* A new one with that shape, and random items. */
model *world_add_shaped(sw_range shape);

/* A view of a part of such an array, whose model shares its items. A graph cannot hold overlapping arrays, so
 * unless world_allow_views() has been called since the reset, it is an array of its own. */
model *world_view(model *array, size_t first, size_t count);
void world_allow_views(void);

/* A list of `length` indexes below `limit`, of any index type and base: a run, ascending, shuffled or with
 * repeats. It may be an earlier move's result. It is empty if `limit` is 0; SIZE_MAX picks the length. */
model *world_indexes(size_t length, size_t limit);

/* An index entry, counted from 0. For pairs, `at` counts scalars. */
size_t index_at(const model *list, size_t at);
void set_index(model *list, size_t at, size_t index);

static inline char *item_at(const model *array, size_t at)
{
    return array->items + at * array->item_size;
}

/* A copy that later changes leave alone. Take one of each input, which may also be an output. */
model *snapshot(const model *array);

/* For the test itself. */
void world_reset(void);
void world_make_move(sw_queue *on);
void world_check(uint64_t seed);
/* Reads a random range of a random array, which waits for its writers alone. */
void world_check_a_range(uint64_t seed);
size_t world_arrays(model **all);

/* How many graphs to make, and from which seed on: SW_TEST_GRAPHS and SW_TEST_SEED, or else these. Each gets
 * a runner of its own. */
void world_run_seeds(void (*run)(uint64_t seed), uint64_t first, uint64_t count);

#endif
