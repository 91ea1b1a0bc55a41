#include "tests/random/world.h"

#include <stdio.h>

enum {
    MOST_MOVES = 128,
    MOST_ARRAYS = 1024,
    STORY_SIZE = 2048
};

static struct {
    const char *name;
    move_function *move;
} moves[MOST_MOVES];
static size_t move_count;

static model arrays[MOST_ARRAYS];
static size_t array_count;
static size_t largest_bytes;
static bool allows_views;
static char story[STORY_SIZE];

void world_register(const char *name, move_function *move)
{
    if (move_count == MOST_MOVES)
        abort();
    // In order of name, so that a seed means the same whatever the link order.
    size_t at = move_count++;
    for (; at > 0 && strcmp(moves[at - 1].name, name) > 0; at--)
        moves[at] = moves[at - 1];
    moves[at].name = name;
    moves[at].move = move;
}

static uint64_t setting(const char *variable, uint64_t otherwise)
{
    const char *value = getenv(variable);
    return value ? strtoull(value, NULL, 10) : otherwise;
}

void world_reset(void)
{
    array_count = 0;
    allows_views = false;
    *story = '\0';
    // Most worlds are small, for speed. The large ones reach the paths that share work among threads.
    largest_bytes = random_below(setting("SW_TEST_LARGE_EVERY", 4)) ? 64 << 10 : 2 << 20;
}

size_t random_length(size_t item_size)
{
    int powers = 0;
    while ((size_t)2 << powers <= largest_bytes / item_size)
        powers++;
    const size_t power = (size_t)1 << (random_below(2) ? powers - (int)random_below(powers < 3 ? 1 : 3)
                                                       : (int)random_below(powers + 1));
    switch (random_below(10)) {
    case 0:
        return random_below(2);
    case 1:
    case 2:
        return power / 2 + random_below(power);
    default:
        return power - 1 + random_below(3);
    }
}

sw_scalar random_scalar(void)
{
    return (sw_scalar)(SW_I8 + random_below(SW_F64));
}

static size_t random_width(void)
{
    static const size_t widths[] = {1, 1, 1, 1, 1, 1, 2, 2, 3, 3, 4, 5, 7, 8, 9, 16, 24, 25, 33, 130, 1027};
    return widths[random_below(COUNT_OF(widths))];
}

static sw_array *make_array(const model *made)
{
    sw_array *array = NULL;
    if (random_below(2)) {
        char *memory = (char *)test_alloc((made->capacity + 1) * made->item_size + 64) +
                       random_below(8) * sw_scalar_size(made->scalar);
        OK(sw_array_wrap(runner, memory, made->scalar, made->width, made->capacity, &array));
    } else {
        array = new_array(made->scalar, made->width, made->capacity);
    }
    void *data = NULL;
    OK(sw_array_acquire(array, SW_WRITE, &data, NULL));
    memcpy(data, made->items, made->length * made->item_size);
    OK(sw_array_release_length(array, made->length));
    return array;
}

model *world_add(sw_scalar scalar, size_t width, size_t length, size_t capacity, const void *items)
{
    if (array_count == MOST_ARRAYS)
        abort();
    model *made = &arrays[array_count++];
    const size_t least = capacity > length ? capacity : length;
    *made = (model){.scalar = scalar,
                    .width = width,
                    .item_size = width * sw_scalar_size(scalar),
                    .capacity = least + (random_below(2) ? random_below(least + 2) : 0),
                    .length = length};
    made->items = random_bytes(made->capacity * made->item_size);
    if (items)
        memcpy(made->items, items, length * made->item_size);
    made->array = make_array(made);
    made->first = snapshot(made);
    return made;
}

typedef bool model_test(const model *candidate, const model *wanted);

/* Three times in four, a random one of the arrays that pass. */
static model *pick(model_test *passes, const model *wanted)
{
    model *picked = NULL;
    size_t passed = 0;
    for (model *candidate = arrays; candidate < arrays + array_count; candidate++)
        if (candidate->shape.rank == (wanted ? wanted->shape.rank : 0) && passes(candidate, wanted) &&
            random_below(++passed) == 0)
            picked = candidate;
    return random_below(4) ? picked : NULL;
}

