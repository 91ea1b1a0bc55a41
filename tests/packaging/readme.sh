#!/usr/bin/env bash
# The README's program is the example that is compiled, and prints what its comment says.
set -euo pipefail

# shellcheck disable=SC2016 # the backquotes are Markdown's
sed -n '/^```c$/,/^```$/p' "$SW_SOURCE/README.md" | sed '1d;$d' | diff - "$SW_SOURCE/doc/examples/first.c"
printed=$("$SW_BUILD/doc/examples/first")
[ "$printed" = "20 30 60" ]
