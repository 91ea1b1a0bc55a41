#include "codelets/base/streaming_store.h"

#include "codelets/base/cache_line.h"
#include "codelets/base/isa.h"

#include <string.h>
#ifdef __x86_64__
#include <immintrin.h>
#endif

enum {
    CACHE_PER_THREAD = 2 << 20,
    SHARED_CACHE = 8 << 20,
    PREFETCH_DISTANCE = 2048
};

typedef void line_copier(char *dst, const char *src, size_t lines);

static void copy_lines_portable(char *dst, const char *src, size_t lines)
{
    memcpy(dst, src, lines * SW_LINE);
}

#ifdef __x86_64__
SW_TARGET_AVX2 static void copy_lines_avx2(char *dst, const char *src, size_t lines)
{
    for (size_t at = 0; at < lines * SW_LINE; at += SW_LINE) {
        _mm_prefetch(src + at + PREFETCH_DISTANCE, _MM_HINT_T1);
        const __m256i low = _mm256_loadu_si256((const __m256i *)(src + at));
        const __m256i high = _mm256_loadu_si256((const __m256i *)(src + at + SW_LINE / 2));
        _mm256_stream_si256((__m256i *)(dst + at), low);
        _mm256_stream_si256((__m256i *)(dst + at + SW_LINE / 2), high);
    }
}

SW_TARGET_AVX512 static void copy_lines_avx512(char *dst, const char *src, size_t lines)
{
    for (size_t at = 0; at < lines * SW_LINE; at += SW_LINE) {
        _mm_prefetch(src + at + PREFETCH_DISTANCE, _MM_HINT_T1);
        _mm512_stream_si512((void *)(dst + at), _mm512_loadu_si512(src + at));
    }
}
#endif

bool sw_stream_pays(const sw_team *team, size_t bytes)
{
    return bytes >= SHARED_CACHE + (size_t)team->size * CACHE_PER_THREAD;
}

void sw_stream_copy(void *dst, const void *src, size_t bytes)
{
    static line_copier *const copiers[] =
        SW_ISA_TABLE(copy_lines_portable, copy_lines_avx2, copy_lines_avx512);
    const size_t head = sw_min(bytes, -(uintptr_t)dst % SW_LINE);
    const size_t lines = (bytes - head) / SW_LINE;
    const size_t tail = head + lines * SW_LINE;
    if (head)
        memcpy(dst, src, head);
    copiers[sw_isa_level]((char *)dst + head, (const char *)src + head, lines);
    if (tail < bytes)
        memcpy((char *)dst + tail, (const char *)src + tail, bytes - tail);
}

void sw_stream_fence(void)
{
#ifdef __x86_64__
    _mm_sfence();
#endif
}
