/* Vectors are compressed in a register and then stored, because compressing straight to memory is very slow
 * on some processors. */
#include "codelets/filter/compress.h"

#include "codelets/base/isa.h"

#include <string.h>
#ifdef __x86_64__
#include <immintrin.h>
#endif

enum {
    WIDEST_VECTOR_ITEM = 16
};

#define ALWAYS_INLINE static inline __attribute__((always_inline))

ALWAYS_INLINE char *pack_singly(char *to, const char *items, size_t size, const uint64_t *mask, size_t words)
{
    for (size_t w = 0; w < words; w++, items += SW_MASK_BITS * size)
        for (uint64_t word = mask[w]; word; word &= word - 1, to += size)
            memcpy(to, items + (size_t)__builtin_ctzll(word) * size, size);
    return to;
}

/* For items of between `piece` and twice as many bytes: two moves that may overlap. */
ALWAYS_INLINE char *pack_in_two(char *to, const char *items, size_t size, const uint64_t *mask, size_t words,
                                size_t piece)
{
    for (size_t w = 0; w < words; w++, items += SW_MASK_BITS * size) {
        for (uint64_t word = mask[w]; word; word &= word - 1, to += size) {
            const char *item = items + (size_t)__builtin_ctzll(word) * size;
            memcpy(to, item, piece);
            memcpy(to + size - piece, item + size - piece, piece);
        }
    }
    return to;
}

static char *pack_runs(char *to, const char *items, size_t size, const uint64_t *mask, size_t words)
{
    for (size_t w = 0; w < words; w++, items += SW_MASK_BITS * size) {
        for (uint64_t word = mask[w]; word;) {
            const uint64_t carried = word + (word & -word);
            const size_t begin = (size_t)__builtin_ctzll(word);
            const size_t end = carried ? (size_t)__builtin_ctzll(carried) : SW_MASK_BITS;
            to = mempcpy(to, items + begin * size, (end - begin) * size);
            word &= carried;
        }
    }
    return to;
}

/* It reads the marked items only, so it also serves a mask's last, partial word. */
static char *pack_portable(const sw_packer *packer, char *to, const uint64_t *mask, size_t first,
                           size_t count)
{
    const char *items = packer->items + first * packer->stride;
    const size_t size = packer->size;
    const size_t words = sw_divide_up(count, SW_MASK_BITS);
    return size == 1    ? pack_singly(to, items, 1, mask, words)
           : size == 2  ? pack_singly(to, items, 2, mask, words)
           : size == 3  ? pack_singly(to, items, 3, mask, words)
           : size == 4  ? pack_singly(to, items, 4, mask, words)
           : size < 8   ? pack_in_two(to, items, size, mask, words, 4)
           : size == 8  ? pack_singly(to, items, 8, mask, words)
           : size <= 16 ? pack_in_two(to, items, size, mask, words, 8)
           : size <= 32 ? pack_in_two(to, items, size, mask, words, 16)
           : size <= 64 ? pack_in_two(to, items, size, mask, words, 32)
                        : pack_runs(to, items, size, mask, words);
}

static char *positions_portable(const sw_packer *packer, char *to, const uint64_t *mask, size_t first,
                                size_t count)
{
    const size_t size = packer->size;
    const size_t words = sw_divide_up(count, SW_MASK_BITS);
    first += packer->base;
    for (size_t w = 0; w < words; w++, first += SW_MASK_BITS) {
        for (uint64_t word = mask[w]; word; word &= word - 1, to += size) {
            const uint64_t position = first + (uint64_t)__builtin_ctzll(word);
            if (size == sizeof position)
                memcpy(to, &position, sizeof position);
            else
                memcpy(to, &(uint32_t){(uint32_t)position}, sizeof(uint32_t));
        }
    }
    return to;
}

#ifdef __x86_64__
#define TARGET_VBMI2 __attribute__((target("avx512f,avx512bw,avx512vbmi2,bmi,bmi2,popcnt")))

/* For each byte, the numbers of its set bits. */
static uint8_t set_bits[256][8];

/* Each nibble with its bits doubled. PDEP would do, but is microcoded on some processors with AVX2. */
static const uint8_t doubled[16] = {0x00, 0x03, 0x0C, 0x0F, 0x30, 0x33, 0x3C, 0x3F,
                                    0xC0, 0xC3, 0xCC, 0xCF, 0xF0, 0xF3, 0xFC, 0xFF};