static bool is_anything(const model *candidate, const model *wanted)
{
    (void)wanted;
    return candidate->length * candidate->item_size <= 2 * largest_bytes;
}

model *world_any(void)
{
    model *picked = pick(is_anything, NULL);
    if (picked)
        return picked;
    const sw_scalar scalar = random_scalar();
    const size_t width = random_width();
    return world_add(scalar, width, random_length(width * sw_scalar_size(scalar)), 0, NULL);
}

static bool has_room(const model *candidate, const model *wanted)
{
    return candidate->scalar == wanted->scalar && candidate->width == wanted->width &&
           candidate->capacity >= wanted->capacity;
}

model *world_with_room(sw_scalar scalar, size_t width, size_t capacity)
{
    model *picked = pick(has_room, &(model){.scalar = scalar, .width = width, .capacity = capacity});
    return picked ? picked
                  : world_add(scalar, width, random_length(width * sw_scalar_size(scalar)), capacity, NULL);
}

static bool has_length(const model *candidate, const model *wanted)
{
    return has_room(candidate, wanted) && candidate->length == wanted->length;
}

model *world_with_length(sw_scalar scalar, size_t width, size_t length)
{
    model *picked = pick(has_length, &(model){.scalar = scalar, .width = width, .length = length});
    return picked ? picked : world_add(scalar, width, length, 0, NULL);
}

model *world_add_shaped(sw_range shape)
{
    size_t length = 1;
    for (int axis = 0; axis < shape.rank; axis++)
        length *= (size_t)(shape.end[axis] - shape.begin[axis]);
    model *made = world_add(SW_U32, 1, length, 0, NULL);
    OK(sw_array_set_shape(made->array, shape));
    made->shape = shape;
    made->first = snapshot(made);
    return made;
}

void world_allow_views(void)
{
    allows_views = true;
}

model *world_view(model *array, size_t first, size_t count)
{
    const sw_range shape = sw_range_1d(0, (int64_t)count);
    if (!allows_views)
        return world_add_shaped(shape);
    if (array_count == MOST_ARRAYS)
        abort();
    model *view = &arrays[array_count++];
    *view = *array;
    view->items = item_at(array, first);
    view->length = view->capacity = count;
    view->shape = shape;
    OK(sw_array_set_resident(array->array, true));
    OK(sw_array_view(array->array, first, count, &view->array));
    return view;
}

model *world_with_shape(int rank)
{
    sw_range shape = {.rank = rank};
    model *picked = pick(is_anything, &(model){.shape = shape});
    if (picked)
        return picked;
    size_t left = random_length(sizeof(uint32_t));
    for (int axis = rank; axis-- > 0;) {
        const size_t extent = 3 + (axis == 0 ? left : random_below(left < 300 ? left : 300));
        left /= extent;
        shape.begin[axis] = (int64_t)random_below(8) - 4;
        shape.end[axis] = shape.begin[axis] + (int64_t)extent;
    }
    return world_add_shaped(shape);
}

size_t index_at(const model *list, size_t at)
{
    const size_t stored = sw_scalar_size(list->scalar) == 8 ? ((const uint64_t *)list->items)[at]
                          : list->scalar == SW_I32          ? (size_t)((const int32_t *)list->items)[at]
                                                            : ((const uint32_t *)list->items)[at];
    return stored - (size_t)list->base;
}

void set_index(model *list, size_t at, size_t index)
{
    if (sw_scalar_size(list->scalar) == 8)
        ((uint64_t *)list->items)[at] = index + (size_t)list->base;
    else
        ((uint32_t *)list->items)[at] = (uint32_t)(index + (size_t)list->base);
}

/* The wanted capacity stands for the limit. */
static bool lists_indexes(const model *candidate, const model *wanted)
{
    if (candidate->width != 1 || candidate->scalar >= SW_F32 || candidate->item_size < 4 ||
        (wanted->length == SIZE_MAX ? candidate->length > 2 * wanted->capacity
                                    : candidate->length != wanted->length))
        return false;
    for (size_t at = 0; at < candidate->length; at++)
        if (index_at(candidate, at) >= wanted->capacity)
            return false;
    return true;
}

