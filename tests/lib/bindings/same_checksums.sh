#!/usr/bin/env bash
# The C++ and Fortran examples of conjugate gradients compute the bits that `starweave cg` does.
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
if [ -x "$examples/fortran_cg" ]; then
    agrees "$examples/fortran_cg" 13
    agrees "$examples/fortran_cg" 13 2000 "$SW_SOURCE/doc/examples/cg.kernels"
fi
