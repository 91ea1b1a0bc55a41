#include "codelets/filter/mask.h"

#include "codelets/base/cache_line.h"
#include "codelets/base/isa.h"

#ifdef __x86_64__
#include <immintrin.h>
#endif

enum {
    PREDICATE_BATCH = 1024
};

#define ALWAYS_INLINE static inline __attribute__((always_inline))

ALWAYS_INLINE uint64_t word_of_size(const char *keys, size_t stride, size_t count, sw_key_test test,
                                    uint32_t size)
{
    const uint64_t ones = UINT64_MAX >> (64 - 8 * size);
    uint64_t word = 0;
    for (size_t i = count; i-- > 0;) {
        const uint64_t key = sw_key_load(keys + i * stride, size);
        const uint64_t folded = size < sizeof(float) ? key : key ^ (-(key >> (8 * size - 1)) & test.fold);
        word = 2 * word + (((folded - test.low) & ones) <= test.span);
    }
    return test.outside ? ~word & UINT64_MAX >> (SW_MASK_BITS - count) : word;
}

/* One word, from between 1 and 64 keys at any stride. */
static uint64_t word_portable(const sw_keys *keys, size_t first, size_t count)
{
    const char *start = keys->first + first * keys->stride;
    switch (keys->size) {
    case 1:
        return word_of_size(start, keys->stride, count, keys->test, 1);
    case 2:
        return word_of_size(start, keys->stride, count, keys->test, 2);
    case 4:
        return word_of_size(start, keys->stride, count, keys->test, 4);
    default:
        return word_of_size(start, keys->stride, count, keys->test, 8);
    }
}

static size_t mark_portable(const sw_mask_source *marker, uint64_t *mask, size_t first, size_t count)
{
    size_t kept = 0;
    for (size_t at = 0; at < count; at += SW_MASK_BITS, mask++) {
        *mask = word_portable(&marker->keys, first + at, sw_min(SW_MASK_BITS, count - at));
        kept += (size_t)__builtin_popcountll(*mask);
    }
    return kept;
}

static size_t mark_stored(const sw_mask_source *marker, uint64_t *mask, size_t first, size_t count)
{
    const uint64_t *stored = (const uint64_t *)marker->keys.first + first / SW_MASK_BITS;
    size_t kept = 0;
    for (size_t at = 0; at < count; at += SW_MASK_BITS, mask++) {
        const uint64_t wanted = UINT64_MAX >> (SW_MASK_BITS - sw_min(SW_MASK_BITS, count - at));
        *mask = *stored++ >> first % SW_MASK_BITS & wanted;
        kept += (size_t)__builtin_popcountll(*mask);
    }
    return kept;
}

#ifdef __x86_64__
/* Each of these gives a bit for every key of one cache line that lies in the test's range. */

SW_TARGET_AVX512 ALWAYS_INLINE uint64_t line_avx512(const char *line, sw_key_test test, size_t size)
{
    const __m512i keys = _mm512_loadu_si512(line);
    switch (size) {
    case 1:
        return _mm512_cmple_epu8_mask(_mm512_sub_epi8(keys, _mm512_set1_epi8((char)test.low)),
                                      _mm512_set1_epi8((char)test.span));
    case 2:
        return _mm512_cmple_epu16_mask(_mm512_sub_epi16(keys, _mm512_set1_epi16((short)test.low)),
                                       _mm512_set1_epi16((short)test.span));
    case 4: {
        const __m512i folded = keys ^ (_mm512_srai_epi32(keys, 31) & _mm512_set1_epi32((int)test.fold));
        return _mm512_cmple_epu32_mask(_mm512_sub_epi32(folded, _mm512_set1_epi32((int)test.low)),
                                       _mm512_set1_epi32((int)test.span));
    }
    default: {
        const __m512i folded = keys ^ (_mm512_srai_epi64(keys, 63) & _mm512_set1_epi64((int64_t)test.fold));
        return _mm512_cmple_epu64_mask(_mm512_sub_epi64(folded, _mm512_set1_epi64((int64_t)test.low)),
                                       _mm512_set1_epi64((int64_t)test.span));
    }
    }
}

/* All ones in each key beyond the range. AVX2 compares signed integers only, so both sides are biased. */
SW_TARGET_AVX2 ALWAYS_INLINE __m256i beyond_avx2(const char *at, sw_key_test test, size_t size)
{
    const __m256i keys = _mm256_loadu_si256((const __m256i *)at);
    const uint64_t low = test.low ^ 1ULL << (8 * size - 1);
    const uint64_t span = test.span ^ 1ULL << (8 * size - 1);
    switch (size) {
    case 1:
        return _mm256_cmpgt_epi8(_mm256_sub_epi8(keys, _mm256_set1_epi8((char)low)),
                                 _mm256_set1_epi8((char)span));
    case 2:
        return _mm256_cmpgt_epi16(_mm256_sub_epi16(keys, _mm256_set1_epi16((short)low)),
                                  _mm256_set1_epi16((short)span));
    case 4: {
        const __m256i folded = keys ^ (_mm256_srai_epi32(keys, 31) & _mm256_set1_epi32((int)test.fold));
        return _mm256_cmpgt_epi32(_mm256_sub_epi32(folded, _mm256_set1_epi32((int)low)),
                                  _mm256_set1_epi32((int)span));
    }
    default: {
        const __m256i negative = _mm256_cmpgt_epi64(_mm256_setzero_si256(), keys);
        const __m256i folded = keys ^ (negative & _mm256_set1_epi64x((int64_t)test.fold));
        return _mm256_cmpgt_epi64(_mm256_sub_epi64(folded, _mm256_set1_epi64x((int64_t)low)),
                                  _mm256_set1_epi64x((int64_t)span));
    }
    }
}

