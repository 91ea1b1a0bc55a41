#include "lib/runtime/read.h"

#include "codelets/base/fp_environment.h"
#include "codelets/gpu/gpu.h"
#include "codelets/starpu/disk.h"
#include "codelets/starpu/observer.h"
#include "lib/runtime/array.h"
#include "lib/runtime/await.h"
#include "lib/runtime/handle.h"
#include "lib/runtime/length.h"
#include "lib/runtime/wait.h"

enum {
    MOST_BYTES_UNDER_LOCK = 4096
};

typedef struct range {
    size_t first;
    size_t count;
} range;

static bool lies_within(range wanted, size_t length)
{
    return wanted.count <= length && wanted.first <= length - wanted.count;
}

static bool is_intact(const sw_array *array, unsigned node)
{
    const sw_buffer *buffer = array->is_adopted ? NULL : sw_buffer_on_node(array->handle, node);
    return !buffer || (!buffer->unallocated && !buffer->lost);
}

/* Memory that the array wraps or holds itself is never evicted, and the order lock keeps new writers out. So
 * this needs no acquire, and wakes no worker. Returns false if it cannot serve. */
static bool read_at_home(sw_array *array, range wanted, void *items)
{
    const size_t item_size = array->contents.item_size;
    if (wanted.count == 0 || wanted.count * item_size > MOST_BYTES_UNDER_LOCK || array->is_adopted ||
        array->in_place || array->home != STARPU_MAIN_RAM)
        return false;
    sw_order_lock();
    sw_pending_lock();
    const bool settled =
        array->writes_ended == array->writes_submitted && array->write_acquires == 0 && !array->failure;
    sw_pending_unlock();
    const char *home = array->is_wrapped ? array->wrapped : array->own_items;
    const bool serves = settled && home && array->written && !array->exposed &&
                        lies_within(wanted, array->contents.length) && sw_handle_is_home(array) &&
                        (!array->handle || is_intact(array, STARPU_MAIN_RAM));
    if (serves)
        memmove(items, home + wanted.first * item_size, wanted.count * item_size);
    sw_order_unlock();
    return serves;
}

/* The first node that has the items, or -1. StarPU numbers the host's before the GPUs'. */
static int source_node(const sw_array *array)
{
    int found = -1;
    for (unsigned node = 0; node < starpu_memory_nodes_get_count() && (found < 0 || found == sw_disk_node);
         node++) {
        int valid = 0;
        starpu_data_query_status(array->handle, (int)node, NULL, &valid, NULL);
        if (valid && is_intact(array, node))
            found = (int)node;
    }
    return found;
}

/* StarPU's own copy would also wait for the GPU's other work. */
static sw_status copy_from_gpu(const char *function, int device, void *to, const void *from, size_t bytes)
{
    sw_gpu_error error = sw_gpu.copy(device, to, from, bytes, sw_gpu.thread_stream);
    if (!error)
        error = sw_gpu.synchronize(device, sw_gpu.thread_stream);
    if (error)
        return SW_FAIL(SW_ERROR_DEVICE, "%s: cannot copy from GPU %d: %s", function, device,
                       sw_gpu.error_text(error));
    return SW_OK;
}

static sw_status copy_from(const char *function, const sw_array *array, unsigned node, size_t offset,
                           size_t bytes, void *items)
{
    const struct starpu_vector_interface *replica = starpu_data_get_interface_on_node(array->handle, node);
    if ((int)node == sw_disk_node)
        return sw_disk_read((const sw_extent *)replica->ptr, offset, items, bytes)
                   ? SW_OK
                   : SW_FAIL(SW_ERROR_MEMORY, "%s: the disk did not give the items back", function);
    if (sw_node_place(node) != SW_PLACE_HOST)
        return copy_from_gpu(function, sw_node_place(node), items, sw_buffer_data(replica) + offset, bytes);
    // The application that started StarPU may have given it other kinds of memory.
    if (starpu_node_get_kind(node) == STARPU_CPU_RAM)
        memmove(items, sw_buffer_data(replica) + offset, bytes);
    else
        starpu_interface_copy(replica->dev_handle, replica->offset + offset, node, (uintptr_t)items, 0,
                              STARPU_MAIN_RAM, bytes, NULL);
    return SW_OK;
}

static sw_status read_acquired(const char *function, const sw_array *array, range wanted, void *items)
{
    SW_DEFAULT_FP_ENVIRONMENT();
    if (!lies_within(wanted, array->contents.length))
        return SW_FAIL(SW_ERROR_LENGTH,
                       "%s: the range has %zu items from item %zu on, but the array has length %zu", function,
                       wanted.count, wanted.first, (size_t)array->contents.length);
    if (wanted.count == 0)
        return SW_OK;
    const int node = source_node(array);
    if (node < 0)
        return SW_FAIL(SW_ERROR_MEMORY, "%s: the items were lost when memory or the disk failed", function);
    const size_t item_size = array->contents.item_size;
    const size_t bytes = wanted.count * item_size;
    const sw_observer *observer = node == STARPU_MAIN_RAM || array->in_place ? NULL : sw_current_observer;
    void *token =
        observer ? observer->transfer_begins(&array->contents, (unsigned)node, STARPU_MAIN_RAM, bytes, NULL)
                 : NULL;
    const sw_status status =
        copy_from(function, array, (unsigned)node, wanted.first * item_size, bytes, items);
    if (observer)
        observer->transfer_issued(token, false);
    return status;
}

sw_status sw_read_items(const char *function, sw_array *array, size_t first, size_t count, void *items)
{
    const range wanted = {first, count};
    SW_TRY(sw_thread_may_wait(function));
    SW_TRY(sw_array_catch_up(array));
    if (sw_await_items(array, first, count, items))
        return SW_OK;
    sw_await_array(array, SW_VIEW_READ);
    sw_pending_lock();
    const sw_status waited = sw_array_wait_for_writers(function, array);
    sw_pending_unlock();
    SW_TRY(waited);
    if (read_at_home(array, wanted, items))
        return SW_OK;
    void *unused = NULL;
    SW_TRY(sw_array_acquire_at(function, array, SW_READ, (sw_acquire_target){.node = SW_EVERY_NODE}, true,
                               &unused, NULL));
    const sw_status status = read_acquired(function, array, wanted, items);
    (void)sw_array_release(array);
    return status;
}
