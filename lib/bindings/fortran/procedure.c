#include "lib/bindings/fortran/procedure.h"

#include "codelets/shared/kernel/call.h"
#include "lib/bindings/fortran/glue.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    /* One more tells the host function which procedure it runs. */
    MOST_ARGUMENTS = SW_MAX_PARAMETERS - 1,
    NAME_SIZE = 64,
    CAUSE_SIZE = 256,
    WIDEST_ALIGNMENT = 16
};

typedef struct procedure {
    sw_fortran_kernel base;
    void (*body)(void);
    sw_tile_runner *run;
    size_t count;
    sw_parameter parameters[MOST_ARGUMENTS]; /* with no types */
    char names[MOST_ARGUMENTS][NAME_SIZE];
    char name[NAME_SIZE];
} procedure;

/* A variant: the procedure with the types of one call's arguments. */
typedef struct sw_typed_procedure {
    sw_kernel kernel;
    struct sw_kernel_state *state;
    const procedure *untyped;
    const sw_variant_key *key;
    sw_parameter parameters[SW_MAX_PARAMETERS + 1];
} sw_typed_procedure;

/* The first argument of every call. */
typedef struct header {
    const sw_typed_procedure *procedure;
    int64_t shift; /* of the index */
} header;

static int rank_of(const sw_typed_procedure *typed)
{
    return (int)(typed->kernel.kind - SW_KERNEL_LOOP_1D) + 1;
}

static int64_t iterations(const sw_tile *tile)
{
    return (tile->upper[0] - tile->lower[0] + 1) * (tile->upper[1] - tile->lower[1] + 1);
}

static char *contributions(const sw_tile *tile, size_t at)
{
    const sw_binding *binding = &tile->bindings[at];
    return (char *)binding->data +
           (size_t)(tile->position - binding->first[0]) * tile->procedure->key->arguments[at].size;
}

static void start_contributions(const sw_tile *tile, size_t at)
{
    const size_t size = tile->procedure->key->arguments[at].size;
    const size_t bytes = size * (size_t)iterations(tile);
    char *first = contributions(tile, at);
    memcpy(first, (const char *)tile->bindings[at].data - size, size);
    for (size_t done = size; done < bytes; done *= 2)
        memcpy(first + done, first, sw_min(done, bytes - done));
}

static void run_tile(sw_progress_ *progress, const sw_binding *bindings, int64_t plane, int64_t row_begin,
                     int64_t row_end, int64_t begin, int64_t end, int64_t position)
{
    (void)progress;
    const header *head = bindings->data;
    const procedure *untyped = head->procedure->untyped;
    const sw_tile tile = {{begin + head->shift, row_begin, plane},
                          {end - 1 + head->shift, row_end - 1, plane},
                          position,
                          bindings + 1,
                          head->procedure};
    for (size_t at = 0; at < untyped->count; at++)
        if (untyped->parameters[at].kind == SW_PARAMETER_REDUCE)
            start_contributions(&tile, at);
    untyped->run(untyped->body, &tile);
}

static sw_status make(const sw_fortran_kernel *self, sw_variant *variant)
{
    const procedure *untyped = (const procedure *)self;
    sw_typed_procedure *typed = calloc(1, sizeof *typed);
    if (!typed)
        return SW_FAIL(SW_ERROR_MEMORY, "kernel %s: out of memory", untyped->name);
    typed->untyped = untyped;
    typed->key = &variant->key;
    typed->parameters[0] = (sw_parameter){SW_PARAMETER_VALUE, .name = "sw_header", .text = "char",
                                          .size = sizeof(header), .alignment = _Alignof(header)};
    for (size_t at = 0; at < untyped->count; at++) {
        sw_parameter *parameter = &typed->parameters[at + 1];
        *parameter = untyped->parameters[at];
        parameter->scalar = variant->key.arguments[at].scalar;
        parameter->size = variant->key.arguments[at].size;
        parameter->alignment = parameter->scalar ? sw_scalar_size(parameter->scalar) : WIDEST_ALIGNMENT;
    }
    typed->kernel = (sw_kernel){.kind = variant->key.kind,
                                .name = untyped->name,
                                .parameters = typed->parameters,
                                .body = "{}",
                                .host = (void (*)(void))run_tile,
                                .state = &typed->state,
                                .dialect = SW_DIALECT_NO_TEXT};
    variant->kernel = &typed->kernel;
    return SW_OK;
}

static sw_status note_type(const char *function, const procedure *untyped, size_t at,
                           const sw_argument *argument, sw_variant_key *key)
{
    const bool is_value = untyped->parameters[at].kind == SW_PARAMETER_VALUE;
    if (is_value ? !argument->value || argument->scalar == SW_LIST_SCALAR_ : !argument->array)
        return SW_FAIL(SW_ERROR_ARGUMENT, "%s \"%s\": %s must be %s", function, untyped->name,
                       untyped->names[at], is_value ? "an sw_value" : "the sw_arg of an array");
    sw_array_info info = {.scalar = argument->scalar, .item_size = argument->size};
    sw_range shape = {0};
    if (!is_value) {
        SW_TRY(sw_array_get_info(argument->array, &info));
        SW_TRY(sw_array_get_shape(argument->array, &shape));
    }
    key->arguments[at].size = (uint32_t)sw_min(info.item_size, UINT32_MAX);
    key->arguments[at].scalar = info.scalar;
    key->arguments[at].rank = (uint16_t)shape.rank;
    return SW_OK;
}

