#!/usr/bin/env bash
# Each public header compiles by itself as strict C11 and C++17, and comments every function.
set -euo pipefail

for header in "$SW_SOURCE"/lib/include/*.h "$SW_SOURCE"/{codelets,lib}/include/starweave/*.h; do
    name=${header##*/include/}
    flags="-I$SW_SOURCE/codelets/include -I$SW_SOURCE/lib/include"
    case $name in
    starweave/mpi.h)
        [[ $SW_LIBRARIES == *starweave-mpi* ]] || continue
        flags=$SW_CPPFLAGS
        ;;
    starweave/starpu.h) flags=$SW_CPPFLAGS ;;
    esac
    printf '#include <%s>\nint unit;\n' "$name" >unit
    # shellcheck disable=SC2086 # lists of words
    {
        $CC -std=c11 -pedantic -Wall -Wextra -Werror -fsyntax-only $flags -x c unit
        $CXX -std=c++17 -pedantic -Wall -Wextra -Werror -fsyntax-only $flags -x c++ unit
    }
    awk '/^SW_API/ && previous !~ /\*\/$/ { print FILENAME ": no comment on " $0; bad = 1 }
        { previous = $0 } END { exit bad }' "$header"
done

# shellcheck disable=SC2086 # a list of words
$CXX -std=c++20 -pedantic -Wall -Wextra -Wshadow -Werror -fsyntax-only $SW_CPPFLAGS -x c++ "$SW_SOURCE/lib/include/starweave.hpp"
