#!/usr/bin/env bash
# Shows that the rows which DuckDB and Spark count give the same ranking as the
# raw log, and that both engines draw the same sample. It needs duckdb and
# spark-sql, so it is not among the default tests.
#
# usage, from the repository root: scripts/sql/check.sh [LOG]
set -euo pipefail

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
go build -o "$work/mtcause" ./cmd/mtcause
log=${1:-$work/log.jsonl}
if [[ $# == 0 ]]; then
  # Some components are left out, and some are null: engines tend to confuse the two.
  go run ./bench/speed -write 1m |
    sed -e 's/"c003":"skipped",//' -e '/^{"case":"t[0-9]*7"/s/"c004":"[a-z]*"/"c004":null/' >"$log"
fi

# ranking LOG prints the cases, and each component's rank, status and violations.
ranking() {
  "$work/mtcause" analyze "$1" --format json >"$work/report.json"
  duckdb -csv -c "SELECT cases, unnest(ranking, recursive := true) FROM read_json('$work/report.json')"
}

ranking "$log" >"$work/raw.csv"
head -n 4 "$work/raw.csv"
for engine in duckdb spark; do
  for view in counted sampled; do
    "$(dirname "$0")/reduce.sh" "$engine" "$view" "$log" "$work/$engine-$view"
    ranking "$work/$engine-$view" >"$work/$engine-$view.csv"
  done
  diff "$work/raw.csv" "$work/$engine-counted.csv"
  rows=$(duckdb -csv -noheader -c "SELECT count(*) FROM '$work/$engine-counted/*.parquet'")
  echo "$engine: $rows counted rows give the same ranking as $(($(wc -l <"$log"))) lines"
done
diff "$work/duckdb-sampled.csv" "$work/spark-sampled.csv"
echo "both engines draw the same sample:"
head -n 4 "$work/duckdb-sampled.csv"
