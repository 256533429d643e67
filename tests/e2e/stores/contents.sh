#!/usr/bin/env bash
# Prints what the server holds, in columns that do not depend on the processor or on later versions.
set -euo pipefail
export LC_ALL=C
ask() { "${LINKREC:-linkrec}" --format tsv "$@"; }

ask graphs | cut -f 1-4
for graph in default friends; do
  ask --graph "$graph" export | cut -f 1-3 | sort | cksum
  ask --graph "$graph" rules | cut -f 1-4
done
ask recommend 1 é --scorer common-neighbors -L 3 | cut -f 1-4
ask models | cut -f 1
# A stored model gives its scores to within rounding.
for scorer in ranker orfp; do
  ask predict 1 2 --scorer "$scorer" | awk -v name="$scorer" 'NR == 2 { printf "%s %.1f\n", name, $3 }'
done
