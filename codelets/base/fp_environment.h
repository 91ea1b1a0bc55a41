/* The library and its kernels compute in the default floating-point environment: no traps, rounding to
 * nearest, and subnormal numbers kept. StarPU's schedulers rely on NaNs, and run on the submitting thread. */
#ifndef SW_BASE_FP_ENVIRONMENT_H
#define SW_BASE_FP_ENVIRONMENT_H

#ifdef __x86_64__
#include <fpu_control.h>
#include <stdbool.h>
#include <xmmintrin.h>

/* fegetenv() and fesetenv() would add a tenth to the cost of a submission. */
typedef struct sw_fp_environment {
    unsigned sse;
    fpu_control_t x87;
    unsigned short x87_flags;
} sw_fp_environment;

static inline sw_fp_environment sw_fp_get(void)
{
    sw_fp_environment now = {.sse = _mm_getcsr()};
    _FPU_GETCW(now.x87);
    __asm__ volatile("fnstsw %0" : "=a"(now.x87_flags));
    now.x87_flags &= _MM_EXCEPT_MASK;
    return now;
}

static inline void sw_fp_restore(const sw_fp_environment *saved)
{
    const sw_fp_environment now = sw_fp_get();
    // The x87's flags can only be cleared together. SSE's have the same bits, and fetestexcept() reads both.
    const bool has_raised = now.x87_flags != saved->x87_flags;
    if (has_raised)
        __asm__ volatile("fnclex");
    if (has_raised || now.sse != saved->sse)
        _mm_setcsr(saved->sse | (has_raised ? saved->x87_flags : 0));
    if (now.x87 != saved->x87)
        _FPU_SETCW(saved->x87);
}

/* Sets the default environment, and returns the one that it replaces. */
static inline sw_fp_environment sw_fp_reset(void)
{
    const sw_fp_environment saved = sw_fp_get();
    sw_fp_restore(
        &(sw_fp_environment){_MM_MASK_MASK | (saved.sse & _MM_EXCEPT_MASK), _FPU_DEFAULT, saved.x87_flags});
    return saved;
}

#else
#include <fenv.h>

typedef fenv_t sw_fp_environment;

static inline void sw_fp_restore(const sw_fp_environment *saved)
{
    fesetenv(saved);
}

static inline sw_fp_environment sw_fp_reset(void)
{
    fenv_t saved;
    fegetenv(&saved);
    fesetenv(FE_DFL_ENV);
    return saved;
}
#endif

/* The rest of the enclosing block runs in the default environment, and so do the threads that it starts. The
 * caller then gets its own back, with the exception flags as they were. */
#define SW_DEFAULT_FP_ENVIRONMENT()                                                                          \
    __attribute__((cleanup(sw_fp_restore), unused)) const sw_fp_environment sw_callers_fp = sw_fp_reset()

#endif