static void write_indexes(model *list, size_t limit)
{
    const size_t length = list->length;
    const size_t form = length <= limit ? random_below(6) : 3 + random_below(3);
    const size_t start = length <= limit ? random_below(limit - length + 1) : 0;
    const size_t few = 1 + random_below(limit < 20 ? limit : 20);
    for (size_t at = 0; at < length; at++) {
        const size_t spread = at * limit / length;
        const size_t forms[] = {start + at,
                                spread,
                                spread,
                                random_below(limit),
                                random_below(few),
                                (spread + random_below(50)) % limit};
        set_index(list, at, forms[form]);
    }
    for (size_t at = 1; form == 2 && at < length; at++) {
        const size_t other = random_below(at + 1);
        const size_t held = index_at(list, at);
        set_index(list, at, index_at(list, other));
        set_index(list, other, held);
    }
}

model *world_indexes(size_t length, size_t limit)
{
    model *list = pick(lists_indexes, &(model){.length = limit ? length : 0, .capacity = limit});
    if (!list) {
        static const sw_scalar scalars[] = {SW_I32, SW_U32, SW_I64, SW_U64};
        if (length == SIZE_MAX)
            length = random_below(2) ? limit : random_below(2 * limit);
        model draft = {
            .scalar = scalars[random_below(4)], .length = limit ? length : 0, .base = random_below(4) == 0};
        draft.items = test_alloc(draft.length * sizeof(uint64_t));
        write_indexes(&draft, limit);
        list = world_add(draft.scalar, 1, draft.length, 0, draft.items);
        list->base = draft.base;
        OK(sw_array_set_index_base(list->array, list->base));
    }
    return list;
}

model *snapshot(const model *array)
{
    model *copy = test_alloc(sizeof *copy);
    *copy = *array;
    copy->items = test_alloc(array->length * array->item_size);
    memcpy(copy->items, array->items, array->length * array->item_size);
    return copy;
}

void world_make_move(sw_queue *on)
{
    const char *only = getenv("SW_TEST_MOVE");
    size_t chosen = random_below(move_count);
    for (size_t tries = 0; only && tries < move_count && !strstr(moves[chosen].name, only); tries++)
        chosen = (chosen + 1) % move_count;
    const size_t used = strlen(story);
    snprintf(story + used, sizeof story - used, " %s", moves[chosen].name);
    moves[chosen].move(on);
}

void world_check(uint64_t seed)
{
    for (size_t i = 0; i < array_count; i++) {
        char name[STORY_SIZE + 64];
        snprintf(name, sizeof name, "SW_TEST_SEED=%llu, after%s: array %zu", (unsigned long long)seed, story,
                 i);
        test_expect_items(arrays[i].array, arrays[i].items, arrays[i].length, name, __FILE__, __LINE__);
    }
}

void world_check_a_range(uint64_t seed)
{
    const model *array = &arrays[random_below(array_count)];
    const size_t first = random_below(array->length + 1);
    const size_t count = random_below(2) ? first < array->length : random_below(array->length - first + 1);
    void *items = test_alloc(count * array->item_size);
    OK(sw_array_read(array->array, first, count, items));
    ck_assert_msg(memcmp(items, item_at(array, first), count * array->item_size) == 0,
                  "SW_TEST_SEED=%llu, after%s: a read of array %td", (unsigned long long)seed, story,
                  array - arrays);
}

size_t world_arrays(model **all)
{
    *all = arrays;
    return array_count;
}

void world_run_seeds(void (*run)(uint64_t seed), uint64_t first, uint64_t count)
{
    first = setting("SW_TEST_SEED", first);
    for (uint64_t seed = first; seed < first + setting("SW_TEST_GRAPHS", count); seed++) {
        run(seed);
        test_close_runner();
        test_open_runner();
        test_note_progress();
    }
}
