/* Allocating, freeing and copying memory of each kind. */
#include "lib/base/closed.h"
#include "lib/memory/device.h"
#include "lib/runtime/array.h"

#include <pthread.h>
#include <search.h>

enum {
    ALIGNMENT = 256
};

typedef struct allocation {
    void *data;
    size_t bytes;
    sw_memory_kind kind;
    int device;
} allocation;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *allocations;

static int compare_addresses(const void *one, const void *other)
{
    const uintptr_t a = (uintptr_t)((const allocation *)one)->data;
    const uintptr_t b = (uintptr_t)((const allocation *)other)->data;
    return (a > b) - (a < b);
}

static sw_status obtain(const char *function, allocation *wanted)
{
    const sw_status status = wanted->kind != SW_MEMORY_HOST
                                 ? sw_device_report(function, sw_gpu.allocate(wanted->device, wanted->kind,
                                                                              wanted->bytes, &wanted->data))
                             : posix_memalign(&wanted->data, ALIGNMENT, wanted->bytes) == 0 ? SW_OK
                                                                                            : SW_ERROR_MEMORY;
    if (status == SW_ERROR_MEMORY)
        return SW_FAIL(status, "%s: there is no room for %zu bytes of %s memory", function, wanted->bytes,
                       sw_memory_kind_name(wanted->kind));
    return status;
}

static sw_status give_back(const char *function, const allocation *held)
{
    if (held->kind != SW_MEMORY_HOST)
        return sw_device_report(function, sw_gpu.free(held->device, held->kind, held->data));
    free(held->data);
    return SW_OK;
}

static bool remember(const allocation *made)
{
    allocation *record = malloc(sizeof *record);
    if (!record)
        return false;
    *record = *made;
    pthread_mutex_lock(&lock);
    allocation *const *found = tsearch(record, &allocations, compare_addresses);
    // An address that is known already was freed behind this library's back.
    const bool is_new = found && *found == record;
    if (found && !is_new)
        **found = *made;
    pthread_mutex_unlock(&lock);
    if (!is_new)
        free(record);
    return found != NULL; // NOLINT(clang-analyzer-unix.Malloc): the tree keeps a new record
}

sw_status sw_memory_allocate(sw_memory_kind kind, int device, size_t bytes, void **data)
{
    SW_REQUIRE(data);
    *data = NULL;
    SW_REQUIRE_OPEN(SW_CALL_USES);
    if ((unsigned)kind > SW_MEMORY_MANAGED)
        return SW_FAIL(SW_ERROR_ARGUMENT, "%s: unknown kind of memory %d", __func__, (int)kind);
    if (kind != SW_MEMORY_HOST)
        SW_TRY(sw_device_check(__func__, kind == SW_MEMORY_PINNED ? 0 : device));
    if (bytes == 0)
        return SW_OK;
    if (bytes > PTRDIFF_MAX)
        return SW_FAIL(SW_ERROR_MEMORY, "%s: there is no room for %zu bytes in any memory", __func__, bytes);

    allocation made = {
        .bytes = bytes, .kind = kind, .device = kind == SW_MEMORY_PINNED ? SW_ANY_GPU : device};
    SW_TRY(obtain(__func__, &made));
    if (!remember(&made)) {
        (void)give_back(__func__, &made);
        return SW_FAIL(SW_ERROR_MEMORY, "%s: out of memory", __func__);
    }
    *data = made.data;
    return SW_OK;
}

/* Takes an allocation's record out of the tree, if it may be freed. */
static sw_status forget(const char *function, allocation *wanted)
{
    allocation *const *found = tfind(wanted, &allocations, compare_addresses);
    if (!found)
        return SW_FAIL(SW_ERROR_ARGUMENT, "%s: %p did not come from sw_memory_allocate, or is freed already",
                       function, wanted->data);
    allocation *record = *found;
    if (sw_range_is_wrapped(record->data, record->bytes))
        return SW_FAIL(SW_ERROR_STATE, "%s: an array still wraps this memory; destroy it first", function);
    *wanted = *record;
    tdelete(wanted, &allocations, compare_addresses);
    free(record);
    return SW_OK;
}

sw_status sw_memory_free(void *data)
{
    if (!data)
        return SW_OK;
    SW_REQUIRE_OPEN(SW_CALL_ENDS);
    allocation held = {.data = data};
    pthread_mutex_lock(&lock);
    const sw_status status = forget(__func__, &held);
    pthread_mutex_unlock(&lock);
    return status == SW_OK ? give_back(__func__, &held) : status;
}

sw_status sw_memory_copy(void *dst, const void *src, size_t bytes)
{
    if (bytes == 0)
        return SW_OK;
    sw_pointer_info to;
    sw_pointer_info from;
    SW_TRY(sw_range_describe(__func__, "dst", dst, bytes, &to));
    SW_TRY(sw_range_describe(__func__, "src", src, bytes, &from));
    if ((uintptr_t)dst < (uintptr_t)src + bytes && (uintptr_t)src < (uintptr_t)dst + bytes)
        return SW_FAIL(SW_ERROR_ARGUMENT, "%s: dst and src overlap", __func__);
    const int device = to.device != SW_HOST ? to.device : from.device;
    if (device == SW_HOST) {
        memcpy(dst, src, bytes);
        return SW_OK;
    }
    SW_TRY(sw_device_report(__func__, sw_gpu.copy(device, dst, src, bytes, sw_gpu.thread_stream)));
    return sw_device_report(__func__, sw_gpu.synchronize(device, sw_gpu.thread_stream));
}
