/* The GPU's side of <starweave/kernel_atomic.h>. */
#ifndef SW_CODELETS_KERNEL_ATOMIC_CUH
#define SW_CODELETS_KERNEL_ATOMIC_CUH

/* `native` is the type that CUDA's minimum and maximum take, and `word` the one that its addition does. */
#define SW_INTEGER_ATOMICS(type, native, word)                                                               \
    __forceinline__ type sw_atomic_add(type *target, type value)                                             \
    {                                                                                                        \
        return (type)atomicAdd((word *)target, (word)value);                                                 \
    }                                                                                                        \
    __forceinline__ type sw_atomic_min(type *target, type value)                                             \
    {                                                                                                        \
        return atomicMin((native *)target, (native)value);                                                   \
    }                                                                                                        \
    __forceinline__ type sw_atomic_max(type *target, type value)                                             \
    {                                                                                                        \
        return atomicMax((native *)target, (native)value);                                                   \
    }

SW_INTEGER_ATOMICS(int, int, unsigned)
SW_INTEGER_ATOMICS(unsigned, unsigned, unsigned)
SW_INTEGER_ATOMICS(long, long long, unsigned long long)
SW_INTEGER_ATOMICS(unsigned long, unsigned long long, unsigned long long)
SW_INTEGER_ATOMICS(long long, long long, unsigned long long)
SW_INTEGER_ATOMICS(unsigned long long, unsigned long long, unsigned long long)

/* Against a positive number the total order is that of signed bits, and against a negative one it is the
 * reverse of that of unsigned bits. */
#define SW_REAL_ATOMICS(type, integer, to_bits, from_bits)                                                   \
    __forceinline__ type sw_atomic_add(type *target, type value)                                             \
    {                                                                                                        \
        return atomicAdd(target, value);                                                                     \
    }                                                                                                        \
    __forceinline__ type sw_atomic_min(type *target, type value)                                             \
    {                                                                                                        \
        const integer bits = to_bits(value);                                                                 \
        return from_bits(bits < 0 ? (integer)atomicMax((unsigned integer *)target, (unsigned integer)bits)   \
                                  : atomicMin((integer *)target, bits));                                     \
    }                                                                                                        \
    __forceinline__ type sw_atomic_max(type *target, type value)                                             \
    {                                                                                                        \
        const integer bits = to_bits(value);                                                                 \
        return from_bits(bits < 0 ? (integer)atomicMin((unsigned integer *)target, (unsigned integer)bits)   \
                                  : atomicMax((integer *)target, bits));                                     \
    }

SW_REAL_ATOMICS(float, int, __float_as_int, __int_as_float)
SW_REAL_ATOMICS(double, long long, __double_as_longlong, __longlong_as_double)

/* What is left of a C caller's choice among the host's functions. */
#define sw_c_sw_device_atomic_add sw_atomic_add
#define sw_c_sw_device_atomic_min sw_atomic_min
#define sw_c_sw_device_atomic_max sw_atomic_max

#endif
