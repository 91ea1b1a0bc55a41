/* Polling, for waits that are shorter than a thread takes to wake. */
#ifndef SW_BASE_SPIN_H
#define SW_BASE_SPIN_H

#include <sched.h>

/* Some microseconds' worth if threads may be sharing cores, and else ten times that. */
extern unsigned sw_turns_before_yielding;

/* One turn of a polling loop, whose count starts as 0. After a while it yields, in case the thread that it
 * waits for needs this core. */
static inline void sw_spin(unsigned *turns)
{
    if (++*turns > sw_turns_before_yielding) {
        sched_yield();
        return;
    }
#if defined __x86_64__
    __builtin_ia32_pause();
#elif defined __aarch64__
    __asm__ volatile("isb");
#endif
}

#endif
