#!/usr/bin/env bash
# A program that makes no tracing call still gives its trace at exit, and its ranges to an NVTX tool.
set -euo pipefail
PATH=$SW_BUILD/tests/lib/profile:$PATH

SW_TRACE=exit.json watched_program
[ "$(grep -c '"cat":"task"' exit.json)" = 4 ]

ln -s /dev/full full.dot
SW_TRACE=full.dot watched_program 2>errors
grep -q 'SW_TRACE: cannot write .*No space left' errors

if grep -q '^#define SW_WITH_CUDA ' "$SW_BUILD/config.h"; then
    NVTX_INJECTION64_PATH='' watched_program >ranges
    printf 'push </script>\xff\npop\npush sw_fill\npop\npush inner\npop\npush sw_iota\npop\n' | cmp - ranges
fi
