# Every key of a config, every figure that `gate` takes, and every kind of budget.
store: results/history.sqlite
python: env/bin/python
telemetry: sysfs
runs: 2
threshold: 20%
gate: [import_s, load_s, first_call_s, ready_s, peak_rss_mib, latency_p50_ms, latency_p90_ms,
       latency_p99_ms, energy_per_call_mj]
board: {power_mode: MAXN, clocks_pinned: true, hold: true}
busy_above: 100%
fail_after_skips: 2
deadline: 1.5h
cool_down: 10min
cool_below: 55
before: echo before >> hooks.txt
after: [echo after >> hooks.txt, echo last >> hooks.txt]
silence: [tensorflow-missing, sd-card-io]

models:
  - name: detector
    path: scripted
    measure: infer
    input: inputs.npy
    shape: {x: [1, 2]}
    batch: [1]
    pixel_range: [-1, 1]
    signature: serving_default
    outputs: [y]
    imports: [layers.py]
    runs: 1
    device: cpu
    cold: true
    fps: 100
    duration: 0.2s
    timeout: 600
    trace: false
    call_styles: false
    budgets:
      import_s: 601
      load_s: 602s
      first_call_s: 603
      ready_s: 11min
      peak_rss_mib: 1.5 GiB
      latency_p50_ms: 60001
      latency_p90_ms: 60002ms
      latency_p99_ms: 61s
      energy_per_call_mj: 500
      power_mw: 10000
      max_temp_c: 80
      dropped_frames_pct: 100%
      throughput_per_s: 1000000
  - {name: planner, path: scripted, measure: load-time}

reports:
  json: results/{started}.json
  markdown: results/latest.md
  html: results/latest.html
  junit: results/junit.xml
  prometheus: results/jetbench.prom
