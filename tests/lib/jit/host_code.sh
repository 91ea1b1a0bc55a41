#!/usr/bin/env bash
# What users' compilers make of the kernel macros: vector loops that fuse a product and a sum only when asked,
# and one short error for too many parameters.
set -euo pipefail

if [ "$(uname -m)" != x86_64 ]; then
    echo "reads x86-64 assembly"
    exit 77
fi
cat >kernel.c <<'END'
#include <math.h>
#include <starweave/kernel.h>
SW_PREAMBLE(helpers, static inline double mad(double a, double b, double c) { return a * b + c; });
SW_KERNEL_2D(stencil, (SW_USES(helpers), SW_INOUT(double, v), SW_IN(double, u), SW_VALUE(int64_t, n),
                       SW_VALUE(double, a) EXTRA), {
    const int64_t at = i * n + j;
    v[at] = u[at] + a * mad(a, u[at - n], u[at + n]);
});
SW_KERNEL(roots, (SW_INOUT(double, x)), { x[i] = sqrt(x[i]); });
SW_KERNEL(float_roots, (SW_INOUT(float, x)), { x[i] = sqrtf(x[i]); });
const sw_kernel *exported[] = {&stencil, &roots, &float_roots};
END
cat >loops.c <<'END'
#include <starweave/kernel.h>
SW_KERNEL(rows, (SW_OUT(double, y), SW_IN(int, row), SW_IN(int, column), SW_IN(double, x)), {
    double sum = 0;
    SW_FOR(k, row[i], row[i + 1], SW_SUM_OF(sum))
        sum += 1 / x[column[k]];
    y[i] = sum;
});
SW_KERNEL(scale, (SW_INOUT(float, y), SW_IN(float, a)), { y[i] *= a[0] > 0 ? 1 / a[0] : 0; });
const sw_kernel *exported[] = {&rows, &scale};
END
too_many=$(printf ', SW_VALUE(int, p%d)' {5..33})

# assemble EXTRA COMPILER...
assemble() {
    "${@:2}" -O2 -mavx2 -mfma -Wall -Wextra -Wshadow -pedantic -Werror "-DEXTRA=$1" -I"$SW_SOURCE"/{codelets,lib}/include \
        -S -o kernel.s kernel.c
}

for compiler in "${CC:-cc} -std=gnu11" "${CXX:-c++} -x c++ -std=c++17" "clang -std=gnu11"; do
    read -ra command <<<"$compiler"
    command -v "${command[0]}" >/dev/null || continue
    echo "$compiler"
    assemble "" "${command[@]}"
    grep -q vmulpd kernel.s || { echo "the loop is not vectorised" && exit 1; }
    ! grep -q vfmadd kernel.s || { echo "it contracts unasked" && exit 1; }
    [ "$(grep -o 'vsqrtp[sd]' kernel.s | sort -u | wc -l)" = 2 ] || { echo "sqrt is not vectorised" && exit 1; }
    ! assemble "$too_many" "${command[@]}" 2>errors || { echo "it takes 33 parameters" && exit 1; }
    [ "$(grep -c error: errors)" = 1 ] || { cat errors && exit 1; }
    grep -q 'kernel.c:.* at most 32 parameters' errors || { cat errors && exit 1; }
    assemble ,SW_CONTRACT "${command[@]}"
    grep -q 'vfmadd...pd' kernel.s || { echo "it does not contract when asked" && exit 1; }
    ! "${command[@]}" -dM -E - </dev/null | grep __clang__ >/dev/null || continue
    "${command[@]}" -O2 -Wall -Wextra -Werror -I"$SW_SOURCE"/{codelets,lib}/include -S loops.c
    grep -q divpd loops.s || { echo "SW_FOR is not vectorised" && exit 1; }
    grep -q mulps loops.s || { echo "a condition that never changes keeps a loop from vectors" && exit 1; }
done
