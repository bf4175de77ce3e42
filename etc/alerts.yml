# Example alerts for Prometheus: list this file under rule_files. They assume that the servers are
# scraped by a job called micro-seq. The thresholds are starting points.
groups:
  - name: micro-seq
    rules:
      - alert: MicroSeqDown
        expr: up{job="micro-seq"} == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} cannot be scraped. Check the service and the token."

      - alert: MicroSeqBackendDown
        expr: micro_seq_backend_up == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} cannot use {{ $labels.backend }}. Its log says why."

      - alert: MicroSeqDatabaseWentBack
        expr: increase(micro_seq_guard_events_total{guard="went_back"}[1h]) > 0
        labels: {severity: critical}
        annotations:
          summary: "Counters in {{ $labels.backend }} went back and were raised. Find out why."

      - alert: MicroSeqBackendHeld
        expr: micro_seq_backend_held == 1
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.backend }} went back, and refuses draws. Its log says what it waits for."

      - alert: MicroSeqWitnessUnwritable
        expr: micro_seq_witness_up == 0
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} cannot write its witness, so it refuses draws, unless the witness is off."

      - alert: MicroSeqDrawsRefusedByGuard
        expr: increase(micro_seq_guard_events_total{guard!="went_back"}[15m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "The {{ $labels.guard }} guard refuses draws on {{ $labels.backend }}."

      - alert: MicroSeqNearCeiling
        expr: micro_seq_sequences_near_ceiling > 0
        labels: {severity: warning}
        annotations:
          summary: "Sequences on {{ $labels.backend }} have used 90% of their numbers."

      - alert: MicroSeqTransactionOpenTooLong
        expr: micro_seq_oldest_undecided_seconds > 60
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "A transaction on {{ $labels.backend }} has held a gapless number for over a minute."

      - alert: MicroSeqRequestsFailing
        expr: >
          sum by (instance) (rate(micro_seq_requests_total{
            outcome=~"internal|unavailable|busy|uncertain|contention|exhausted"}[5m]))
          / sum by (instance) (rate(micro_seq_requests_total[5m])) > 0.01
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "Over 1% of the requests to {{ $labels.instance }} fail."

      - alert: MicroSeqDrawsSlow
        expr: >
          histogram_quantile(0.99, sum by (instance, le) (rate(
            micro_seq_request_duration_seconds_bucket{
              operation=~"next|generate|increment"}[5m]))) > 0.25
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Over 1% of the draws on {{ $labels.instance }} take more than 250 ms."

      - alert: MicroSeqLogLinesDropped
        expr: increase(micro_seq_log_lines_dropped_total[15m]) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} drops log lines, because nothing reads them in time."

      - alert: MicroSeqQueueLong
        expr: micro_seq_queue_depth > 10000
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Over 10,000 requests are waiting for {{ $labels.backend }}."