SW_TARGET_AVX2 ALWAYS_INLINE uint64_t line_avx2(const char *line, sw_key_test test, size_t size)
{
    const __m256i low = beyond_avx2(line, test, size);
    const __m256i high = beyond_avx2(line + SW_LINE / 2, test, size);
    switch (size) {
    case 1:
        return ~((uint32_t)_mm256_movemask_epi8(low) | (uint64_t)_mm256_movemask_epi8(high) << 32);
    case 2:
        return ~(uint32_t)_mm256_movemask_epi8(
            _mm256_permute4x64_epi64(_mm256_packs_epi16(low, high), _MM_SHUFFLE(3, 1, 2, 0)));
    case 4:
        return 0xFFFF ^ (_mm256_movemask_ps((__m256)low) | _mm256_movemask_ps((__m256)high) << 8);
    default:
        return 0xFF ^ (_mm256_movemask_pd((__m256d)low) | _mm256_movemask_pd((__m256d)high) << 4);
    }
}

/* For keys that lie side by side. */
#define DEFINE_MARKER(isa, target, size)                                                                     \
    target static size_t mark_##isa##_##size(const sw_mask_source *marker, uint64_t *mask, size_t first,     \
                                             size_t count)                                                   \
    {                                                                                                        \
        const sw_key_test test = marker->keys.test;                                                          \
        const char *keys = marker->keys.first + first * size;                                                \
        size_t kept = 0;                                                                                     \
        for (; count >= SW_MASK_BITS; count -= SW_MASK_BITS, first += SW_MASK_BITS) {                        \
            uint64_t word = test.outside ? UINT64_MAX : 0;                                                   \
            _Pragma("GCC unroll 8") for (size_t line = 0; line < size; line++, keys += SW_LINE)              \
            {                                                                                                \
                word ^= line_##isa(keys, test, size) << (line * SW_LINE / size);                             \
            }                                                                                                \
            *mask++ = word;                                                                                  \
            kept += (size_t)__builtin_popcountll(word);                                                      \
        }                                                                                                    \
        return count ? kept + mark_portable(marker, mask, first, count) : kept;                              \
    }

#define DEFINE_MARKERS(isa, target)                                                                          \
    DEFINE_MARKER(isa, target, 1)                                                                            \
    DEFINE_MARKER(isa, target, 2)                                                                            \
    DEFINE_MARKER(isa, target, 4)                                                                            \
    DEFINE_MARKER(isa, target, 8)                                                                            \
    static sw_mark_function *const markers_##isa[] = {mark_##isa##_1, mark_##isa##_2, mark_##isa##_4,        \
                                                      mark_##isa##_8};

DEFINE_MARKERS(avx2, SW_TARGET_AVX2)
DEFINE_MARKERS(avx512, SW_TARGET_AVX512)
#endif

void sw_mask_source_by_keys(sw_mask_source *marker, sw_keys keys)
{
    static sw_mark_function *const *const vectors[] = SW_ISA_TABLE(NULL, markers_avx2, markers_avx512);
    marker->keys = keys;
    if (keys.size == 0)
        marker->mark = mark_stored;
    else if (vectors[sw_isa_level] && keys.stride == keys.size)
        marker->mark = vectors[sw_isa_level][__builtin_ctz(keys.size)];
    else
        marker->mark = mark_portable;
}

/* The user's compiler has built a loop that writes a byte for each position, and those serve as flags. */
static size_t mark_by_predicate(const sw_mask_source *marker, uint64_t *mask, size_t first, size_t count)
{
    _Alignas(SW_LINE) uint8_t flags[PREDICATE_BATCH];
    sw_mask_source by_flags;
    sw_mask_source_by_keys(&by_flags, (sw_keys){(const char *)flags, 1, 1, {.outside = true}});
    size_t kept = 0;
    for (size_t at = 0; at < count; at += PREDICATE_BATCH) {
        const size_t batch = sw_min(PREDICATE_BATCH, count - at);
        sw_call_predicate(&marker->predicate, (int64_t)(first + at), (int64_t)(first + at + batch), flags);
        kept += by_flags.mark(&by_flags, mask + at / SW_MASK_BITS, 0, batch);
    }
    return kept;
}

void sw_mask_source_by_predicate(sw_mask_source *marker, const sw_step *step)
{
    const sw_call *call = &sw_filter_layout_of(step)->selection;
    marker->mark = mark_by_predicate;
    marker->keys = (sw_keys){0};
    sw_call_bind(call, step, &marker->predicate);
}

void sw_mask_invert(uint64_t *mask, size_t count)
{
    for (size_t w = 0; w < count / SW_MASK_BITS; w++)
        mask[w] = ~mask[w];
    if (count % SW_MASK_BITS)
        mask[count / SW_MASK_BITS] ^= (1ULL << count % SW_MASK_BITS) - 1;
}
