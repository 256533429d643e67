#!/usr/bin/env bash
# make.sh NAME store|backup|log [BIN]: writes one of everything with the programs in BIN, by default
# this build's, and keeps the store, a backup or the replicas' log in a new folder here.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
root=$here/../../..
# shellcheck source=scripts/lib.sh
source "$root/scripts/lib.sh"
kept=$here/$1
kind=$2
bin=${3:-$root/build/bin}
PATH=$bin:$PATH
mkdir "$kept"
parts=$(mktemp -d)
flags=(--no-auto-train --backup-dir "$parts/backups")
if [[ $kind == log ]]; then
  start_nats "$parts/nats"
  flags+=(--log "$nats_url" --snapshot-entries 10)
fi
start_scratch_server "$bin" "${flags[@]}"
[[ $kind != log ]] || others+=("$nats")
until linkrec health >/dev/null 2>&1; do sleep 0.1; done

{
  linkrec generate --nodes 700 --mean-degree 10 | linkrec import -
  seq 600 | sed 's/^/hub,/' | linkrec import -
  printf 'source,target,time\na,b,2020-01-01\nb,c,\n' | linkrec --graph friends import - --undirected
  linkrec train
  linkrec delete-node 5
  if [[ $kind == log ]]; then
    # An empty replica starts from this snapshot, and the kept one from this point.
    until grep -q 'made a snapshot' "$scratch/log"; do linkrec add hub 1 && sleep 0.3; done
    kill "$server" && wait "$server"
    cp -r "$scratch/data" "$parts/data"
    restart_scratch_server "$bin" --no-auto-train --log "$nats_url"
    until linkrec health 2>/dev/null; do sleep 0.1; done
    linkrec train orfp
    linkrec models use 2
    linkrec delete-node 7
  fi
  # These stay in RocksDB's log.
  linkrec add é 1 --time 2024-05-17
  linkrec remove hub 9
  linkrec dismiss 1 3 --until 9000-01-01
  linkrec block 1 4
  linkrec hide 6
  linkrec attributes define seen --kind time
  linkrec attributes define score --kind number
  linkrec attributes define state --filter-only
  linkrec attributes define tags --public
  linkrec attributes set 11 seen=2024-05-17 score=-0.5 tags=a tags=b
  linkrec attributes set loner state=suspended tags=b
  linkrec policy set --where 'state!=suspended'
  linkrec hide 6 --reason dormant
  linkrec mute 11 12
  linkrec requested 11 loner
  linkrec private-follows 13
  linkrec block-value 12 tags=a
  linkrec merge 11 moved
  linkrec policy lists set --credit-within 2h --new-days 3
  linkrec experiments start trial --arm old --arm new:scorer=jaccard,discount=0.25
  linkrec recommend 20 visitor --record --screen home --only 300 --only 301
  linkrec add 20 300
} >/dev/null
sleep 1
"$here/contents.sh" >"$kept/contents.txt"

case $kind in
  store)
    cp -r "$scratch/data" "$kept/data"
    rm "$kept/data/db/LOCK"
    ;;
  backup)
    linkrec backup >/dev/null
    tar -czf "$kept/backups.tar.gz" --owner 0 --group 0 --numeric-owner -C "$parts" backups
    ;;
  log)
    kill "$server" && wait "$server"
    kill "$nats" && { wait "$nats" || true; }
    tar -czf "$kept/log.tar.gz" --owner 0 --group 0 --numeric-owner -C "$parts" nats data
    ;;
esac
rm -r "$parts"
