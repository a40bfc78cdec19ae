# For a CI runner on a Jetson. Keep the store between jobs, with --store or JETBENCH_STORE.
runs: 5
deadline: 30min
threshold: 10%
gate: [load_s, latency_p50_ms, peak_rss_mib]
board: {clocks_pinned: true}

models:
  - path: export/classifier
    shape: [1, 224, 224, 3]
    batch: [1, 8]
    budgets: {throughput_per_s: 60}

reports:
  junit: reports/jetbench.xml
  markdown: reports/jetbench.md
  prometheus: reports/jetbench.prom
