# shellcheck shell=bash
# Shared by the scripts. The caller sets $root to the project's folder.

# Installs what is missing and builds linkrecd and linkrec into build/bin.
build_programs() {
  "${root:?}/scripts/install-packages" build
  # Without a test build so far, GoogleTest may be missing.
  [[ -f $root/build/build.ninja ]] || cmake -S "$root" --preset release -DLINKREC_TESTS=OFF >/dev/null
  cmake --build "$root/build" --parallel "$(nproc)" --target linkrecd linkrec >&2
}

# start_scratch_server BIN [FLAG...]: starts linkrecd on a free port and a new folder, $scratch, and
# points the client at it. Both go when the script ends, and so do the processes in $others and
# the folders in $other_folders.
start_scratch_server() {
  scratch=$(mktemp -d)
  others=()
  other_folders=()
  trap 'kill "${server:-}" "${others[@]}" 2>/dev/null || true; wait; rm -rf "$scratch" "${other_folders[@]}"' EXIT
  restart_scratch_server "$@"
}

# restart_scratch_server BIN [FLAG...]: starts a server on that folder, once the last one has ended.
restart_scratch_server() {
  : >"$scratch/log"
  "$1/linkrecd" --data "$scratch/data" --listen 127.0.0.1:0 "${@:2}" 2>>"$scratch/log" &
  server=$!
  until LINKREC_SERVER=$(grep -oP 'listening on \K.*' "$scratch/log"); do
    kill -0 "$server" 2>/dev/null || { cat "$scratch/log" >&2; exit 1; }
    sleep 0.05
  done
  export LINKREC_SERVER
}

# start_nats FOLDER: starts a NATS server on a free port, with its files in FOLDER, and sets $nats
# to its process and $nats_url to its address. The caller stops it.
start_nats() {
  printf 'listen: "127.0.0.1:-1"\njetstream { store_dir: "%s" }\n' "$1" >"$1.conf"
  "${LINKREC_NATS_SERVER:-$root/build/servers/bin/nats-server}" -c "$1.conf" 2>"$1.log" &
  nats=$!
  until grep -qs 'Server is ready' "$1.log"; do
    kill -0 "$nats" 2>/dev/null || { cat "$1.log" >&2; exit 1; }
    sleep 0.05
  done
  # shellcheck disable=SC2034
  nats_url=nats://$(grep -oP 'client connections on \K.*' "$1.log")
}

# Starts a PostgreSQL that allows logical replication, and points libpq and psql at it. Call it after
# start_scratch_server, with which it goes.
start_scratch_postgres() {
  # Another user may have to reach this folder, so it is not inside $scratch.
  other_folders+=("$(mktemp -d)")
  unset "${!PG@}"
  export PGHOST=${other_folders[-1]} PGUSER=postgres PATH=$root/build/servers/postgres/bin:$PATH
  "$root/scripts/scratch-postgres" "$PGHOST" --wal_level=logical 2>"$scratch/postgres.log" &
  others+=($!)
  until pg_isready --quiet; do
    kill -0 $! 2>/dev/null || { cat "$scratch/postgres.log" >&2; exit 1; }
    sleep 0.05
  done
}