__attribute__((constructor)) static void list_set_bits(void)
{
    for (unsigned byte = 0; byte < 256; byte++)
        for (unsigned rest = byte, found = 0; rest; rest &= rest - 1)
            set_bits[byte][found++] = (uint8_t)__builtin_ctz(rest);
}

SW_TARGET_AVX2 ALWAYS_INLINE __m128i set_bits_of(uint64_t byte)
{
    return _mm_loadl_epi64((const __m128i *)set_bits[byte]);
}

/* Each of these packs one vector, which has an item for each of `bits`. */

SW_TARGET_AVX2 ALWAYS_INLINE void vector_avx2(char *to, const char *from, uint64_t bits, size_t size)
{
    if (size == 1) {
        const __m128i items = _mm_loadl_epi64((const __m128i *)from);
        _mm_storel_epi64((__m128i *)to, _mm_shuffle_epi8(items, set_bits_of(bits)));
    } else if (size == 2) {
        const __m128i even = _mm_slli_epi16(set_bits_of(bits), 1);
        const __m128i order = _mm_unpacklo_epi8(even, even | _mm_set1_epi8(1));
        _mm_storeu_si128((__m128i *)to, _mm_shuffle_epi8(_mm_loadu_si128((const __m128i *)from), order));
    } else {
        const uint64_t words = size == 4 ? bits : size == 8 ? doubled[bits] : doubled[doubled[bits]];
        const __m256i order = _mm256_cvtepu8_epi32(set_bits_of(words));
        const __m256i items = _mm256_loadu_si256((const __m256i *)from);
        _mm256_storeu_si256((__m256i *)to, _mm256_permutevar8x32_epi32(items, order));
    }
}

SW_TARGET_AVX512 ALWAYS_INLINE void vector_avx512(char *to, const char *from, uint64_t bits, size_t size)
{
    const __m512i items = _mm512_loadu_si512(from);
    _mm512_storeu_si512(to, size == 4
                                ? _mm512_mask_compress_epi32(items, (__mmask16)bits, items)
                                : _mm512_mask_compress_epi64(items, size == 8 ? bits : doubled[bits], items));
}

TARGET_VBMI2 ALWAYS_INLINE void vector_vbmi2(char *to, const char *from, uint64_t bits, size_t size)
{
    const __m512i items = _mm512_loadu_si512(from);
    _mm512_storeu_si512(to, size == 1 ? _mm512_mask_compress_epi8(items, bits, items)
                                      : _mm512_mask_compress_epi16(items, (__mmask32)bits, items));
}

#define DEFINE_PACKER(isa, target, size, per_vector)                                                         \
    target static char *pack_##isa##_##size(const sw_packer *packer, char *to, const uint64_t *mask,         \
                                            size_t first, size_t count)                                      \
    {                                                                                                        \
        const char *items = packer->items;                                                                   \
        for (; count >= SW_MASK_BITS; count -= SW_MASK_BITS, first += SW_MASK_BITS) {                        \
            const uint64_t word = *mask++;                                                                   \
            _Pragma("GCC unroll 32") for (size_t at = 0; at < SW_MASK_BITS; at += per_vector)                \
            {                                                                                                \
                const uint64_t bits = word >> at & UINT64_MAX >> (SW_MASK_BITS - per_vector);                \
                vector_##isa(to, items + (first + at) * size, bits, size);                                   \
                to += (size_t)__builtin_popcountll(bits) * size;                                             \
            }                                                                                                \
        }                                                                                                    \
        return count ? pack_portable(packer, to, mask, first, count) : to;                                   \
    }

DEFINE_PACKER(avx2, SW_TARGET_AVX2, 1, 8)
DEFINE_PACKER(avx2, SW_TARGET_AVX2, 2, 8)
DEFINE_PACKER(avx2, SW_TARGET_AVX2, 4, 8)
DEFINE_PACKER(avx2, SW_TARGET_AVX2, 8, 4)
DEFINE_PACKER(avx2, SW_TARGET_AVX2, 16, 2)
DEFINE_PACKER(vbmi2, TARGET_VBMI2, 1, 64)
DEFINE_PACKER(vbmi2, TARGET_VBMI2, 2, 32)
DEFINE_PACKER(avx512, SW_TARGET_AVX512, 4, 16)
DEFINE_PACKER(avx512, SW_TARGET_AVX512, 8, 8)
DEFINE_PACKER(avx512, SW_TARGET_AVX512, 16, 4)

