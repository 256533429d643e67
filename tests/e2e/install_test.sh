#!/usr/bin/env bash
# install_test.sh BUILD: installs into a scratch folder, and uses the programs, the client library
# and the shell completion from there.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
# shellcheck source=scripts/lib.sh
source "$root/scripts/lib.sh"
start_scratch_server "$1/bin"
cmake --install "$1" --prefix "$scratch/usr" >/dev/null
PATH=$scratch/usr/bin:$PATH
[[ $(linkrec --version) == "$(linkrecd --version)" ]]

printf 'a,b\nb,c\n' | linkrec import -
cmake -S "$root/tests/e2e/consumer" -B "$scratch/consumer" -G Ninja -DCMAKE_PREFIX_PATH="$scratch/usr"
cmake --build "$scratch/consumer"
[[ $("$scratch/consumer/consumer" "$LINKREC_SERVER") == c ]]

# shellcheck source=deploy/completion.bash
source "$scratch/usr/share/bash-completion/completions/linkrec"
completes() {
  read -ra COMP_WORDS <<<"$1"
  COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
  _linkrec
  [[ ${COMPREPLY[*]} == "$2" ]] || { echo "'$1' completes to '${COMPREPLY[*]}'" >&2 && false; }
}
completes 'linkrec recom' recommend
completes 'linkrec --graph stats graphs cr' create
completes 'linkrec recommend alice --no-f' --no-follow-backs
completes 'linkrec recommend --ser' --server
completes 'linkrec recommend --scorer adam' adamic-adar
completes 'linkrecd restore --rep' --replace
