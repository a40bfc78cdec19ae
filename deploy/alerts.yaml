# Prometheus rules for the file that a config's `reports: prometheus:` writes.
groups:
  - name: jetbench
    rules:
      - alert: JetbenchSlower
        expr: jetbench_regressed{command="run"} == 1
        annotations:
          summary: "{{ $labels.metric }} of {{ $labels.model }} got worse on {{ $labels.board }}"
      - alert: JetbenchOverBudget
        expr: jetbench_budget_met == 0
        annotations:
          summary: "{{ $labels.model }} broke its {{ $labels.metric }} budget on {{ $labels.board }}"
      - alert: JetbenchError
        expr: jetbench_finding{command="run", severity="error"} == 1
        annotations:
          summary: "{{ $labels.id }} on {{ $labels.board }}"
      - alert: JetbenchModelFailed
        expr: jetbench_failed{command="run"} == 1
        annotations:
          summary: "{{ $labels.model }} could not be measured on {{ $labels.board }}"
      - alert: JetbenchSilent
        expr: time() - jetbench_started_timestamp_seconds{command="run"} > 2 * 86400
        annotations:
          summary: "{{ $labels.board }} has not reported for two days"
