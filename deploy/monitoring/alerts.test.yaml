# promtool test rules deploy/monitoring/alerts.test.yaml
rule_files: [alerts.yaml]
evaluation_interval: 1m
tests:
  - name: a healthy job, with erasures that wait out KMS and one restart, is quiet
    interval: 1m
    input_series:
      - series: flink_taskmanager_job_task_operator_anchorLagSeconds
        values: 60+0x120
      - series: flink_jobmanager_job_numRestarts{job_name="Lethe"}
        values: 0+0x110 1+0x10
      - series: flink_taskmanager_job_task_operator_lane_inputLagSeconds{lane="commands"}
        values: 2+0x120
      - series: flink_taskmanager_job_task_operator_lane_inputLagSeconds{lane="writes"}
        values: 900+0x120
      - series: flink_taskmanager_job_task_operator_resultLagSeconds
        values: 2+0x120
      - series: flink_taskmanager_job_task_operator_oldestUnfinalSeconds
        values: 691200+0x120
      - series: flink_taskmanager_job_task_operator_oldestRequestSeconds
        values: 691200+0x120
      - series: flink_taskmanager_job_task_operator_workerFailures
        values: 0+0x114 1+0x6
      - series: flink_taskmanager_job_task_operator_transactionRetries
        values: 0+6x120
      - series: flink_taskmanager_job_task_operator_outcome_code_results{outcome="rejected", code="ingest_key_destroyed"}
        values: 0+9x120
      - series: flink_taskmanager_job_task_operator_outcome_code_results{outcome="refused", code="subject_erased"}
        values: 0+9x120
      - series: flink_taskmanager_job_task_operator_lockSecondsLeft
        values: 200000000+0x120
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 119m
        exp_samples: []
  - name: a job that ends is reported after five minutes
    interval: 1m
    input_series:
      - series: flink_taskmanager_job_task_operator_anchorLagSeconds
        values: 0+0x10 stale
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 14m
        exp_samples: []
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 17m
        exp_samples:
          - {labels: '{alertname="LetheJobDown"}', value: 1}
  - name: a crash loop
    interval: 1m
    input_series:
      - series: flink_taskmanager_job_task_operator_anchorLagSeconds
        values: 0+0x120
      - series: flink_jobmanager_job_numRestarts{job_name="Lethe"}
        values: 0+1x20
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 2m
        exp_samples: []
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 6m
        exp_samples:
          - {labels: '{alertname="LetheJobRestarting"}', value: 1}
  - name: a database outage stops both lanes
    interval: 1m
    input_series:
      - series: flink_taskmanager_job_task_operator_anchorLagSeconds
        values: 0+0x120
      - series: flink_taskmanager_job_task_operator_lane_inputLagSeconds{lane="commands"}
        values: 0+60x120
      - series: flink_taskmanager_job_task_operator_lane_inputLagSeconds{lane="writes"}
        values: 0+60x120
      - series: flink_taskmanager_job_task_operator_transactionRetries
        values: 0+120x120
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 5m
        exp_samples: []
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 9m
        exp_samples:
          - {labels: '{alertname="LetheCommandsWaiting"}', value: 1}
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 75m
        exp_samples:
          - {labels: '{alertname="LetheCommandsWaiting"}', value: 1}
          - {labels: '{alertname="LetheWritesWaiting"}', value: 1}
          - {labels: '{alertname="LetheTransactionsRetrying"}', value: 1}
  - name: a bucket outage
    interval: 1m
    input_series:
      - series: flink_taskmanager_job_task_operator_anchorLagSeconds
        values: 0+60x30
      - series: flink_taskmanager_job_task_operator_resultLagSeconds
        values: 0+60x30
      - series: flink_taskmanager_job_task_operator_workerFailures
        values: 0+12x30
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 5m
        exp_samples: []
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 9m
        exp_samples:
          - {labels: '{alertname="LetheAnchoringStalled"}', value: 1}
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 15m
        exp_samples:
          - {labels: '{alertname="LetheAnchoringStalled"}', value: 1}
          - {labels: '{alertname="LetheResultsStalled"}', value: 1}
          - {labels: '{alertname="LetheWorkerFailing"}', value: 1}
  - name: a stuck erasure is reported with a week to spare
    interval: 1m
    input_series:
      - series: flink_taskmanager_job_task_operator_anchorLagSeconds
        values: 0+0x120
      - series: flink_taskmanager_job_task_operator_oldestUnfinalSeconds
        values: 0+21600x120
      - series: flink_taskmanager_job_task_operator_oldestRequestSeconds
        values: 0+21600x120
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 40m
        exp_samples: []
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 52m
        exp_samples:
          - {labels: '{alertname="LetheFinalityLate"}', value: 1}
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 96m
        exp_samples:
          - {labels: '{alertname="LetheFinalityLate"}', value: 1}
          - {labels: '{alertname="LetheDeadlineNear"}', value: 1}
  - name: a single rejection is reported, be it the first of its code or not
    interval: 1m
    input_series:
      - series: flink_taskmanager_job_task_operator_anchorLagSeconds
        values: 0+0x120
      - series: flink_taskmanager_job_task_operator_outcome_code_results{outcome="rejected", code="unknown_field"}
        values: _x10 1+0x40 2+0x40
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 5m
        exp_samples: []
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 12m
        exp_samples:
          - {labels: '{alertname="LetheInputRejected"}', value: 1}
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 40m
        exp_samples: []
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 55m
        exp_samples:
          - {labels: '{alertname="LetheInputRejected"}', value: 1}
  - name: locks near their end
    interval: 1m
    input_series:
      - series: flink_taskmanager_job_task_operator_anchorLagSeconds
        values: 0+0x120
      - series: flink_taskmanager_job_task_operator_lockSecondsLeft
        values: 7000000+0x120
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 61m
        exp_samples:
          - {labels: '{alertname="LetheLocksExpiring"}', value: 1}
  - name: a probe that opened an erased key
    interval: 1m
    input_series:
      - series: flink_taskmanager_job_task_operator_anchorLagSeconds
        values: 0+0x10
      - series: flink_taskmanager_job_task_operator_probesRecovered
        values: 0 0 0 1 1
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 2m
        exp_samples: []
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 4m
        exp_samples:
          - {labels: '{alertname="LetheErasureRecovered"}', value: 1}
