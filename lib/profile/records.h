/* What profiles and traces both keep of the work that they see. Times are from sw_clock_nanoseconds(). */
#ifndef SW_PROFILE_RECORDS_H
#define SW_PROFILE_RECORDS_H

#include <starweave/profile.h>

/* "cpu:0" or "cuda:0" for a worker, and "host:0", "cuda:0" or "disk:0" for a memory. */
typedef struct sw_place {
    char text[SW_PROFILE_PLACE_SIZE];
} sw_place;

typedef struct sw_interval {
    int64_t start;
    int64_t end;
} sw_interval;

/* One run of one operation. */
typedef struct sw_step_record {
    uint64_t items;
    uint64_t grain;
    uint32_t label;
    uint32_t grid;
    uint32_t block;
    uint16_t threads;
    bool failed;
} sw_step_record;

#endif
