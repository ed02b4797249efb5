#!/usr/bin/env bash
# Lints the scripts of the speed benchmark and the SQL recipe, and tries the
# pytest lines of docs/formats.md with real pytest.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=.ci/setup.sh
source .ci/setup.sh

suite=$scratch/suite
cp -r internal/ingest/suite/testdata/pytest "$suite"
awk '/^```/ { inside = ($0 == "```python"); next } inside' docs/formats.md >"$suite/conftest.py"

"$PEERS/bin/shellcheck" scripts/sql/*.sh
"$PEERS/bin/ruff" check --no-cache bench/speed "$suite"
"$PEERS/bin/ruff" format --no-cache --check bench/speed "$suite"
"$PEERS/bin/mypy" --strict --ignore-missing-imports --follow-imports=skip --cache-dir "$scratch/mypy" bench/speed
"$PEERS/bin/mypy" --strict --cache-dir "$scratch/mypy" "$suite"

# The suite has a planted fault, so pytest must exit with 1.
status=0
(cd "$suite" && "$PEERS/bin/pytest" -q --tb=no --junitxml=report.xml -o junit_family=xunit1 >pytest.txt) || status=$?
[[ $status == 1 ]]
go run ./cmd/mtcause analyze "$suite/report.xml" --factor photo >"$scratch/report.txt"
grep 'test_mirror: violated in 40 of 160 cases' "$scratch/report.txt"
grep 'Fix style first' "$scratch/report.txt"
