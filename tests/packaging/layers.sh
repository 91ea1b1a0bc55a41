#!/usr/bin/env bash
# No folder of the source includes, however indirectly, one that includes it.
set -euo pipefail

cd "$SW_SOURCE"
grep -r -o -E '^#include "(apps|codelets|lib)/[a-z_]+/' apps codelets lib |
    sed -E 's|^(\w+/\w+)/.*"(\w+/\w+)/$|\1 \2|' | sort -u | tsort | grep -x codelets/base
