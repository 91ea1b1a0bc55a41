#!/usr/bin/env bash
# Drives the timeline's page in headless Chromium. SW_SCREENSHOTS may name a folder for pictures of it.
set -euo pipefail

if ! browser=$(command -v chromium || command -v chromium-browser || command -v google-chrome) ||
    ! command -v python3 >/dev/null; then
    echo "skipped: the page's tests need Chromium and Python 3"
    exit 77
fi
PATH=$SW_BUILD/tests/lib/profile:$PATH exec python3 -B "$(dirname "$0")/page.py" "$browser"
