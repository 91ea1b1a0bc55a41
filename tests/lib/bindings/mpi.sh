#!/usr/bin/env bash
# The starweave_mpi module's example, on 1, 2 and 4 ranks.
set -euo pipefail

if [ ! -f "$SW_BUILD/starweave_mpi.mod" ] || [ -z "${MPIEXEC:-}" ] || ! command -v mpif90 >/dev/null; then
    echo "this needs the starweave_mpi module, mpif90 and mpiexec"
    exit 77
fi
# shellcheck source=tests/lib/mpi/environment.sh
. "$SW_SOURCE/tests/lib/mpi/environment.sh"

# shellcheck disable=SC2086 # a list of words
mpif90 $SW_SANITIZERS -I"$SW_BUILD" "$SW_SOURCE/doc/examples/fortran_ring.f90" -o fortran_ring \
    -L"$SW_BUILD/.libs" -Wl,-rpath-link,"$SW_BUILD/.libs" -lstarweave-mpi-fortran -lstarweave-fortran
for ranks in 1 2 4; do
    "$MPIEXEC" -n $ranks env "LD_LIBRARY_PATH=$SW_BUILD/.libs:${LD_LIBRARY_PATH:-}" ./fortran_ring
done
