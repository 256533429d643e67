groups:
  - name: linkrec
    rules:
      - alert: LinkrecDown
        expr: up{job="linkrec"} == 0
        for: 2m
        labels: {severity: critical}
        annotations: {summary: "The server cannot be scraped."}

      - alert: LinkrecRefusesWrites
        expr: linkrec_writes_refused == 1
        for: 1m
        labels: {severity: critical}
        annotations: {summary: "All writes fail. The server's log says why."}

      - alert: LinkrecFailsCalls
        expr: >
          sum by (instance) (rate(linkrec_calls_total{code=~"RESOURCE_EXHAUSTED|DEADLINE_EXCEEDED|UNAVAILABLE|INTERNAL"}[5m]))
          / sum by (instance) (rate(linkrec_calls_total[5m])) > 0.01
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "More than 1% of calls fail from overload or faults."}

      - alert: LinkrecSlowLists
        expr: >
          histogram_quantile(0.99, sum by (instance, le) (rate(linkrec_call_seconds_bucket{method="Recommend"}[5m]))) > 0.05
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "One list in a hundred takes more than 50 ms."}

      - alert: LinkrecSlowCommits
        expr: histogram_quantile(0.9, rate(linkrec_commit_seconds_bucket[5m])) > 0.25
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "One commit in ten takes more than 250 ms."}

      - alert: LinkrecStaleModel
        expr: linkrec_model_edits_ratio > 0.5
        for: 1h
        labels: {severity: warning}
        annotations: {summary: "Half of the graph has changed since its model was trained. See `linkrec jobs`."}

      - alert: LinkrecRecallFell
        expr: linkrec_model_validation_recall < 0.7 * max_over_time(linkrec_model_validation_recall[1d])
        for: 10m
        labels: {severity: warning}
        annotations: {summary: "The new model is much worse than the last. See `linkrec models`."}

      # Raise this if you raise --erase-within.
      - alert: LinkrecErasureIsLate
        expr: linkrec_pending_erasure_age_seconds > 3600
        for: 1m
        labels: {severity: warning}
        annotations: {summary: "A deleted node has been in the files for over an hour. The server's log says why."}

      - alert: LinkrecReplicaLags
        expr: linkrec_log_lag_seconds > 30
        for: 1m
        labels: {severity: warning}
        annotations: {summary: "A replica serves a graph that may be more than 30 s old."}

      # The server gives these series, so this also fires while `linkrec sync` is not running.
      - alert: LinkrecSyncLags
        expr: linkrec_source_lag_seconds > 2 * linkrec_source_interval_seconds + 60
        for: 2m
        labels: {severity: critical}
        annotations: {summary: "Follows, blocks and deletions are not arriving from the database. The sync's log says why."}
