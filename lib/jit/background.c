#include "lib/jit/background.h"

#include "lib/base/closed.h"
#include "lib/jit/fused_source.h"
#include "lib/jit/programs.h"

#include <pthread.h>
#include <sched.h>
#include <search.h>
#include <signal.h>
#include <starweave/kernel.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    /* A program is never unloaded. */
    MOST_PROGRAMS = 8192,
    /* The program's own threads come first. */
    NICENESS = 10
};

typedef struct build {
    sw_recipe recipe; /* first, so that a recipe can be looked up */
    sw_program *program;
    struct build *next; /* in the queue */
    bool is_queued;
    bool has_failed;
} build;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static void *builds; /* a tree of tsearch() */
static size_t build_count;
static build *queue;
static pthread_t thread;
static bool has_thread;
static atomic_bool is_stopping;
static cpu_set_t processors;
static _Atomic pid_t process;

/* Also for the end of the process, which must not tear the compiler down while it runs. */
void sw_background_stop(void)
{
    if (process != getpid())
        return;
    pthread_mutex_lock(&lock);
    is_stopping = true;
    const bool joins = has_thread;
    has_thread = false;
    for (; queue; queue = queue->next)
        queue->is_queued = false;
    pthread_cond_broadcast(&changed);
    pthread_mutex_unlock(&lock);
    if (joins)
        pthread_join(thread, NULL);
}

/* Returns whether another try would fail too. */
static bool fails_to_build(const build *wanted)
{
    sw_device_unit unit;
    const bool is_written = sw_fused_unit_write(&unit, &wanted->recipe);
    unit.is_abandoned = &is_stopping;
    sw_failure *failure = is_written ? sw_program_build(wanted->program, &unit) : NULL;
    const bool fails = failure && failure->status != SW_ERROR_MEMORY && !is_stopping;
    if (fails && sw_fusing == SW_FUSE_ALWAYS)
        fprintf(stderr, "starweave: cannot fuse: %s\n", failure->text);
    sw_failure_release(failure);
    sw_device_unit_free(&unit);
    return fails;
}

static void *serve(void *unused)
{
    // A worker has started it, and would share its one core.
    (void)sched_setaffinity(0, sizeof processors, &processors);
    (void)setpriority(PRIO_PROCESS, (id_t)gettid(), getpriority(PRIO_PROCESS, (id_t)gettid()) + NICENESS);
    pthread_mutex_lock(&lock);
    for (int served = 0; !is_stopping;) {
        build *next = queue;
        if (!next) {
            pthread_cond_wait(&changed, &lock);
            continue;
        }
        pthread_mutex_unlock(&lock);
        // Handlers run latest first, and the compiler registers its own as it first runs.
        if (served < 2 && atexit(sw_background_stop) == 0)
            served++;
        const bool fails = fails_to_build(next);
        pthread_mutex_lock(&lock);
        next->has_failed = fails;
        next->is_queued = false;
        queue = queue ? next->next : NULL;
        pthread_cond_broadcast(&changed);
    }
    pthread_mutex_unlock(&lock);
    return unused;
}

static bool start_thread(void)
{
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    has_thread = pthread_create(&thread, NULL, serve, NULL) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return has_thread;
}

static int compare_recipes(const void *left, const void *right)
{
    return memcmp(left, right, sizeof(sw_recipe));
}

static build *find_or_add(const sw_recipe *recipe)
{
    build *const *found = (build *const *)tfind(recipe, &builds, compare_recipes);
    if (found || build_count == MOST_PROGRAMS)
        return found ? *found : NULL;
    build *made = calloc(1, sizeof *made);
    if (!made)
        return NULL;
    memcpy(&made->recipe, recipe, sizeof *recipe);
    made->program = sw_program_create();
    if (made->program && tsearch(made, &builds, compare_recipes)) {
        build_count++;
        return made;
    }
    free(made->program);
    free(made);
    return NULL;
}

static void enqueue(build *wanted)
{
    build **end = &queue;
    while (*end)
        end = &(*end)->next;
    *end = wanted;
    wanted->next = NULL;
    wanted->is_queued = true;
    pthread_cond_broadcast(&changed);
}

static sw_program *request(const sw_recipe *recipe)
{
    pthread_mutex_lock(&lock);
    build *wanted = is_stopping ? NULL : find_or_add(recipe);
    if (wanted && !wanted->is_queued && !wanted->has_failed && !sw_program_is_built(wanted->program) &&
        (has_thread || start_thread()))
        enqueue(wanted);
    while (wanted && sw_fusing == SW_FUSE_ALWAYS && wanted->is_queued)
        pthread_cond_wait(&changed, &lock);
    pthread_mutex_unlock(&lock);
    return wanted ? wanted->program : NULL;
}

sw_status sw_fusion_wait(void)
{
    SW_REQUIRE_OPEN(SW_CALL_USES);
    pthread_mutex_lock(&lock);
    while (queue)
        pthread_cond_wait(&changed, &lock);
    pthread_mutex_unlock(&lock);
    return SW_OK;
}

static void stop_with_main_thread(void *unused)
{
    (void)unused;
    sw_background_stop();
}

// NOLINTNEXTLINE(bugprone-reserved-identifier,cert-*): glibc's way to give a thread a destructor
int __cxa_thread_atexit_impl(void (*destructor)(void *), void *object, void *address_in_library);

void sw_background_start(void)
{
    // exit() runs the calling thread's destructors before any handler, even one of the compiler's first run.
    static bool watches_main_thread;
    if (!watches_main_thread && gettid() == getpid())
        watches_main_thread = __cxa_thread_atexit_impl(stop_with_main_thread, NULL, &lock) == 0;
    (void)sched_getaffinity(0, sizeof processors, &processors);
    process = getpid();
    is_stopping = false;
    sw_recipe_compiler = request;
}
