# A nightly run on a robot whose own software must be paused. Run it as root.
store: results/history.sqlite
runs: 10
deadline: 2h
board: {power_mode: 25W, clocks_pinned: true, hold: true}
cool_below: 55
cool_down: 10min
before: systemctl stop perception.service
after: systemctl start perception.service
silence: [sd-card-io]

models:
  - name: detector
    path: models/detector
    input: frames/
    fps: 30
    duration: 20s
    budgets: {latency_p99_ms: 33, dropped_frames_pct: 1%, ready_s: 20}
  - name: planner
    path: models/planner.h5
    imports: [layers.py]
    measure: load-time
    cold: true
    budgets: {peak_rss_mib: 1.5 GiB}
  - name: pipeline
    together:
      - {path: models/detector, input: frames/, fps: 30, budgets: {dropped_frames_pct: 1%}}
      - {path: models/tracker.onnx, fps: 10}
    budgets: {peak_rss_mib: 3 GiB, power_mw: 20 W}

reports:
  html: results/latest.html
  json: results/{started}.json
