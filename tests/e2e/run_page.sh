#!/usr/bin/env bash
# run_page.sh BIN PAGE: runs the `sh`, `python`, `js` and `go` blocks of a documentation page in
# order, against a scratch server and a scratch PostgreSQL. Every line of its `output` blocks must appear in what they print.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
bin=$1 page=$2
# shellcheck source=scripts/lib.sh
source "$root/scripts/lib.sh"

start_scratch_server "$bin" --no-auto-train --http-listen 127.0.0.1:0
http=$(grep -oP 'HTTP is on \K.*' "$scratch/log")
if grep --quiet psql "$page"; then start_scratch_postgres; fi
# Go takes its libraries from Debian's packages, and this folder for the module "app".
export GO111MODULE=off GOPATH=$scratch:/usr/share/gocode GOCACHE=$scratch/go-cache CGO_ENABLED=0
export no_proxy=127.0.0.1
mkdir -p "$scratch/src/app"
cd "$scratch/src/app"
ln -s "$root/proto" proto
awk '
  BEGIN { print "trap \"jobs -p | xargs -r kill 2>/dev/null || true\" EXIT"
          run["python"] = "/usr/bin/python3 -"
          run["js"] = "node --input-type=module"
          run["go"] = "{ cat >main.go && go run main.go; }" }
  /^```/ { if (kind in run) print "END_OF_BLOCK"
           kind = substr($0, 4)
           if (kind in run) print run[kind] " <<\"END_OF_BLOCK\""
           next }
  kind == "sh" || kind in run { print }
  kind == "output" { print > "expected" }
' "$page" | sed "s/127.0.0.1:7447/$LINKREC_SERVER/; s/127.0.0.1:7448/$http/" >commands
PATH=$bin:$PATH bash -euo pipefail commands | tee printed

test -s expected
if grep --invert-match --line-regexp --fixed-strings --file printed expected; then
  echo "$page shows the lines above, but its commands do not print them" >&2
  exit 1
fi
