/* Scans items. Views: the destination, then the source, which may be the same array. Values: an sw_scan. */
#ifndef SW_CODELETS_SCAN_H
#define SW_CODELETS_SCAN_H

#include "codelets/base/launch.h"
#include "codelets/base/team.h"
#include "codelets/shared/combine/combiner.h"

SW_BEGIN_DECLS

typedef struct sw_scan {
    sw_combiner combiner;
    bool inclusive;
    uint8_t padding[7];
} sw_scan;

extern struct sw_codelet sw_scan_codelet;

size_t sw_scan_gpu_scratch(const sw_step *step);
void sw_scan_cpu(const sw_step *step, sw_team *team);
void sw_scan_gpu(const sw_step *step, sw_launch *launch);

SW_END_DECLS
#endif
