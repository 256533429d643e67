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
# points the client at it. Both go when the script ends, and so do the processes in $others.
start_scratch_server() {
  scratch=$(mktemp -d)
  : >"$scratch/log"
  "$1/linkrecd" --data "$scratch/data" --listen 127.0.0.1:0 "${@:2}" 2>>"$scratch/log" &
  server=$!
  others=()
  trap 'kill "$server" "${others[@]}" 2>/dev/null || true; wait; rm -rf "$scratch"' EXIT
  until LINKREC_SERVER=$(grep -oP 'listening on \K.*' "$scratch/log"); do
    kill -0 "$server" 2>/dev/null || { cat "$scratch/log" >&2; exit 1; }
    sleep 0.05
  done
  export LINKREC_SERVER
}
