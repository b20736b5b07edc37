# SPDX-License-Identifier: GPL-2.0
# Example alert rules for the metrics of 'cqscope stat --prometheus'.
groups:
  - name: cqscope
    rules:
      - alert: RdmaFailure
        expr: cqscope_findings{severity="failure"} > 0
        labels:
          severity: critical
        annotations:
          summary: "RDMA work has failed or is stuck ({{ $labels.code }}): run 'cqscope why'"
      - alert: RdmaSlowed
        expr: cqscope_findings{severity="warning"} > 0
        labels:
          severity: warning
        annotations:
          summary: "RDMA work is being slowed ({{ $labels.code }}): run 'cqscope why'"
      - alert: RdmaCompletionFailed
        expr: increase(cqscope_failed_total[5m]) > 0
        labels:
          severity: critical
        annotations:
          summary: "A request of {{ $labels.owner }} failed on {{ $labels.device }}: run 'cqscope incidents'"
      - alert: RdmaRequestStuck
        expr: cqscope_oldest_due_seconds > 5
        for: 1m
        labels:
          severity: critical
        annotations:
          summary: "A request of {{ $labels.owner }} is stuck on {{ $labels.device }}: run 'cqscope pending'"
      - alert: RdmaCommandUnanswered
        expr: cqscope_oldest_command_seconds > 5
        labels:
          severity: critical
        annotations:
          summary: "A command of {{ $labels.owner }} has no answer on {{ $labels.device }}: run 'cqscope pending'"
      - alert: RdmaTailSlow
        expr: histogram_quantile(0.999, rate(cqscope_latency_seconds_bucket[5m])) > 0.01
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: "p99.9 of {{ $labels.owner }} on {{ $labels.device }} is above 10 ms"
      - alert: CqscopeLosesRecords
        expr: >-
          increase(cqscope_chains_dropped_total[15m]) + increase(cqscope_incidents_lost_total[15m])
          + increase(cqscope_queues_missed_total[15m]) > 0
        labels:
          severity: warning
        annotations:
          summary: "cqscope is out of room: 'cqscope stat' names the parameter to raise"
