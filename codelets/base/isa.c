#include "codelets/base/isa.h"

sw_isa sw_isa_level;

sw_isa sw_isa_supported(void)
{
#ifdef __x86_64__
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("bmi2"))
        return SW_ISA_PORTABLE;
    return __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
                   __builtin_cpu_supports("avx512vl")
               ? SW_ISA_AVX512
               : SW_ISA_AVX2;
#else
    return SW_ISA_PORTABLE;
#endif
}

const char *sw_isa_name(sw_isa level)
{
    static const char *const names[SW_ISA_COUNT] = {"portable", "avx2", "avx512"};
    return names[level];
}
