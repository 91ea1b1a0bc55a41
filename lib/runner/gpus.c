#include "lib/runner/gpus.h"

#include "lib/memory/backend.h"
#include "lib/runtime/overrides.h"

#include <pthread.h>
#include <starweave/status.h>
#include <stdio.h>

/* CUDA needs some for itself as it loads kernels, and small arrays are cut from blocks of 32 MiB. */
static const size_t least_free_bytes = (size_t)128 << 20;

typedef struct probe {
    int number;
    size_t free_bytes;
} probe;

static void *measure(void *argument)
{
    probe *gpu = argument;
    if (sw_device_set_current(gpu->number) != SW_OK ||
        sw_device_memory(gpu->number, &gpu->free_bytes, NULL) != SW_OK)
        gpu->free_bytes = 0;
    return NULL;
}

/* Opening a GPU takes a large part of a second, so all are opened at once. */
static void measure_all(probe *probes, int count)
{
    pthread_t threads[SW_MOST_GPUS];
    bool started[SW_MOST_GPUS];
    for (int i = 0; i < count; i++)
        started[i] = pthread_create(&threads[i], NULL, measure, &probes[i]) == 0;
    for (int i = 0; i < count; i++) {
        if (started[i])
            pthread_join(threads[i], NULL);
        else
            (void)sw_device_memory(probes[i].number, &probes[i].free_bytes, NULL);
    }
}

int sw_gpus_list(int *numbers)
{
    const char *reason = NULL;
    const int visible = STARPU_MIN(sw_backend_count(&reason), STARPU_MAXCUDADEVS);
    const char *list = sw_variable("STARPU_WORKERS_CUDAID");
    int count = 0;
    for (; !list && count < visible; count++)
        numbers[count] = count;
    bool seen[SW_MOST_GPUS] = {false};
    for (char *end = NULL; list; list = end) {
        const long number = strtol(list, &end, 10);
        if (end == list)
            break;
        if (number >= 0 && number < visible && !seen[number]) {
            seen[number] = true;
            numbers[count++] = (int)number;
        }
    }
    return count;
}

void sw_gpus_choose(sw_gpus *gpus, int most, const sw_share *share)
{
    const char *reason = NULL;
    const int visible = sw_backend_count(&reason);
    *gpus = (sw_gpus){.visible = visible < STARPU_MAXCUDADEVS ? visible : STARPU_MAXCUDADEVS};
    probe probes[SW_MOST_GPUS];
    int listed[SW_MOST_GPUS] = {0};
    const int candidates = share ? share->gpu_count : sw_gpus_list(listed);
    for (int i = 0; i < candidates; i++)
        probes[i] = (probe){.number = share ? share->gpus[i] : listed[i]};
    const int wanted = most >= 0 && most < candidates ? most : candidates;
    for (int next = 0; next < candidates && gpus->count < wanted;) {
        const int end = STARPU_MIN(candidates, next + wanted - gpus->count);
        measure_all(probes + next, end - next);
        for (; next < end; next++) {
            if (probes[next].free_bytes < least_free_bytes)
                continue;
            gpus->numbers[gpus->count] = probes[next].number;
            gpus->free_bytes[gpus->count++] = probes[next].free_bytes;
        }
    }
    if (visible > 0)
        reason = wanted == 0 ? "STARPU_NCUDA or STARPU_WORKERS_CUDAID leaves out every GPU"
                             : "every GPU was full, or closed to this process, when the runner started";
    snprintf(gpus->reason, sizeof gpus->reason, "%s", reason);
}
