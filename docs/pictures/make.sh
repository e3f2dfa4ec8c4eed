#!/usr/bin/env bash
# make.sh BIN: takes the manual's screenshots with the programs in that folder. `./dev pictures` calls it.
set -euo pipefail
bin=$(realpath "$1")
here=$(dirname "$(realpath "$0")")
resources=$here/../../resources
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
export QT_QPA_PLATFORM=offscreen XDG_CONFIG_HOME=$scratch XDG_DATA_HOME=$scratch

# Status 1 is a finding, which some of the pictures are there to show.
take() {
  local name=$1
  shift
  "$bin/bufscope" --theme dark --size 1366x768 --screenshot "$here/$name.png" "$@" || (($? == 1))
}

take window
take program "$resources/examples/program-pitch-mixed-up.cu" --run
take program-pitches "$resources/examples/program-pitch-assumed.cu" --panel pitches --run
take race "$resources/lessons/product.cu" --run
take kernel "$resources/examples/5-mistake-in-a-kernel.json" --run --device sim
take simulator "$resources/examples/5-mistake-in-a-kernel.json" --run --device sim --show panel:trace
take volume "$resources/examples/7-mistake-in-a-volume.json" --run --device sim
take pitches "$resources/examples/6-choose-a-pitch.json" --panel pitches --run
take lesson "$resources"/lessons/5-*.md

"$bin/bufscope-cli" inspect "$resources/examples/lake.png" --export frame.bin --export-pitch align:512 >/dev/null
take dump frame.bin

OPENCV_OPENCL_DEVICE=:CPU: "$bin/bufscope-cli" capture --snapshots all -o edges.bufscope -- /usr/bin/python3 -c "
import sys, cv2
grey = cv2.cvtColor(cv2.UMat(cv2.imread(sys.argv[1])), cv2.COLOR_BGR2GRAY)
frames = [cv2.threshold(cv2.GaussianBlur(grey, (5, 5), 0), level, 255, cv2.THRESH_BINARY)[1] for level in (80, 120, 160)]
frames[-1].get()" "$resources/examples/lake.png"
take capture edges.bufscope
