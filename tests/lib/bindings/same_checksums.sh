#!/usr/bin/env bash
# The C++ example of conjugate gradients computes the bits that `starweave cg` does.
set -euo pipefail

checksum() {
    "$@" | tee -a log | grep -o -i -E 'checksum [0-9a-f]{16}' | tr A-F a-f
}

agrees() {
    [ "$(checksum "$@")" = "$wanted" ] || {
        cat log
        echo "$* does not give the $wanted"
        exit 1
    }
}

examples=$SW_BUILD/doc/examples
wanted=$(checksum starweave cg --no-replay --size 13)
agrees "$examples/cg" 13
