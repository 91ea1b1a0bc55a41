#!/usr/bin/env bash
# build-aux/check-cuda, which decides for configure and quickstart, on stand-ins for several toolkits.
set -euo pipefail

# As conda lays it out. The stubs come first, and nothing is beside bin.
root=$(pwd -P)/targets/x86_64-linux
mkdir -p bin "$root/include" "$root/lib/stubs"
touch "$root/include/cuda_runtime_api.h" "$root/lib/libcudart.so"
cat >bin/nvcc <<'END'
#!/usr/bin/env bash
case $* in
*--version*) echo "Cuda compilation tools, release $RELEASE, V$RELEASE.1" ;;
*--list-gpu-arch*) printf 'compute_%s\n' $KNOWN ;;
*-gencode=*) [[ $* =~ compute_([0-9]+) && " $KNOWN " = *" ${BASH_REMATCH[1]} "* ]] ;;
*--dryrun*) printf '#$ INCLUDES="-I%s/include"\n#$ LIBRARIES= "-L%s/lib/stubs" "-L%s/lib"\n' "$TOP" "$TOP" "$TOP" >&2 ;;
*) [ -z "${FAULT:-}" ] || { echo "$FAULT" >&2 && exit 1; } ;;
esac
END
chmod +x bin/nvcc
export TOP=$PWD/bin/../targets/x86_64-linux RELEASE=12.4 KNOWN='60 70 75 80 90'

# answers STATUS TEXT CAPABILITIES [NVCC]
answers() {
    local answer status=0
    answer=$("$SW_SOURCE/build-aux/check-cuda" "$3" "${4:-bin/nvcc}") || status=$?
    [[ $status = "$1" && $answer = *"$2" ]] && return
    echo "for \"$3\" wanted $1 and \"$2\", but got $status and \"$answer\""
    exit 1
}

answers 0 "12:$root/include:$root/lib" '70,80 90a'
TOP=/usr answers 0 '12::' 80
RELEASE=11.8 answers 1 'CUDA 11.8, but 12.0 or later is needed' 80
FAULT='fatal error: nvrtc.h: No such file' answers 1 'cannot compile: fatal error: nvrtc.h: No such file' 80
answers 1 'does not run, or is not nvcc' 80 bin/absent
for capability in 60 100 8.0 sm_80; do
    answers 2 "capability $capability; with CUDA 12.4, choose from 70 75 80 90" "80,$capability"
done
RELEASE=13.0 KNOWN='75 100 80' answers 2 'capability 70; with CUDA 13.0, choose from 75 80 100' 70
