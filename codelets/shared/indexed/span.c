/* Scanning a block of indexes with vector instructions. One scan checks its range and finds runs. */
#include "codelets/base/isa.h"
#include "codelets/shared/indexed/indexed.h"

#define DEFINE_SCAN(name, type)                                                                              \
    static inline __attribute__((always_inline)) sw_index_span name(const type *entries, size_t count,       \
                                                                    type base)                               \
    {                                                                                                        \
        type least = entries[0] - base;                                                                      \
        type greatest = least;                                                                               \
        type descends = 0;                                                                                   \
        _Pragma("omp simd reduction(min : least) reduction(max : greatest) reduction(| : descends)") for (   \
            size_t i = 1; i < count; i++)                                                                    \
        {                                                                                                    \
            const type index = entries[i] - base;                                                            \
            least = index < least ? index : least;                                                           \
            greatest = index > greatest ? index : greatest;                                                  \
            descends |= index <= (type)(entries[i - 1] - base);                                              \
        }                                                                                                    \
        return (sw_index_span){least, greatest, !descends};                                                  \
    }

DEFINE_SCAN(scan_narrow, uint32_t)
DEFINE_SCAN(scan_wide, uint64_t)

typedef sw_index_span scanner(const sw_index_list *list, size_t begin, size_t end);

#define DEFINE_SCANNER(name, target)                                                                         \
    target static sw_index_span name(const sw_index_list *list, size_t begin, size_t end)                    \
    {                                                                                                        \
        return list->wide ? scan_wide((const uint64_t *)list->entries + begin, end - begin, list->base)      \
                          : scan_narrow((const uint32_t *)list->entries + begin, end - begin, list->base);   \
    }

DEFINE_SCANNER(scan_portable, )
#ifdef __x86_64__
DEFINE_SCANNER(scan_avx2, SW_TARGET_AVX2)
DEFINE_SCANNER(scan_avx512, SW_TARGET_AVX512)
#endif

sw_index_span sw_index_span_of(const sw_index_list *list, size_t begin, size_t end)
{
    static scanner *const scanners[] = SW_ISA_TABLE(scan_portable, scan_avx2, scan_avx512);
    return scanners[sw_isa_level](list, begin, end);
}
