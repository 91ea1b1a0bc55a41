#include "lib/bindings/fortran/kernel.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static pthread_mutex_t adding = PTHREAD_MUTEX_INITIALIZER;

/* The list only grows, so it is read without the lock. */
static const sw_variant *find(const sw_fortran_kernel *kernel, const sw_variant_key *key)
{
    const sw_variant *variant = kernel->variants;
    while (variant && memcmp(&variant->key, key, sizeof *key) != 0)
        variant = variant->next;
    return variant;
}

static sw_status add(sw_fortran_kernel *kernel, const sw_variant_key *key)
{
    sw_variant *variant = malloc(sizeof *variant);
    if (!variant)
        return SW_FAIL(SW_ERROR_MEMORY, "kernel %s: out of memory", kernel->kernel.name);
    *variant = (sw_variant){.next = kernel->variants, .key = *key};
    const sw_status status = kernel->make(kernel, variant);
    if (status == SW_OK)
        kernel->variants = variant;
    else
        free(variant);
    return status;
}

sw_status sw_fortran_variant(sw_fortran_kernel *kernel, const sw_variant_key *key, const sw_variant **variant)
{
    if ((*variant = find(kernel, key)))
        return SW_OK;
    pthread_mutex_lock(&adding);
    const sw_status status = find(kernel, key) ? SW_OK : add(kernel, key);
    pthread_mutex_unlock(&adding);
    *variant = find(kernel, key);
    return status;
}

sw_fortran_kernel *sw_fortran_keep(sw_fortran_kernel *made,
                                   bool (*are_same)(const sw_fortran_kernel *, const sw_fortran_kernel *))
{
    static sw_fortran_kernel *all;
    pthread_mutex_lock(&adding);
    sw_fortran_kernel *kept = all;
    while (kept && (kept->make != made->make || !are_same(kept, made)))
        kept = kept->next;
    if (!kept) {
        made->next = all;
        kept = all = made;
    }
    pthread_mutex_unlock(&adding);
    return kept;
}

/* The module passes a list as the handles themselves. */
static void convert_lists(sw_fortran_call *call)
{
    for (size_t at = 0; at < call->count && call->count <= SW_MAX_PARAMETERS; at++) {
        const sw_argument given = call->arguments[at];
        if (given.scalar != SW_LIST_SCALAR_)
            continue;
        call->arguments = memmove(call->list_arguments, call->arguments, call->count * sizeof given);
        call->lists[at] = (sw_array_list){given.value, given.size / sizeof(sw_array *)};
        call->list_arguments[at].value = &call->lists[at];
        call->list_arguments[at].size = sizeof *call->lists;
    }
}

static sw_status prepare(const char *function, sw_fortran_call *call, const sw_kernel *kernel,
                         sw_range *range, const sw_argument *arguments, size_t count)
{
    call->kernel = kernel;
    call->range = range;
    call->arguments = arguments;
    call->count = count;
    convert_lists(call);
    if (!kernel || !(kernel->dialect & SW_DIALECT_FORTRAN))
        return SW_OK;
    sw_fortran_kernel *self = (sw_fortran_kernel *)kernel;
    const sw_status status = self->adapt(function, self, call);
    if (status != SW_OK)
        sw_with(NULL, NULL); // a refused operation takes its options with it
    return status;
}

sw_status sw_fortran_for(sw_queue *queue, const sw_kernel *kernel, size_t count, const sw_argument *arguments,
                         size_t argument_count)
{
    sw_fortran_call call;
    SW_TRY(prepare("sw_for", &call, kernel, NULL, arguments, argument_count));
    return sw_for(queue, call.kernel, count, call.arguments, call.count);
}

sw_status sw_fortran_for_each(sw_queue *queue, const sw_kernel *kernel, sw_array *array,
                              const sw_argument *arguments, size_t argument_count)
{
    sw_fortran_call call;
    SW_TRY(prepare("sw_for_each", &call, kernel, NULL, arguments, argument_count));
    return sw_for_each(queue, call.kernel, array, call.arguments, call.count);
}

sw_status sw_fortran_for_range(sw_queue *queue, const sw_kernel *kernel, sw_range range,
                               const sw_argument *arguments, size_t argument_count)
{
    sw_fortran_call call;
    SW_TRY(prepare("sw_for_range", &call, kernel, &range, arguments, argument_count));
    return sw_for_range(queue, call.kernel, range, call.arguments, call.count);
}

sw_status sw_fortran_for_kept(sw_queue *queue, const sw_kernel *setter, sw_selector selector,
                              const sw_argument *arguments, size_t argument_count)
{
    sw_fortran_call call;
    SW_TRY(prepare("sw_for_kept", &call, setter, NULL, arguments, argument_count));
    return sw_for_kept(queue, call.kernel, selector, call.arguments, call.count);
}

/* Making a selector cannot fail, so these leave it to the filter to refuse one that is zeros. */
sw_selector sw_fortran_satisfying(const sw_kernel *predicate, size_t count, const sw_argument *arguments,
                                  size_t argument_count)
{
    sw_fortran_call call;
    return prepare("sw_satisfying", &call, predicate, NULL, arguments, argument_count) == SW_OK
               ? sw_satisfying(call.kernel, count, call.arguments, call.count)
               : (sw_selector){0};
}

sw_selector sw_fortran_satisfying_each(const sw_kernel *predicate, sw_array *array,
                                       const sw_argument *arguments, size_t argument_count)
{
    sw_fortran_call call;
    return prepare("sw_satisfying_each", &call, predicate, NULL, arguments, argument_count) == SW_OK
               ? sw_satisfying_each(call.kernel, array, call.arguments, call.count)
               : (sw_selector){0};
}
