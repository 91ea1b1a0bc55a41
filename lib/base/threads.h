/* Threads that the library starts after its engine. They block the signals that were blocked when the engine
 * started, as the workers do, and not those of whichever thread first needs them. */
#ifndef SW_BASE_THREADS_H
#define SW_BASE_THREADS_H

#include <pthread.h>

void sw_threads_note_signals(void);

/* As pthread_create(). */
int sw_thread_start(pthread_t *thread, void *(*function)(void *), void *argument);

/* For a thread that another library has started on our behalf. */
void sw_thread_take_signals(void);

#endif
