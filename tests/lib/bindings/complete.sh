#!/usr/bin/env bash
# The Fortran module has a name for every function of the C API, except those that take StarPU's own types.
set -euo pipefail

module=starweave
left_out='/(starpu|mpi)\.h$'
if [ -f "$SW_BUILD/starweave_mpi.mod" ]; then
    module=starweave_mpi
    left_out='/starpu\.h$'
fi
{
    echo "program complete"
    find "$SW_SOURCE"/{codelets,lib}/include -name '*.h' | grep -v -E "$left_out" | xargs grep -h '^SW_API' |
        sed -E "s/^[^(]*\b(sw_\w+)\(.*/use $module, only: \1/"
    echo "end program"
} >complete.f90
[ "$(wc -l <complete.f90)" -gt 100 ]
$FC -c -I"$SW_BUILD" complete.f90
