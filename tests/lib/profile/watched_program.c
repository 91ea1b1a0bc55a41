/* A program that knows nothing of traces, and ends with its runner alive. With NVTX_INJECTION64_PATH set to
 * "", which to dlopen() is the program itself, it is also an NVTX tool that prints the ranges. */
#include <starweave.h>
#include <stdlib.h>

#ifdef SW_WITH_CUDA
#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>

static int push(const char *name)
{
    return printf("push %s\n", name);
}

static int pop(void)
{
    return puts("pop");
}

SW_API int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t get_table);
int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t get_table)
{
    const NvtxExportTableCallbacks *callbacks = get_table(NVTX_ETID_CALLBACKS);
    NvtxFunctionTable table = NULL;
    unsigned size = 0;
    if (!callbacks->GetModuleFunctionTable(NVTX_CB_MODULE_CORE, &table, &size))
        return 0;
    *table[NVTX_CBID_CORE_RangePushA] = (NvtxFunctionPointer)push;
    *table[NVTX_CBID_CORE_RangePop] = (NvtxFunctionPointer)pop;
    return 1;
}
#endif

static sw_status run(void)
{
    static sw_runner *runner;
    sw_queue *queue = NULL;
    sw_array *array = NULL;
    SW_TRY(sw_runner_create(NULL, &runner));
    SW_TRY(sw_queue_create(runner, NULL, &queue));
    SW_TRY(sw_array_create(runner, SW_I32, 1, 1000, &array));
    SW_TRY(sw_fill(SW_NAMED(queue, "</script>\xff"), array, &(int32_t){1}));
    SW_TRY(sw_fill(queue, array, &(int32_t){2}));
    sw_graph *graph = NULL;
    SW_TRY(sw_graph_begin(queue, &graph));
    SW_TRY(sw_fill(SW_NAMED(queue, "inner"), array, &(int32_t){3}));
    SW_TRY(sw_iota(queue, array, NULL, NULL));
    SW_TRY(sw_graph_end(graph));
    SW_TRY(sw_graph_launch(queue, graph));
    return sw_queue_wait(queue);
}

int main(void)
{
    if (run() == SW_OK)
        return EXIT_SUCCESS;
    fprintf(stderr, "%s\n", sw_last_error());
    return EXIT_FAILURE;
}
