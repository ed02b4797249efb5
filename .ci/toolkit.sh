#!/usr/bin/env bash
# Lints the pyAgrum side of bench/toolkit, and checks that pyAgrum reads a network
# that mtcause wrote and gives the same posteriors.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=.ci/setup.sh
source .ci/setup.sh

"$PEERS/bin/ruff" check --no-cache bench/toolkit bench/worker
"$PEERS/bin/ruff" format --no-cache --check bench/toolkit bench/worker
"$PEERS/bin/mypy" --strict --ignore-missing-imports --follow-imports=skip --cache-dir "$scratch/mypy" bench/toolkit bench/worker

go run ./cmd/mtcause fit bench/toolkit/testdata/names.jsonl -o "$scratch/names.bif"
go run ./bench/toolkit -python "$PEERS/bin/python" "$scratch/names.bif"