SW_TARGET_AVX2 ALWAYS_INLINE char *eight_positions(char *to, uint8_t bits, size_t first, size_t size)
{
    const __m128i numbers = set_bits_of(bits);
    __m256i *vectors = (__m256i *)to;
    if (size == sizeof(uint32_t)) {
        _mm256_storeu_si256(vectors,
                            _mm256_add_epi32(_mm256_cvtepu8_epi32(numbers), _mm256_set1_epi32((int)first)));
    } else {
        const __m256i base = _mm256_set1_epi64x((int64_t)first);
        _mm256_storeu_si256(vectors, _mm256_cvtepu8_epi64(numbers) + base);
        _mm256_storeu_si256(vectors + 1, _mm256_cvtepu8_epi64(_mm_srli_si128(numbers, 4)) + base);
    }
    return to + (size_t)__builtin_popcount(bits) * size;
}

/* Both of these skip empty words, since a list of positions is often a few patches of a large array. */

SW_TARGET_AVX2 static char *positions_avx2(const sw_packer *packer, char *to, const uint64_t *mask,
                                           size_t first, size_t count)
{
    const size_t size = packer->size;
    const size_t words = sw_divide_up(count, SW_MASK_BITS);
    first += packer->base;
    for (size_t w = 0; w < words; w++, first += SW_MASK_BITS) {
        const uint64_t word = mask[w];
        if (word == 0)
            continue;
        for (size_t at = 0; at < SW_MASK_BITS; at += 8)
            to = eight_positions(to, (uint8_t)(word >> at), first + at, size);
    }
    return to;
}

SW_TARGET_AVX512 static char *positions_avx512(const sw_packer *packer, char *to, const uint64_t *mask,
                                               size_t first, size_t count)
{
    if (packer->size != sizeof(uint32_t))
        return positions_avx2(packer, to, mask, first, count);
    first += packer->base;
    const __m512i lanes = _mm512_set_epi32(15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0);
    const size_t words = sw_divide_up(count, SW_MASK_BITS);
    for (size_t w = 0; w < words; w++, first += SW_MASK_BITS) {
        const uint64_t word = mask[w];
        if (word == 0)
            continue;
#pragma GCC unroll 4
        for (size_t at = 0; at < SW_MASK_BITS; at += 16) {
            const __mmask16 bits = (__mmask16)(word >> at);
            const __m512i positions = _mm512_add_epi32(lanes, _mm512_set1_epi32((int)(first + at)));
            _mm512_storeu_si512(to, _mm512_mask_compress_epi32(positions, bits, positions));
            to += (size_t)__builtin_popcount(bits) * sizeof(uint32_t);
        }
    }
    return to;
}
#endif

static sw_pack_function *vector_packer(size_t size)
{
    if (sw_isa_level == SW_ISA_PORTABLE || size > WIDEST_VECTOR_ITEM || (size & (size - 1)))
        return NULL;
#ifdef __x86_64__
    static sw_pack_function *const avx2[] = {pack_avx2_1, pack_avx2_2, pack_avx2_4, pack_avx2_8,
                                             pack_avx2_16};
    static sw_pack_function *const avx512[] = {pack_vbmi2_1, pack_vbmi2_2, pack_avx512_4, pack_avx512_8,
                                               pack_avx512_16};
    const bool wide = sw_isa_level == SW_ISA_AVX512 && (size >= 4 || __builtin_cpu_supports("avx512vbmi2"));
    return (wide ? avx512 : avx2)[__builtin_ctzll(size)];
#else
    return NULL;
#endif
}

sw_packer sw_packer_of_items(const char *items, size_t stride, size_t size)
{
    sw_pack_function *vectors = size == stride ? vector_packer(size) : NULL;
    return (sw_packer){
        .pack = vectors ? vectors : pack_portable, .items = items, .stride = stride, .size = size};
}

sw_packer sw_packer_of_positions(uint64_t base, size_t size)
{
    static sw_pack_function *const packers[] =
        SW_ISA_TABLE(positions_portable, positions_avx2, positions_avx512);
    return (sw_packer){.pack = packers[sw_isa_level], .size = size, .base = base};
}
