/* The stable radix sort under the sorts, and under the scatters that must keep the order of repeated indexes.
 * A record is a key and its payload, which lie in separate arrays. */
#ifndef SW_CODELETS_RADIX_H
#define SW_CODELETS_RADIX_H

#include "codelets/base/launch.h"
#include "codelets/base/team.h"
#include "codelets/shared/combine/ranking.h"

SW_BEGIN_DECLS

enum {
    SW_DIGIT_BITS = 8,
    SW_DIGIT_VALUES = 1 << SW_DIGIT_BITS,
    SW_RADIX_ALIGNMENT = 256
};

typedef struct sw_record_format {
    sw_ranking ranking;
    uint32_t key_size;
    uint32_t payload_size;
} sw_record_format;

typedef struct sw_records {
    char *keys;
    char *payloads;
} sw_records;

/* Payloads have 0, 4 or 8 bytes, and are aligned to that. With an even number of digits, keys and payloads
 * may each be sorted in place. */
typedef struct sw_radix_sort {
    sw_record_format format;
    sw_records dst;
    sw_records src; /* with no payloads here, a record's payload is its position plus `base` */
    uint64_t count; /* the step's, which is what CUDA kernels go by */
    uint32_t base;
    uint32_t digits; /* how many of a rank's lowest digits a GPU sorts by; a CPU takes all */
} sw_radix_sort;

/* The room for `count` items among several arrays that share scratch memory. */
SW_INLINE uint64_t sw_radix_room(uint64_t count, uint64_t item_size)
{
    return sw_align_up(count * item_size, SW_RADIX_ALIGNMENT);
}

SW_INLINE uint64_t sw_records_room(const sw_record_format *format, uint64_t count)
{
    return sw_radix_room(count, format->key_size) + sw_radix_room(count, format->payload_size);
}

SW_INLINE sw_records sw_records_in(void *memory, const sw_record_format *format, uint64_t count)
{
    const sw_records records = {(char *)memory, (char *)memory + sw_radix_room(count, format->key_size)};
    return records;
}

/* The size of a payload that holds any position below `count`. */
SW_INLINE uint32_t sw_position_size(uint64_t count)
{
    return count < 1ULL << 32 ? sizeof(uint32_t) : sizeof(uint64_t);
}

/* These read no pointer of the sort. */
size_t sw_radix_cpu_scratch(const sw_radix_sort *sort);
size_t sw_radix_gpu_scratch(const sw_radix_sort *sort);

void sw_radix_sort_cpu(const sw_radix_sort *sort, void *scratch, sw_team *team);
void sw_radix_sort_gpu(const sw_radix_sort *sort, void *scratch, sw_launch *launch);

SW_END_DECLS
#endif
