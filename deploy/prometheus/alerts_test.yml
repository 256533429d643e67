# promtool test rules alerts_test.yml
rule_files: [alerts.yml]
tests:
  - interval: 1m
    input_series:
      - {series: 'linkrec_writes_refused{instance="a"}', values: 0x4 1x20}
      - {series: 'linkrec_calls_total{instance="a",code="OK"}', values: 0+1000x25}
      - {series: 'linkrec_calls_total{instance="a",code="NOT_FOUND"}', values: 0+500x25}
      - {series: 'linkrec_calls_total{instance="a",code="RESOURCE_EXHAUSTED"}', values: 0x12 0+100x12}
      - {series: 'linkrec_source_lag_seconds{source="stream"}', values: 5x9 65+60x15}
      - {series: 'linkrec_source_interval_seconds{source="stream"}', values: 5x25}
      - {series: 'linkrec_source_lag_seconds{source="hourly"}', values: 2000+60x25}
      - {series: 'linkrec_source_interval_seconds{source="hourly"}', values: 3600x25}
    alert_rule_test:
      - {eval_time: 10m, alertname: LinkrecSyncLags}
      - eval_time: 15m
        alertname: LinkrecSyncLags
        exp_alerts:
          - exp_labels: {source: stream, severity: critical}
            exp_annotations: {summary: "Follows, blocks and deletions are not arriving from the database. The sync's log says why."}
      - {eval_time: 4m, alertname: LinkrecRefusesWrites}
      - eval_time: 8m
        alertname: LinkrecRefusesWrites
        exp_alerts:
          - exp_labels: {instance: a, severity: critical}
            exp_annotations: {summary: "All writes fail. The server's log says why."}
      - {eval_time: 12m, alertname: LinkrecFailsCalls}
      - eval_time: 24m
        alertname: LinkrecFailsCalls
        exp_alerts:
          - exp_labels: {instance: a, severity: warning}
            exp_annotations: {summary: "More than 1% of calls fail from overload or faults."}
