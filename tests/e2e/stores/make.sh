#!/usr/bin/env bash
# make.sh NAME: writes a store with one of everything, by this build, into a new folder here.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
root=$here/../../..
# shellcheck source=scripts/lib.sh
source "$root/scripts/lib.sh"
PATH=$root/build/bin:$PATH
mkdir "$here/$1"
start_scratch_server "$root/build/bin" --no-auto-train

{
  linkrec generate --nodes 700 --mean-degree 10 | linkrec import -
  seq 600 | sed 's/^/hub,/' | linkrec import -
  printf 'source,target,time\na,b,2020-01-01\nb,c,\n' | linkrec --graph friends import - --undirected
  linkrec train
  linkrec delete-node 5
  # These stay in RocksDB's log.
  linkrec add é 1 --time 2024-05-17
  linkrec remove hub 9
  linkrec dismiss 1 3 --until 9000-01-01
  linkrec block 1 4
  linkrec hide 6
} >/dev/null
sleep 1
"$here/contents.sh" >"$here/$1/contents.txt"
cp -r "$scratch/data" "$here/$1/data"
rm "$here/$1/data/db/LOCK"
