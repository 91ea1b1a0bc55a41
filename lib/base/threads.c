#include "lib/base/threads.h"

#include <signal.h>

static sigset_t blocked;

void sw_threads_note_signals(void)
{
    pthread_sigmask(SIG_SETMASK, NULL, &blocked);
}

int sw_thread_start(pthread_t *thread, void *(*function)(void *), void *argument)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    int error = pthread_attr_setsigmask_np(&attributes, &blocked);
    if (!error)
        error = pthread_create(thread, &attributes, function, argument);
    pthread_attr_destroy(&attributes);
    return error;
}

void sw_thread_take_signals(void)
{
    pthread_sigmask(SIG_SETMASK, &blocked, NULL);
}
