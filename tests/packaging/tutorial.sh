#!/usr/bin/env bash
# Every step of the tutorial prints what the OpenMP program does, and the page shows only their code.
set -euo pipefail

PATH=$SW_BUILD/doc/tutorial:$PATH
page=$SW_SOURCE/doc/tutorial.md

# shellcheck disable=SC2016 # the backquotes are Markdown's
if sed -n '/^```c$/,/^```$/s/^ *//p' "$page" | grep -v -x -E '```c?|\.\.\.|' |
    grep -v -x -F -f <(sed 's/^ *//' "$SW_SOURCE"/doc/tutorial/*.c); then
    echo "the page has those lines, but no step does"
    exit 1
fi

0_openmp >wanted
sed -n 's/^    \(step [0-9]*: \)/\1/p' "$page" | diff wanted -
for step in 1_first_loop 2_reduction 3_gpu; do
    $step | diff wanted -
done
4_profile 2>profile | diff wanted -
grep relax profile
SW_CHECK=1 3_gpu | diff wanted -
other_loops

if [ -x "$SW_BUILD/doc/tutorial/5_ranks" ] && [ -n "${MPIEXEC:-}" ]; then
    # shellcheck source=tests/lib/mpi/environment.sh
    . "$SW_SOURCE/tests/lib/mpi/environment.sh"
    for ranks in 1 3; do
        "$MPIEXEC" -n $ranks 5_ranks | diff wanted -
    done
fi
