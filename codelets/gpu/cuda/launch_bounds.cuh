/* As __launch_bounds__, but it asks for no more blocks than a multiprocessor holds, which ptxas would ignore.
 */
#ifndef SW_GPU_CUDA_LAUNCH_BOUNDS_CUH
#define SW_GPU_CUDA_LAUNCH_BOUNDS_CUH

#if !defined __CUDA_ARCH__ || __CUDA_ARCH__ == 750
#define SW_RESIDENT_THREADS 1024
#elif __CUDA_ARCH__ == 860 || __CUDA_ARCH__ == 870 || __CUDA_ARCH__ == 880 || __CUDA_ARCH__ == 890 ||        \
    __CUDA_ARCH__ >= 1100
#define SW_RESIDENT_THREADS 1536
#else
#define SW_RESIDENT_THREADS 2048
#endif
#define SW_LAUNCH_BOUNDS(threads, blocks)                                                                    \
    __launch_bounds__(                                                                                       \
        threads, (threads) * (blocks) <= SW_RESIDENT_THREADS ? (blocks) : SW_RESIDENT_THREADS / (threads))

#endif
