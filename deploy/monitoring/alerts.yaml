# Prometheus rules. docs/runbook.md has an entry for each, and says what the limits assume.
groups:
  - name: lethe
    rules:
      - alert: LetheJobDown
        expr: absent(flink_taskmanager_job_task_operator_anchorLagSeconds)
        for: 5m
        labels: {severity: page}
        annotations:
          summary: The job is not running, or is not scraped. No erasure moves.
          runbook: docs/runbook.md#lethejobdown
      - alert: LetheJobRestarting
        expr: increase(flink_jobmanager_job_numRestarts{job_name="Lethe"}[15m]) > 3
        labels: {severity: page}
        annotations:
          summary: The job keeps restarting.
          runbook: docs/runbook.md#lethejobrestarting
      - alert: LetheCommandsWaiting
        expr: flink_taskmanager_job_task_operator_lane_inputLagSeconds{lane="commands"} > 300
        for: 2m
        labels: {severity: page}
        annotations:
          summary: Commands have waited in Kafka for over five minutes. Those to be erased are still readable.
          runbook: docs/runbook.md#lethecommandswaiting
      - alert: LetheWritesWaiting
        expr: flink_taskmanager_job_task_operator_lane_inputLagSeconds{lane="writes"} > 3600
        for: 10m
        labels: {severity: ticket}
        annotations:
          summary: Writes have waited in Kafka for over an hour.
          runbook: docs/runbook.md#lethewriteswaiting
      - alert: LetheAnchoringStalled
        expr: flink_taskmanager_job_task_operator_anchorLagSeconds > 300
        for: 2m
        labels: {severity: page}
        annotations:
          summary: Committed entries are not being signed. New erasures get no certificate.
          runbook: docs/runbook.md#letheanchoringstalled
      - alert: LetheResultsStalled
        expr: flink_taskmanager_job_task_operator_resultLagSeconds > 600
        for: 2m
        labels: {severity: ticket}
        annotations:
          summary: Results are not reaching Kafka.
          runbook: docs/runbook.md#letheresultsstalled
      - alert: LetheFinalityLate
        expr: flink_taskmanager_job_task_operator_oldestUnfinalSeconds > 10 * 86400
        for: 10m
        labels: {severity: ticket}
        annotations:
          summary: An erasure is not final ten days after it was shredded.
          runbook: docs/runbook.md#lethefinalitylate
      - alert: LetheDeadlineNear
        expr: flink_taskmanager_job_task_operator_oldestRequestSeconds > 21 * 86400
        for: 10m
        labels: {severity: page}
        annotations:
          summary: An erasure that was requested over three weeks ago is not final.
          runbook: docs/runbook.md#lethedeadlinenear
      - alert: LetheWorkerFailing
        expr: increase(flink_taskmanager_job_task_operator_workerFailures[5m]) > 0
        for: 10m
        labels: {severity: ticket}
        annotations:
          summary: A background stage has been failing for ten minutes.
          runbook: docs/runbook.md#letheworkerfailing
      - alert: LetheTransactionsRetrying
        expr: sum by (job_id) (rate(flink_taskmanager_job_task_operator_transactionRetries[5m])) > 1
        for: 15m
        labels: {severity: ticket}
        annotations:
          summary: More than one transaction a second is tried again.
          runbook: docs/runbook.md#lethetransactionsretrying
      # A code's counter appears with its first result, where increase() sees no rise.
      - alert: LetheInputRejected
        expr: |
          sum by (job_id, code) (
            increase(flink_taskmanager_job_task_operator_outcome_code_results{outcome="rejected", code!~"ingest.key.destroyed"}[15m]) > 0
            or (
              flink_taskmanager_job_task_operator_outcome_code_results{outcome="rejected", code!~"ingest.key.destroyed"}
              unless flink_taskmanager_job_task_operator_outcome_code_results offset 15m
            )
          )
        labels: {severity: ticket}
        annotations:
          summary: Input is being rejected. If it was an erasure, nobody was erased.
          runbook: docs/runbook.md#letheinputrejected
      - alert: LetheLocksExpiring
        expr: flink_taskmanager_job_task_operator_lockSecondsLeft < 90 * 86400
        for: 1h
        labels: {severity: ticket}
        annotations:
          summary: The oldest locked object can be deleted within 90 days.
          runbook: docs/runbook.md#lethelocksexpiring
      - alert: LetheErasureRecovered
        expr: flink_taskmanager_job_task_operator_probesRecovered > 0
        labels: {severity: page}
        annotations:
          summary: A probe has opened the key of an erased subject.
          runbook: docs/runbook.md#letheerasurerecovered
