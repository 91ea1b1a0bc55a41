#!/usr/bin/env bash
# The headers and libraries still offer all that the ABI records say, and a break would be noticed.
set -euo pipefail

if [ "$(getconf LONG_BIT)" != 64 ]; then
    echo "the records are for 64-bit machines"
    exit 77
fi

# holds LIBRARY RECORD
holds() {
    # shellcheck disable=SC2086 # lists of words
    $CC -std=c11 -shared -fPIC -Wl,-z,defs $SW_SANITIZERS $SW_CPPFLAGS -include "$SW_SOURCE/tests/abi/facts.h" \
        -x c "$2" -L"$SW_BUILD/.libs" "-l$1" -o holds.so
}

for library in $SW_LIBRARIES; do
    holds "$library" "$SW_SOURCE/tests/abi/$library.abi" || {
        echo "lib$library breaks its ABI. Undo that, or raise SW_LIBTOOL_VERSION and run 'make update-abi'."
        exit 1
    }
done

for change in 's/(SW_F64, 10)/(SW_F64, 11)/' \
    's/(sw_queue_options, priority, 4,/(sw_queue_options, priority, 8,/' \
    's/(sw_queue_options, priority, 4, int/(sw_queue_options, priority, 4, float/' \
    's/LAYOUT(sw_selector, /&1/' \
    's/(sw_fill, sw_status(sw_queue \*, /(sw_fill, sw_status(/' \
    's/^FUNCTION(sw_copy,/sw_status sw_gone(sw_queue *, sw_array *, sw_array *); FUNCTION(sw_gone,/'; do
    sed "$change" "$SW_SOURCE/tests/abi/starweave.abi" >changed.abi
    if holds starweave changed.abi 2>/dev/null; then
        echo "this break went unnoticed: $change"
        exit 1
    fi
done