static sw_status adapt(const char *function, sw_fortran_kernel *self, sw_fortran_call *call)
{
    const procedure *untyped = (const procedure *)self;
    if (call->count != untyped->count)
        return SW_FAIL(SW_ERROR_ARGUMENT, "%s: kernel %s takes %zu arguments, but was given %zu", function,
                       untyped->name, untyped->count, call->count);
    const int rank = call->range && call->range->rank >= 1 && call->range->rank <= 3 ? call->range->rank : 1;
    sw_variant_key key = {.kind = SW_KERNEL_LOOP_1D + (uint32_t)rank - 1};
    for (size_t at = 0; at < call->count; at++) {
        SW_TRY(note_type(function, untyped, at, &call->arguments[at], &key));
        call->more_arguments[at + 1] = call->arguments[at];
    }
    const sw_variant *variant = NULL;
    SW_TRY(sw_fortran_variant(self, &key, &variant));
    const header head = {(const sw_typed_procedure *)variant->kernel, !call->range};
    _Static_assert(sizeof head <= sizeof call->more_values, "the call has room for it");
    memcpy(call->more_values, &head, sizeof head);
    call->more_arguments[0] = (sw_argument){.value = call->more_values, .size = sizeof head};
    call->kernel = variant->kernel;
    call->arguments = call->more_arguments;
    call->count++;
    return SW_OK;
}

/* Copies the name that comes next, and passes the blanks around it. Returns false if there is none. */
static bool read_name(const char **text, char name[NAME_SIZE])
{
    const char *at = *text + strspn(*text, " ");
    size_t length = 0;
    while (isalnum((unsigned char)at[length]) || at[length] == '_')
        length++;
    if (length == 0 || length >= NAME_SIZE || isdigit((unsigned char)*at))
        return false;
    snprintf(name, NAME_SIZE, "%.*s", (int)length, at);
    *text = at + length + strspn(at + length, " ");
    return true;
}

/* Reads such as `in(x, y)`. Returns false at a mistake. */
static bool read_clause(const char **text, procedure *made)
{
    static const struct {
        const char *word;
        sw_parameter_kind kind;
        int reduction;
    } clauses[] = {{"in", SW_PARAMETER_IN, 0},           {"out", SW_PARAMETER_OUT, 0},
                   {"inout", SW_PARAMETER_INOUT, 0},     {"value", SW_PARAMETER_VALUE, 0},
                   {"sum", SW_PARAMETER_REDUCE, SW_SUM}, {"min", SW_PARAMETER_REDUCE, SW_MIN},
                   {"max", SW_PARAMETER_REDUCE, SW_MAX}};
    char word[NAME_SIZE];
    if (!read_name(text, word) || **text != '(')
        return false;
    size_t c = 0;
    while (strcasecmp(word, clauses[c].word) != 0)
        if (++c == sizeof clauses / sizeof *clauses)
            return false;
    do {
        ++*text;
        if (made->count == MOST_ARGUMENTS || !read_name(text, made->names[made->count]))
            return false;
        made->parameters[made->count] = (sw_parameter){clauses[c].kind, .name = made->names[made->count],
                                                       .text = "char", .reduction = clauses[c].reduction};
        made->count++;
    } while (**text == ',');
    if (**text != ')')
        return false;
    *text += 1 + strspn(*text + 1, ", ");
    return true;
}

static bool are_same(const sw_fortran_kernel *one, const sw_fortran_kernel *other)
{
    const procedure *a = (const procedure *)one;
    const procedure *b = (const procedure *)other;
    bool same = a->body == b->body && a->count == b->count && strcmp(a->name, b->name) == 0;
    for (size_t at = 0; same && at < a->count; at++)
        same = a->parameters[at].kind == b->parameters[at].kind &&
               a->parameters[at].reduction == b->parameters[at].reduction &&
               strcmp(a->names[at], b->names[at]) == 0;
    return same;
}

static sw_status describe(procedure *made, const char *name, const char *clauses)
{
    const char *rest = name;
    if (!read_name(&rest, made->name) || *rest)
        return SW_FAIL(SW_ERROR_ARGUMENT, "sw_kernel_create: \"%s\" is not a name of at most %d characters",
                       name, NAME_SIZE - 1);
    while (*clauses) {
        const char *clause = clauses;
        if (!read_clause(&clauses, made))
            return SW_FAIL(
                SW_ERROR_ARGUMENT,
                "sw_kernel_create: kernel %s has the clause \"%s\"; list at most %d names in in(), out(), "
                "inout(), value(), sum(), min() and max()",
                name, clause, MOST_ARGUMENTS);
    }
    return SW_OK;
}

