/* Compiling fused kernels on a thread of their own, while their steps run one by one. */
#ifndef SW_JIT_BACKGROUND_H
#define SW_JIT_BACKGROUND_H

/* For the engine's start, on the application's thread, and its end. */
void sw_background_start(void);
void sw_background_stop(void);

#endif
