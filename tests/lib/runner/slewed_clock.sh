#!/usr/bin/env bash
# A profile mixes its own times with StarPU's, and they must agree while NTP adjusts the clock.
set -euo pipefail

library=$(realpath -e "$SW_BUILD/tests/lib/runner/.libs/libslewed_clock.so")
CK_RUN_SUITE=profile CK_RUN_CASE=launch_says_what_ran_where_and_when LD_PRELOAD=$library \
    ASAN_OPTIONS=${ASAN_OPTIONS:-}:verify_asan_link_order=0 exec "$SW_BUILD/tests/suite"
