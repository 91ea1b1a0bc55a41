/* Finding a kernel's program, and building it for the GPUs that lack it. */
#include "lib/jit/programs.h"

#include "codelets/base/fp_environment.h"
#include "codelets/gpu/gpu.h"
#include "codelets/shared/kernel/state.h"
#include "codelets/starpu/workers.h"
#include "lib/jit/cache.h"
#include "lib/jit/embedded.h"
#include "lib/jit/kernel.h"
#include "lib/jit/translate.h"

#include <inttypes.h>
#include <limits.h>
#include <pthread.h>

enum {
    DEFAULT_CAPABILITY = 80
};

/* A kernel's list of these only grows, so it is read without the lock. */
typedef struct sw_build {
    struct sw_build *next;
    const sw_kernel_state *second;
    sw_program *program;
    sw_failure *_Atomic failure; /* kept, since every submission would meet it again */
    char frame[];
} sw_build;

static pthread_mutex_t building = PTHREAD_MUTEX_INITIALIZER;

static sw_failure *no_memory(void)
{
    return sw_failure_create(SW_ERROR_MEMORY, NULL, "out of memory");
}

static sw_failure *compile(const sw_device_unit *unit, int capability, sw_bytes *image)
{
    static const sw_status statuses[] = {[SW_COMPILER_REFUSED] = SW_ERROR_COMPILE,
                                         [SW_COMPILER_UNAVAILABLE] = SW_ERROR_UNAVAILABLE,
                                         [SW_COMPILER_OUT_OF_MEMORY] = SW_ERROR_MEMORY};
    const char *paths[sw_embedded_count];
    const char *texts[sw_embedded_count];
    for (size_t i = 0; i < sw_embedded_count; i++) {
        paths[i] = sw_embedded_files[i].path;
        texts[i] = sw_embedded_files[i].text;
    }
    const sw_gpu_source source = {unit->name, unit->source, unit->contracts,   (int)sw_embedded_count,
                                  paths,      texts,        unit->is_abandoned};
    const sw_compilation outcome = sw_gpu_compiler.compile(&source, capability, &image->data, &image->size);
    if (outcome == SW_COMPILED)
        return NULL;
    if (!image->data)
        return no_memory();
    sw_translate_log(strchrnul(image->data, '\n'));
    return sw_failure_create(statuses[outcome], NULL, "%s", image->data);
}

/* The compiler is opened only when the cache lacks the image. Free its data even after a failure. */
static sw_failure *find_image(const sw_device_unit *unit, int capability, sw_bytes *image)
{
    SW_DEFAULT_FP_ENVIRONMENT();
    *image = (sw_bytes){0};
    char compiler[2 * PATH_MAX];
    sw_gpu_compiler.identify(compiler, sizeof compiler);
    char *key = NULL;
    if (asprintf(&key, "Starweave %s %016" PRIx64 ", %s, capability %d, contraction %d\n%s", PACKAGE_VERSION,
                 sw_embedded_hash(), compiler, capability, unit->contracts, unit->source) < 0)
        return no_memory();
    sw_failure *failure = NULL;
    if (!sw_cache_load(key, image)) {
        failure = compile(unit, capability, image);
        if (!failure)
            sw_cache_store(key, image);
    }
    free(key);
    return failure;
}

static bool lacks(const sw_program *program, const sw_worker *worker)
{
    return worker->side == SW_SIDE_GPU && worker->usable && !sw_program_is_loaded(program, worker->number);
}

/* A GPU that the program is not loaded on, or -1. */
static int first_lacking(const sw_program *program)
{
    for (unsigned id = 0; id < sw_worker_count; id++)
        if (lacks(program, &sw_workers[id]))
            return sw_workers[id].number;
    return -1;
}

static sw_failure *load_for(sw_program *program, const sw_device_unit *unit, int capability)
{
    SW_DEFAULT_FP_ENVIRONMENT(); // a driver compiles an image that is not yet machine code
    sw_bytes image;
    sw_failure *failure = find_image(unit, capability, &image);
    for (const sw_worker *worker = sw_workers; worker < sw_workers + sw_worker_count && !failure; worker++) {
        if (!lacks(program, worker) || sw_gpu.capability(worker->number) != capability)
            continue;
        const char *error = sw_program_load(program, worker->number, image.data, unit->entry);
        if (error)
            failure = sw_failure_create(SW_ERROR_UNAVAILABLE, NULL, "%s could not load kernel %s: %s",
                                        sw_gpu.name, unit->name, error);
    }
    free(image.data);
    return failure;
}

sw_failure *sw_program_build(sw_program *program, const sw_device_unit *unit)
{
    sw_failure *failure = NULL;
    for (int device; !failure && (device = first_lacking(program)) >= 0;)
        failure = load_for(program, unit, sw_gpu.capability(device));
    return failure;
}

