/* The baselines' streaming stores, in the widest vectors that the processor has. */
#include "apps/bench/peers/cpu.h"

#include <string.h>

#ifdef __x86_64__
#include <immintrin.h>

enum {
    LINE = 64,
    PREFETCH_DISTANCE = 2048
};

/* Writes whole cache lines. A `stride` of 0 repeats the source's first. */
#define DEFINE_WRITER(name, extension, vector, load, store)                                                  \
    __attribute__((target(extension))) static void name(char *dst, const char *src, size_t stride,           \
                                                        size_t lines)                                        \
    {                                                                                                        \
        for (; lines > 0; lines--, dst += LINE, src += stride) {                                             \
            _mm_prefetch(src + stride * (PREFETCH_DISTANCE / LINE), _MM_HINT_T1);                            \
            _Pragma("GCC unroll 4") for (size_t at = 0; at < LINE; at += sizeof(vector))                     \
                store((vector *)(dst + at), load((const vector *)(src + at)));                               \
        }                                                                                                    \
    }
DEFINE_WRITER(write_sse2, "sse2", __m128i, _mm_loadu_si128, _mm_stream_si128)
DEFINE_WRITER(write_avx, "avx", __m256i, _mm256_loadu_si256, _mm256_stream_si256)
DEFINE_WRITER(write_avx512, "avx512f", __m512i, _mm512_loadu_si512, _mm512_stream_si512)

static void *write_bytes(char *dst, const char *src, bool repeats, size_t bytes)
{
    const size_t to_line = -(uintptr_t)dst % LINE;
    const size_t head = to_line < bytes ? to_line : bytes;
    const size_t lines = (bytes - head) / LINE;
    const size_t tail = head + lines * LINE;
    memcpy(dst, src, head);
    (__builtin_cpu_supports("avx512f") ? write_avx512
     : __builtin_cpu_supports("avx")
         ? write_avx
         : write_sse2)(dst + head, repeats ? src : src + head, repeats ? 0 : LINE, lines);
    memcpy(dst + tail, repeats ? src : src + tail, bytes - tail);
    _mm_sfence();
    return dst;
}

void *cpu_streaming_copy(void *dst, const void *src, size_t bytes)
{
    return write_bytes(dst, src, false, bytes);
}

void *cpu_streaming_set(void *dst, int byte, size_t bytes)
{
    _Alignas(LINE) char line[LINE];
    return write_bytes(dst, memset(line, byte, sizeof line), true, bytes);
}
#else
void *cpu_streaming_copy(void *dst, const void *src, size_t bytes)
{
    return memcpy(dst, src, bytes);
}

void *cpu_streaming_set(void *dst, int byte, size_t bytes)
{
    return memset(dst, byte, bytes);
}
#endif
