/* Some requests end only when something outside the library lets them: an acquire, a message, a user's
 * function, or an event of another queue. Two steps may share a task only if they wait for the same of these.
 * Otherwise one would hold up the other for any time, and perhaps for ever. */
#ifndef SW_RUNTIME_EXTERNAL_H
#define SW_RUNTIME_EXTERNAL_H

#include <stdint.h>

/* A set of such requests. Sets with one `id` are equal, but equal sets may have different ones. Zeros are the
 * empty set. */
typedef struct sw_external {
    uint64_t id;     /* a sequence number, which none of its members exceeds */
    uint64_t subset; /* the id of one */
} sw_external;

/* The union, where every external request before number `oldest` has ended. A new id is the next `*sequence`.
 */
static inline sw_external sw_external_union(sw_external one, sw_external other, uint64_t oldest,
                                            uint64_t *sequence)
{
    if (one.id < oldest && other.id < oldest)
        return (sw_external){0};
    if (one.id < oldest || one.id == other.id || one.id == other.subset)
        return other;
    if (other.id < oldest || other.id == one.subset)
        return one;
    const uint64_t later = one.id > other.id ? one.id : other.id;
    return (sw_external){++*sequence, one.subset == other.subset ? one.subset : later};
}

#endif
