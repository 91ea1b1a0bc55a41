/** @file
 * The types that arrays, kernels and tasks all use.
 */
#ifndef STARWEAVE_TYPES_H
#define STARWEAVE_TYPES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/** @cond */
#define SW_API __attribute__((visibility("default")))
#ifdef __cplusplus
#define SW_BEGIN_DECLS extern "C" {
#define SW_END_DECLS }
#else
#define SW_BEGIN_DECLS
#define SW_END_DECLS
#endif
/** @endcond */

SW_BEGIN_DECLS

typedef struct sw_array sw_array;

/** The type of an item's components. */
typedef enum sw_scalar {
    SW_I8 = 1,
    SW_I16,
    SW_I32,
    SW_I64,
    SW_U8,
    SW_U16,
    SW_U32,
    SW_U64,
    SW_F32,
    SW_F64
} sw_scalar;

/** How an array is used. */
typedef enum sw_access {
    SW_READ = 1,
    SW_WRITE = 2, /**< The old contents are discarded. */
    SW_READ_WRITE = 3
} sw_access;

SW_END_DECLS
#endif