bool sw_program_is_built(const sw_program *program)
{
    return first_lacking(program) < 0;
}

static sw_build *find_build(const sw_kernel *kernel, const sw_kernel *second, const char *frame)
{
    const sw_kernel_state *wanted = second ? sw_state_of(second) : NULL;
    sw_build *build = sw_state_of(kernel)->builds;
    while (build && (build->second != wanted || strcmp(build->frame, frame) != 0))
        build = build->next;
    return build;
}

static sw_build *add_build(const sw_kernel *kernel, const sw_kernel *second, const char *frame)
{
    const size_t frame_size = strlen(frame) + 1;
    sw_build *build = calloc(1, sizeof *build + frame_size);
    if (!build || !(build->program = sw_program_create())) {
        free(build);
        return NULL;
    }
    memcpy(build->frame, frame, frame_size);
    build->second = second ? sw_state_of(second) : NULL;
    build->next = sw_state_of(kernel)->builds;
    sw_state_of(kernel)->builds = build;
    return build;
}

static void complete(sw_build *build, const sw_kernel *kernel, const sw_kernel *second)
{
    sw_device_unit unit;
    sw_failure *failure = sw_device_unit_write(&unit, kernel, second, build->frame)
                              ? sw_program_build(build->program, &unit)
                              : no_memory();
    sw_device_unit_free(&unit);
    if (failure && failure->status == SW_ERROR_MEMORY)
        sw_failure_release(failure);
    else
        build->failure = failure;
}

static bool is_settled(const sw_build *build)
{
    return build && (build->failure || sw_program_is_built(build->program));
}

/* NULL without memory. */
static const sw_build *settle(const sw_kernel *kernel, const sw_kernel *second, const char *frame)
{
    sw_build *build = find_build(kernel, second, frame);
    if (is_settled(build))
        return build;
    pthread_mutex_lock(&building);
    build = find_build(kernel, second, frame);
    if (!build)
        build = add_build(kernel, second, frame);
    if (build && !is_settled(build))
        complete(build, kernel, second);
    pthread_mutex_unlock(&building);
    return is_settled(build) ? build : NULL;
}

sw_program *sw_op_program(sw_op *op, const sw_kernel *kernel, const sw_kernel *second, const char *frame)
{
    if (!sw_op_may_run_on(op, SW_SIDE_GPU))
        return NULL;
    const sw_build *build = settle(kernel, second, frame);
    const sw_failure *failure = build ? build->failure : NULL;
    if (build && !failure)
        return build->program;
    if (!build)
        sw_op_refuse(op, SW_ERROR_MEMORY, "out of memory");
    else if (failure->status == SW_ERROR_UNAVAILABLE && sw_op_may_run_on(op, SW_SIDE_CPU))
        op->no_gpu = true;
    else
        sw_op_refuse(op, failure->status, "%s", failure->text);
    return NULL;
}

static sw_failure *compile_for(const sw_device_unit *unit, int capability)
{
    sw_bytes image;
    sw_failure *failure = find_image(unit, capability, &image);
    free(image.data);
    return failure;
}

static sw_failure *compile_for_usual(const sw_device_unit *unit)
{
    if (!sw_gpu_compiler.usual_capability)
        return compile_for(unit, DEFAULT_CAPABILITY);
    sw_failure *failure = NULL;
    for (int number = 0; !failure && sw_gpu_compiler.usual_capability(number); number++)
        failure = compile_for(unit, sw_gpu_compiler.usual_capability(number));
    return failure;
}

static sw_failure *compile_for_visible(const sw_device_unit *unit)
{
    const int count = sw_gpu.recount();
    if (count == 0)
        return compile_for_usual(unit);
    sw_failure *failure = NULL;
    for (int device = 0; device < count && !failure; device++)
        if (device == 0 || sw_gpu.capability(device) != sw_gpu.capability(device - 1))
            failure = compile_for(unit, sw_gpu.capability(device));
    return failure;
}

sw_status sw_kernel_compile_in(const char *function, const sw_kernel *kernel, const sw_kernel *second,
                               const char *frame, int capability)
{
    if (!sw_gpu_compiler.compile)
        return SW_FAIL(SW_ERROR_UNAVAILABLE, "%s: this build of Starweave has no compiler for GPUs",
                       function);
    if (capability < 0)
        return SW_FAIL(SW_ERROR_ARGUMENT, "%s: capability is negative", function);
    sw_device_unit unit = {0};
    sw_failure *failure = sw_kernel_adopt(kernel);
    if (!failure && second)
        failure = sw_kernel_adopt(second);
    if (!failure && !sw_device_unit_write(&unit, kernel, second, frame))
        failure = no_memory();
    if (!failure)
        failure = capability ? compile_for(&unit, capability) : compile_for_visible(&unit);
    sw_device_unit_free(&unit);
    return sw_failure_return(function, failure);
}
