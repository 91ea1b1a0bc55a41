/* The vector level of CPU kernels. An operation keeps its variants in a table indexed by sw_isa. */
#ifndef SW_BASE_ISA_H
#define SW_BASE_ISA_H

typedef enum sw_isa {
    SW_ISA_PORTABLE,
    SW_ISA_AVX2,
    SW_ISA_AVX512,
    SW_ISA_COUNT
} sw_isa;

#ifdef __x86_64__
#define SW_TARGET_AVX2 __attribute__((target("avx2,bmi,bmi2,popcnt")))
#define SW_TARGET_AVX512 __attribute__((target("avx512f,avx512bw,avx512dq,avx512vl,bmi,bmi2,popcnt")))
#define SW_ISA_TABLE(portable, avx2, avx512)                                                                 \
    {                                                                                                        \
        portable, avx2, avx512                                                                               \
    }
#else
#define SW_ISA_TABLE(portable, avx2, avx512)                                                                 \
    {                                                                                                        \
        portable, portable, portable                                                                         \
    }
#endif

/* The level in use. It is set before the workers start. */
extern sw_isa sw_isa_level;

/* The highest level that this processor runs. */
sw_isa sw_isa_supported(void);

const char *sw_isa_name(sw_isa level);

#endif
