/** @file
 * The GPUs that this process can see, numbered from 0 as CUDA numbers them. Nothing here needs a runner.
 * A wrong device number gives SW_ERROR_UNAVAILABLE, with the reason where there is no GPU at all.
 */
#ifndef STARWEAVE_DEVICE_H
#define STARWEAVE_DEVICE_H

#include <starweave/status.h>

SW_BEGIN_DECLS

/** What does not change about a GPU. Sizes are in bytes. */
typedef struct sw_device_info {
    char name[256];                          /**< Such as "NVIDIA H100 80GB HBM3". */
    char uuid[48];                           /**< "GPU-" and 36 characters, as `nvidia-smi -L` prints it. */
    char pci_address[24];                    /**< Domain, bus, device and function: "0000:3b:00.0". */
    int compute_capability;                  /**< Ten times the major number plus the minor, such as 90. */
    int multiprocessors;                     /**< Streaming multiprocessors. */
    int warp_size;                           /**< Threads per warp. */
    int max_block_size;                      /**< Threads per block. */
    size_t shared_memory_per_block;          /**< What any kernel may use. */
    size_t shared_memory_per_block_opt_in;   /**< What a kernel may use if it asks. */
    size_t shared_memory_per_multiprocessor; /**< What the blocks on one multiprocessor share. */
    size_t total_memory;                     /**< Device memory. */
    bool has_managed_memory;                 /**< Host and GPU may use managed memory at the same time. */
    bool reaches_pageable_memory;            /**< Kernels may use plain host memory. */
    uint64_t reserved[16];
} sw_device_info;

/** Gives the number of GPUs. It is 0 without a GPU, without a driver, and in a build without CUDA. */
SW_API sw_status sw_device_count(int *count);

/** Describes a GPU. It takes no memory there. */
SW_API sw_status sw_device_get_info(int device, sw_device_info *info);

/** Gives the bytes of a GPU's memory that are free now, and its total. Either pointer may be NULL. CUDA must
 * open the GPU to answer, so this fails on one that is full. */
SW_API sw_status sw_device_memory(int device, size_t *free_bytes, size_t *total_bytes);

/** Makes a GPU current for the calling thread's own CUDA calls. No other function of this library changes
 * the current GPU, or depends on it. */
SW_API sw_status sw_device_set_current(int device);

/** Gives the calling thread's current GPU. */
SW_API sw_status sw_device_get_current(int *device);

SW_END_DECLS
#endif
