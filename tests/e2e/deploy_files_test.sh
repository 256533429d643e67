#!/usr/bin/env bash
# deploy_files_test.sh BIN: checks what the compose and Kubernetes files must get right, and runs
# the probes' commands against a server that needs a token.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
# shellcheck source=scripts/lib.sh
source "$root/scripts/lib.sh"
PATH=$1:$PATH
cd "$root/deploy"

# expect WHAT FILE QUERY: the jq query must be true of the file's list of documents.
expect() { yq --exit-status --slurp "$3" "$2" >/dev/null || { echo "$2: expected $1" >&2 && false; }; }

for file in compose/*.yml; do
  expect "one service to build the image, and none to pull it" "$file" '
    [.[0].services[] | select(.image == "linkrec")]
    | (map(select(.build)) | length == 1) and all(.build or .pull_policy == "never")'
done

containers='[.[] | select(.kind == "StatefulSet").spec.template.spec.containers[]]'
for file in kubernetes/single/linkrec.yaml kubernetes/replicas/nats.yaml; do
  expect "ten minutes or more to start" "$file" \
    "$containers"' | all(.startupProbe | .periodSeconds * .failureThreshold >= 600)'
  expect "a name for each pod, ready or not" "$file" \
    'map(select(.kind == "Service").spec.publishNotReadyAddresses) == [true]'
done

# Each probe passes while the server answers, and fails while it only holds its port.
LINKRECD_TOKENS=admin:keeper-0123456789 start_scratch_server "$1"
for probe in startup readiness liveness; do
  mapfile -t command < <(yq --slurp --raw-output "${containers}[0].${probe}Probe.exec.command[]" \
    kubernetes/single/linkrec.yaml)
  "${command[@]}"
  kill -STOP "$server"
  timeout 1 "${command[@]}" && passed=true || passed=false
  kill -CONT "$server"
  if $passed; then echo "the $probe probe passes a server that does not answer" >&2 && false; fi
done
