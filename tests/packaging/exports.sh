#!/usr/bin/env bash
# The libraries are versioned, and export every declared function and nothing without the sw_ prefix.
set -euo pipefail

for library in $SW_LIBRARIES; do
    file=$SW_BUILD/.libs/lib$library.so
    readelf -d "$file" | grep -E "SONAME.*\[lib$library\.so\.[0-9]+\]"
    nm -D --defined-only "$file" | awk '{ print $3 }' >>exported
done
if grep -v '^sw_' exported; then
    echo "these are exported without the prefix"
    exit 1
fi

grep -h '^SW_API' "$SW_SOURCE"/{codelets,lib}/include/starweave/*.h | sed -E 's/^[^(]*\b(sw_\w+)\(.*/\1/' >declared
[[ $SW_LIBRARIES == *starweave-mpi* ]] || sed -i '/^sw_mpi_/d' declared
if grep -v -x -F -f exported declared; then
    echo "these are declared, but not exported"
    exit 1
fi
