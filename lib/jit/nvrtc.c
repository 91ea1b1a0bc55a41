#include "lib/jit/nvrtc.h"

#include "codelets/base/fp_environment.h"
#include "lib/jit/embedded.h"
#include "lib/jit/translate.h"

#include <cuda.h>
#include <dlfcn.h>
#include <inttypes.h>
#include <limits.h>
#include <nvrtc.h>
#include <stdio.h>
#include <stdlib.h>

#ifndef SW_CUDA_LIBDIR
#define SW_CUDA_LIBDIR "/usr/local/cuda/lib64"
#endif

enum {
    MOST_CAPABILITIES = 256,
    OPTION_SIZE = 32
};

// clang-format off
#define NVRTC_FUNCTIONS(each)                                                                                \
    each(CompileProgram) each(CreateProgram) each(DestroyProgram) each(GetCUBIN) each(GetCUBINSize)          \
    each(GetErrorString) each(GetNumSupportedArchs) each(GetPTX) each(GetPTXSize) each(GetProgramLog)        \
    each(GetProgramLogSize) each(GetSupportedArchs)
// clang-format on
#define DECLARE(function) __typeof__(nvrtc##function) *function;
#define FIND(function) found = found && (compiler->function = dlsym(library, "nvrtc" #function));

typedef struct nvrtc {
    NVRTC_FUNCTIONS(DECLARE)
} nvrtc;

static const char *chosen_library(void)
{
    const char *path = secure_getenv("SW_NVRTC");
    return path ? path : "";
}

static void *open_library(void)
{
    if (*chosen_library())
        return dlopen(chosen_library(), RTLD_LAZY);
    char path[PATH_MAX];
    snprintf(path, sizeof path, SW_CUDA_LIBDIR "/libnvrtc.so.%d", CUDA_VERSION / 1000);
    void *library = dlopen(path + sizeof SW_CUDA_LIBDIR, RTLD_LAZY);
    if (library)
        return library;
    return dlopen(path, RTLD_LAZY);
}

/* The library stays open, so later calls find it at once. */
static bool open_compiler(nvrtc *compiler)
{
    void *library = open_library();
    bool found = library != NULL;
    NVRTC_FUNCTIONS(FIND)
    return found;
}

/* The highest capability, up to `wanted`, that NVRTC compiles for, or 0. */
static int nearest_capability(const nvrtc *compiler, int wanted)
{
    int known[MOST_CAPABILITIES];
    int count = 0;
    if (compiler->GetNumSupportedArchs(&count) != NVRTC_SUCCESS || count > MOST_CAPABILITIES ||
        compiler->GetSupportedArchs(known) != NVRTC_SUCCESS)
        return 0;
    int nearest = 0;
    for (int i = 0; i < count; i++)
        if (known[i] <= wanted && known[i] > nearest)
            nearest = known[i];
    return nearest;
}

static nvrtcResult create_program(const nvrtc *compiler, const sw_device_unit *unit, nvrtcProgram *program)
{
    const char *texts[sw_embedded_count];
    const char *paths[sw_embedded_count];
    for (size_t i = 0; i < sw_embedded_count; i++) {
        texts[i] = sw_embedded_files[i].text;
        paths[i] = sw_embedded_files[i].path;
    }
    return compiler->CreateProgram(program, unit->source, unit->name, (int)sw_embedded_count, texts, paths);
}

static nvrtcResult take_image(const nvrtc *compiler, nvrtcProgram program, bool native, sw_bytes *image)
{
    const nvrtcResult result =
        (native ? compiler->GetCUBINSize : compiler->GetPTXSize)(program, &image->size);
    if (result != NVRTC_SUCCESS)
        return result;
    image->data = malloc(image->size);
    if (!image->data)
        return NVRTC_ERROR_OUT_OF_MEMORY;
    return (native ? compiler->GetCUBIN : compiler->GetPTX)(program, image->data);
}

static sw_failure *explain(const nvrtc *compiler, nvrtcProgram program, nvrtcResult result, const char *name)
{
    size_t size = 0;
    char *log = program && compiler->GetProgramLogSize(program, &size) == NVRTC_SUCCESS ? malloc(size) : NULL;
    const bool has_log = log && size > 1 && compiler->GetProgramLog(program, log) == NVRTC_SUCCESS;
    if (has_log)
        sw_translate_log(log);
    // The last of these is an installation that lacks NVRTC's own library of built-in functions.
    const sw_status status = result == NVRTC_ERROR_OUT_OF_MEMORY               ? SW_ERROR_MEMORY
                             : result == NVRTC_ERROR_BUILTIN_OPERATION_FAILURE ? SW_ERROR_UNAVAILABLE
                                                                               : SW_ERROR_COMPILE;
    sw_failure *failure = sw_failure_create(status, NULL, "NVRTC could not compile kernel %s:\n%s", name,
                                            has_log ? log : compiler->GetErrorString(result));
    free(log);
    return failure;
}

static sw_failure *compile(const sw_device_unit *unit, int capability, sw_bytes *image)
{
    nvrtc compiler;
    if (!open_compiler(&compiler))
        return sw_failure_create(SW_ERROR_UNAVAILABLE, NULL,
                                 "kernel %s needs NVRTC to run on a GPU (SW_NVRTC gives its path): %s",
                                 unit->name, dlerror());
    const int nearest = nearest_capability(&compiler, capability);
    if (nearest == 0)
        return sw_failure_create(SW_ERROR_UNAVAILABLE, NULL, "NVRTC does not compile for capability %d",
                                 capability);
    char target[OPTION_SIZE];
    snprintf(target, sizeof target, "-arch=%s_%d", nearest == capability ? "sm" : "compute", nearest);
    // Warnings would bury the error, and the host's compiler has given its own.
    const char *const options[] = {target, unit->contracts ? "-fmad=true" : "-fmad=false", "-std=c++20",
                                   "-default-device", "-w"};

    nvrtcProgram program = NULL;
    nvrtcResult result = create_program(&compiler, unit, &program);
    if (result == NVRTC_SUCCESS)
        result = compiler.CompileProgram(program, sizeof options / sizeof *options, options);
    if (result == NVRTC_SUCCESS)
        result = take_image(&compiler, program, nearest == capability, image);
    sw_failure *failure = result == NVRTC_SUCCESS ? NULL : explain(&compiler, program, result, unit->name);
    if (program)
        compiler.DestroyProgram(&program);
    return failure;
}

sw_failure *sw_nvrtc_compile(const sw_device_unit *unit, int capability, sw_bytes *image)
{
    SW_DEFAULT_FP_ENVIRONMENT();
    *image = (sw_bytes){0};
    char *key = NULL;
    if (asprintf(&key, "Starweave %s %016" PRIx64 ", CUDA %d %s, capability %d, contraction %d\n%s",
                 PACKAGE_VERSION, sw_embedded_hash(), CUDA_VERSION, chosen_library(), capability,
                 unit->contracts, unit->source) < 0)
        return sw_failure_create(SW_ERROR_MEMORY, NULL, "out of memory");
    sw_failure *failure = NULL;
    if (!sw_cache_load(key, image)) {
        failure = compile(unit, capability, image);
        if (!failure)
            sw_cache_store(key, image);
    }
    free(key);
    return failure;
}
