# promtool test rules alerts_test.yml
rule_files: [alerts.yml]
tests:
  - interval: 1m
    input_series:
      - {series: 'linkrec_writes_refused{instance="a"}', values: 0x4 1x20}
      - {series: 'linkrec_calls_total{instance="a",code="OK"}', values: 0+1000x25}
      - {series: 'linkrec_calls_total{instance="a",code="NOT_FOUND"}', values: 0+500x25}
      - {series: 'linkrec_calls_total{instance="a",code="RESOURCE_EXHAUSTED"}', values: 0x12 0+100x12}
    alert_rule_test:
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
