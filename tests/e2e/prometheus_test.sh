#!/usr/bin/env bash
# prometheus_test.sh BIN TOOLS: has a real Prometheus scrape a server with the configuration in
# deploy/, and checks the alerts and the dashboard against what it got.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
# shellcheck source=scripts/lib.sh
source "$root/scripts/lib.sh"
PATH=$1:$2:$PATH
export LINKREC_TOKEN=keeper-0123456789 no_proxy=127.0.0.1
LINKRECD_TOKENS="admin:$LINKREC_TOKEN metrics:scraper-0123456789" \
  start_scratch_server "$1" --metrics-listen 127.0.0.1:0 --no-auto-train
metrics=$(grep -oP 'metrics are on \K.*' "$scratch/log")
cd "$scratch"

linkrec generate --nodes 1000 | linkrec import -
linkrec train >/dev/null
linkrec experiments start trial --arm a --arm b >/dev/null
linkrec recommend 1 stranger --record --screen home >/dev/null
linkrec node stranger 2>/dev/null || true
[[ $(curl -s -o /dev/null -w '%{http_code}' "http://$metrics/metrics") == 401 ]]
curl -sfu :scraper-0123456789 "http://$metrics/metrics" | promtool check metrics

cp "$root"/deploy/prometheus/alerts*.yml .
printf scraper-0123456789 >token
sed "s/linkrec:9447/$metrics/; s|/run/secrets/metrics_token|token|; s/15s/200ms/" \
  "$root/deploy/prometheus/prometheus.yml" >prometheus.yml
promtool check config prometheus.yml
promtool test rules alerts_test.yml
prometheus --config.file prometheus.yml --web.listen-address 127.0.0.1:0 \
  --storage.tsdb.path tsdb 2>prometheus.log &
others+=($!)
until address=$(grep -oP 'Listening on" address=\K\S+' prometheus.log); do
  kill -0 $!
  sleep 0.1
done

value() { curl -s "http://$address/api/v1/query" --data-urlencode "query=$1" | jq -r '.data.result[0].value[1]' 2>/dev/null; }
expect() { [[ $(value "$1") == "$2" ]] || { echo "$1 is $(value "$1"), not $2" >&2 && false; }; }
until [[ $(value 'count_over_time(up[1m]) > bool 2') == 1 ]]; do sleep 0.2; done
[[ $(value up) == 1 ]] || { curl -s "http://$address/api/v1/targets" && false; }
expect 'linkrec_graph_links{graph="default"}' "$(linkrec --format json stats | jq .edges)"
expect 'linkrec_calls_total{method="GetNode",code="NOT_FOUND"}' 1
expect 'linkrec_call_seconds_count{method="BatchRecommend"}' 1
expect linkrec_commit_seconds_count 3
expect linkrec_lists_total 2
expect 'linkrec_results_shown{by="screen",name="home"}' 20
expect 'sum(linkrec_arm_users)' 2
expect 'linkrec_fallback_suggestions_total / linkrec_suggestions_total' 0.5
expect 'linkrec_model_validation_recall > bool 0.3' 1

start_scratch_postgres
psql -qc 'CREATE TABLE follows (a int, b int)'
printf '%s\n' 'compare_every = 600' 'links = { table = "follows", source = "a", target = "b" }' >sync.toml
linkrec --graph followed sync sync.toml &
others+=($!)
until [[ $(value linkrec_source_interval_seconds) == 600 ]]; do
  kill -0 $!
  sleep 0.2
done

# Every panel has data, and every alert uses metrics that exist. Only replicas have a log.
jq -r '.panels[].targets[].expr' "$root/deploy/grafana/linkrec.json" | grep -v linkrec_log_ |
  while read -r query; do expect "count(${query//\$__rate_interval/1m}) > bool 0" 1; done
grep -oP 'linkrec_(?!log_)\w+' alerts.yml | sort -u |
  while read -r name; do expect "count($name) > bool 0" 1; done
