#include "lib/mpi/chore.h"

#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
static pthread_cond_t finished = PTHREAD_COND_INITIALIZER;
static sw_link chores = {&chores, &chores};
static bool running;

void sw_chore_post(sw_chore *chore)
{
    pthread_mutex_lock(&lock);
    sw_list_append(&chores, &chore->link);
    if (!running) {
        running = true;
        while (!sw_list_is_empty(&chores)) {
            sw_chore *next = SW_CONTAINER(sw_list_take_first(&chores), sw_chore, link);
            pthread_mutex_unlock(&lock);
            next->run(next);
            pthread_mutex_lock(&lock);
        }
        running = false;
        pthread_cond_broadcast(&finished);
    }
    pthread_mutex_unlock(&lock);
}

void sw_chore_await(const bool *flag)
{
    pthread_mutex_lock(&lock);
    while (running || !*flag)
        pthread_cond_wait(&finished, &lock);
    pthread_mutex_unlock(&lock);
}
