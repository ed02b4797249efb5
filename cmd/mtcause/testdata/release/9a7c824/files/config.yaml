# Every key. Some act on photos.jsonl, some on results.csv, and some on traces.json.
version: 1
invariant: [result*]
factor: [host*, load*]
component: [level*]
ignore: ["*_id"]
violated: [red]
held: green
decimal: comma
separate_files: true
skip_bad_lines: true
spans_by: name
max_latency: 500ms
graph: photos.dot
format: json
fail_on: violation
output: [report.md]
all: true
baselines: {model: v2}
tolerances: {drift: 0.05}
derived:
  both: mirror and colour
parts:
  detect: {invariants: [box], may_fail: lighting == "dark"}
  segment: {invariants: mirror}
composite: pipeline
