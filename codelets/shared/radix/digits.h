/* One thread's loops over records. A digit is the SW_DIGIT_BITS bits of a key's rank from bit `shift` on.
 * Nothing here needs any alignment. */
#ifndef SW_RADIX_DIGITS_H
#define SW_RADIX_DIGITS_H

#include "codelets/shared/radix/radix.h"

typedef size_t sw_digit_table[SW_DIGIT_VALUES];

static inline sw_records sw_records_from(const sw_record_format *format, sw_records records, size_t first)
{
    return (sw_records){records.keys + first * format->key_size,
                        format->payload_size ? records.payloads + first * format->payload_size : NULL};
}

/* How many of the lowest bits it takes to hold all in which these keys' ranks differ from that of
 * `reference`. It stops looking when that reaches `most`. */
unsigned sw_varying_bits(const sw_record_format *format, const char *keys, size_t count,
                         const char *reference, unsigned most);

void sw_count_digits(const sw_record_format *format, sw_digit_table counts, const char *keys, size_t count,
                     unsigned shift);

/* Turns counts into the place of each digit's first record. */
void sw_place_digits(sw_digit_table counts);

/* Moves each record to its digit's place, and advances that. Payloads may have any size. */
void sw_move_by_digit(const sw_record_format *format, sw_records dst, sw_digit_table places, sw_records src,
                      size_t count, unsigned shift);

/* For a few records. */
void sw_sort_by_insertion(const sw_record_format *format, sw_records records, size_t count);

/* Finds the first run of two or more keys, from `*first` on, whose ranks agree from bit `shift` up. Returns
 * its length, or 0. */
size_t sw_find_tie(const sw_record_format *format, const char *keys, size_t count, unsigned shift,
                   size_t *first);

#endif
