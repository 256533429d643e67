#!/usr/bin/env bash
# run.sh BIN: runs client_test.mjs against a scratch server, with the packages that scripts/test has
# installed.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
root=$here/../../..
# shellcheck source=scripts/lib.sh
source "$root/scripts/lib.sh"

start_scratch_server "$1" --no-auto-train --http-listen 127.0.0.1:0
protoc -I "$root/proto" --include_imports --descriptor_set_out "$scratch/api" "$root"/proto/linkrec/v1/*.proto
cp "$here/client_test.mjs" "$scratch"
ln -s "$root/build/node/node_modules" "$scratch"
node "$scratch/client_test.mjs" "$scratch/api" "http://$(grep -oP 'HTTP is on \K.*' "$scratch/log")"
