#!/usr/bin/env bash
# run_page.sh BIN PAGE: runs the `sh` and `python` blocks of a documentation page in order, against
# a scratch server. Every line of its `output` blocks must appear in what they print.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
bin=$1 page=$2
# shellcheck source=scripts/lib.sh
source "$root/scripts/lib.sh"

start_scratch_server "$bin" --no-auto-train
cd "$scratch"
ln -s "$root/proto" proto
awk '
  /^```/ { if (kind == "python") print "END_OF_PYTHON"
           kind = substr($0, 4)
           if (kind == "python") print "/usr/bin/python3 - <<\"END_OF_PYTHON\""
           next }
  kind == "sh" || kind == "python" { print }
  kind == "output" { print > "expected" }
' "$page" | sed "s/127.0.0.1:7447/$LINKREC_SERVER/" >commands
PATH=$bin:$PATH bash -euo pipefail commands | tee printed

test -s expected
if grep --invert-match --line-regexp --fixed-strings --file printed expected; then
  echo "$page shows the lines above, but its commands do not print them" >&2
  exit 1
fi