sw_status sw_fortran_procedure_create(const char *name, const char *clauses, void (*body)(void),
                                      sw_tile_runner *run, const sw_kernel **kernel)
{
    *kernel = NULL;
    procedure *made = malloc(sizeof *made);
    if (!made)
        return SW_FAIL(SW_ERROR_MEMORY, "sw_kernel_create: out of memory");
    *made = (procedure){
        {{.name = made->name, .dialect = SW_DIALECT_FORTRAN}, adapt, .make = make}, body, .run = run};
    const sw_status status = describe(made, name, clauses);
    const sw_fortran_kernel *kept = status == SW_OK ? sw_fortran_keep(&made->base, are_same) : NULL;
    if (kept)
        *kernel = &kept->kernel;
    if (kept != &made->base)
        free(made);
    return status; // NOLINT(clang-analyzer-unix.Malloc): sw_fortran_keep() has it
}

void sw_fortran_tile_fail(const char *cause)
{
    const char *kept = sw_fortran_intern(cause);
    sw_fault_((uintptr_t)(kept ? kept : "out of memory"), SW_FAULT_ASSERTION);
}

SW_PRINTF(1) _Noreturn static void fail(const char *format, ...)
{
    char cause[CAUSE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    sw_fortran_tile_fail(cause);
}

sw_span sw_fortran_tile_span(const sw_tile *tile, int number)
{
    const procedure *untyped = tile->procedure->untyped;
    if (number < 1 || (size_t)number > untyped->count)
        fail("it asks for argument %d, but has %zu", number, untyped->count);
    const size_t at = (size_t)number - 1;
    const size_t size = tile->procedure->key->arguments[at].size;
    const sw_parameter_kind kind = untyped->parameters[at].kind;
    if (kind == SW_PARAMETER_REDUCE)
        return (sw_span){contributions(tile, at), (size_t)iterations(tile), size};
    return (sw_span){tile->bindings[at].data,
                     kind == SW_PARAMETER_VALUE ? 1 : (size_t)tile->bindings[at].length, size};
}

/* The bounds of an argument's items, without those within an item. Returns their rank. */
static int item_bounds(const sw_tile *tile, size_t at, int64_t lower[3], int64_t extents[3])
{
    const sw_parameter_kind kind = tile->procedure->untyped->parameters[at].kind;
    const sw_binding *binding = &tile->bindings[at];
    const int rank =
        kind == SW_PARAMETER_REDUCE ? rank_of(tile->procedure) : tile->procedure->key->arguments[at].rank;
    for (int axis = 0; axis < rank; axis++) {
        lower[axis] = kind == SW_PARAMETER_REDUCE ? tile->lower[axis] : binding->first[rank - 1 - axis];
        extents[axis] = kind == SW_PARAMETER_REDUCE ? tile->upper[axis] - tile->lower[axis] + 1
                                                    : binding->extent[rank - 1 - axis];
    }
    if (rank > 0 || kind == SW_PARAMETER_VALUE)
        return rank;
    lower[0] = 1;
    extents[0] = binding->length;
    return 1;
}

void *sw_fortran_tile_bounds(const sw_tile *tile, int number, sw_scalar scalar, size_t parts, int rank,
                             int64_t *lower, int64_t *extents)
{
    static _Alignas(WIDEST_ALIGNMENT) char nothing[WIDEST_ALIGNMENT];
    const sw_span span = sw_fortran_tile_span(tile, number);
    const sw_parameter *parameter = &tile->procedure->parameters[number];
    const size_t element = parts * sw_scalar_size(scalar);
    const bool is_unsigned_form = scalar <= SW_I64 && parameter->scalar == scalar - SW_I8 + SW_U8;
    if ((parameter->scalar != scalar && !is_unsigned_form) || span.item_size % element != 0)
        fail("it takes %s as %s%s, but was given %s", parameter->name, parts > 1 ? "complex " : "",
             sw_scalar_name(scalar),
             parameter->scalar ? sw_scalar_name(parameter->scalar) : "a derived type");
    const int64_t elements = (int64_t)(span.item_size / element);
    if (rank == 0) {
        if (elements != 1 || span.length != 1 ||
            (parameter->kind != SW_PARAMETER_VALUE && parameter->kind != SW_PARAMETER_IN))
            fail("it takes a copy of %s, which must then be one number that is only read; use a pointer",
                 parameter->name);
        return span.data;
    }

    int64_t item_lower[3];
    int64_t item_extents[3];
    const int item_rank = item_bounds(tile, (size_t)number - 1, item_lower, item_extents);
    const int leading = rank - item_rank;
    if (leading != 1 && (leading != 0 || elements != 1))
        fail("it takes %s with rank %d, but %s has rank %d", parameter->name, rank, parameter->name,
             item_rank + (elements > 1));
    lower[0] = 1;
    extents[0] = elements;
    memcpy(lower + leading, item_lower, (size_t)item_rank * sizeof *lower);
    memcpy(extents + leading, item_extents, (size_t)item_rank * sizeof *extents);
    // An empty array may have no address, and its pointer must still be associated.
    return span.data ? span.data : nothing;
}
