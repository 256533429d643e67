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
# These print no line for a store of format 1.
ask rules | awk -F '\t' 'NR > 1 && $5 $6 != ""' | cut -f 1,2,5-7
ask attributes | tail -n +2 | cut -f 1-6
ask attributes export 2>/dev/null | tail -n +2 | cut -f 1-4 | sort
ask policy | tail -n +2 | cut -f 1-3
ask results 2>/dev/null | awk -F '\t' 'NR > 1 && $3 > 0' | cut -f 1-5
ask experiments 2>/dev/null | tail -n +2 | cut -f 1,2,5,6
ask policy lists | awk -F '\t' '$2 == "set"'
ask models | cut -f 1
# A stored ORFP model gives its scores to within rounding. A ranker may have to be trained anew.
ask predict 1 2 --scorer orfp | awk 'NR == 2 { printf "orfp %.1f\n", $3 }'
