# SPDX-License-Identifier: GPL-2.0
rule_files:
  - ../../user/dist/alerts.yml
evaluation_interval: 1m
tests:
  - name: a failed request, and an old one that is no news
    interval: 1m
    input_series:
      - series: cqscope_failed_total{device="rxe0",owner="ib_isert"}
        values: 0 0 0 1 1 1 1 1 1 1 1
      - series: cqscope_failed_total{device="rxe0",owner="ib_iser"}
        values: 7x10
    alert_rule_test:
      - { eval_time: 2m, alertname: RdmaCompletionFailed }
      - { eval_time: 10m, alertname: RdmaCompletionFailed }
      - eval_time: 4m
        alertname: RdmaCompletionFailed
        exp_alerts:
          - exp_labels: { severity: critical, device: rxe0, owner: ib_isert }
            exp_annotations:
              summary: "A request of ib_isert failed on rxe0: run 'cqscope incidents'"
  - name: a request that stays stuck, and one that ends
    interval: 1m
    input_series:
      - series: cqscope_oldest_due_seconds{device="rxe0",owner="nvme_rdma"}
        values: 0 10 70 130
      - series: cqscope_oldest_due_seconds{device="rxe0",owner="ib_iser"}
        values: 0 10 0 0
    alert_rule_test:
      - eval_time: 3m
        alertname: RdmaRequestStuck
        exp_alerts:
          - exp_labels: { severity: critical, device: rxe0, owner: nvme_rdma }
            exp_annotations:
              summary: "A request of nvme_rdma is stuck on rxe0: run 'cqscope pending'"
  - name: a slow tail behind a fast median
    interval: 1m
    input_series:
      - series: cqscope_latency_seconds_bucket{device="rxe0",owner="ib_srp",le="0.001048576"}
        values: 0+990x15
      - series: cqscope_latency_seconds_bucket{device="rxe0",owner="ib_srp",le="0.067108864"}
        values: 0+1000x15
      - series: cqscope_latency_seconds_bucket{device="rxe0",owner="ib_srp",le="+Inf"}
        values: 0+1000x15
      - series: cqscope_latency_seconds_bucket{device="rxe0",owner="ib_iser",le="0.001048576"}
        values: 0+1000x15
      - series: cqscope_latency_seconds_bucket{device="rxe0",owner="ib_iser",le="+Inf"}
        values: 0+1000x15
    alert_rule_test:
      - eval_time: 12m
        alertname: RdmaTailSlow
        exp_alerts:
          - exp_labels: { severity: warning, device: rxe0, owner: ib_srp }
            exp_annotations:
              summary: p99.9 of ib_srp on rxe0 is above 10 ms
  - name: dropped chains
    interval: 1m
    input_series:
      - { series: cqscope_chains_dropped_total, values: 0 0 0 5 5 }
      - { series: cqscope_incidents_lost_total, values: 0x4 }
      - { series: cqscope_queues_missed_total, values: 0x4 }
    alert_rule_test:
      - { eval_time: 2m, alertname: CqscopeLosesRecords }
      - eval_time: 4m
        alertname: CqscopeLosesRecords
        exp_alerts:
          - exp_labels: { severity: warning }
            exp_annotations:
              summary: "cqscope is out of room: 'cqscope stat' names the parameter to raise"
  - name: a command that has no answer, and one that is only slow
    interval: 1m
    input_series:
      - series: cqscope_oldest_command_seconds{device="rxe0",owner="nvme_rdma"}
        values: 0 12
      - series: cqscope_oldest_command_seconds{device="rxe0",owner="ib_iser"}
        values: 0 2
    alert_rule_test:
      - eval_time: 1m
        alertname: RdmaCommandUnanswered
        exp_alerts:
          - exp_labels: { severity: critical, device: rxe0, owner: nvme_rdma }
            exp_annotations:
              summary: "A command of nvme_rdma has no answer on rxe0: run 'cqscope pending'"
  - name: findings
    interval: 1m
    input_series:
      - series: cqscope_findings{code="key_access",severity="failure"}
        values: 0 1
      - series: cqscope_findings{code="packet_loss",severity="warning"}
        values: 0 2
    alert_rule_test:
      - { eval_time: 0m, alertname: RdmaFailure }
      - { eval_time: 0m, alertname: RdmaSlowed }
      - eval_time: 1m
        alertname: RdmaFailure
        exp_alerts:
          - exp_labels: { severity: critical, code: key_access }
            exp_annotations:
              summary: "RDMA work has failed or is stuck (key_access): run 'cqscope why'"
      - eval_time: 1m
        alertname: RdmaSlowed
        exp_alerts:
          - exp_labels: { severity: warning, code: packet_loss }
            exp_annotations:
              summary: "RDMA work is being slowed (packet_loss): run 'cqscope why'"
