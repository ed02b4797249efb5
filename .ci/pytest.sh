#!/usr/bin/env bash
# Lints the pytest plug-in, and tries `mtcause test` with real pytest.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=.ci/setup.sh
source .ci/setup.sh

plugin=internal/experiment/collect/pytest
"$PEERS/bin/ruff" check --no-cache "$plugin"
"$PEERS/bin/ruff" format --no-cache --check "$plugin"
"$PEERS/bin/mypy" --strict --cache-dir "$scratch/mypy" "$plugin"

# The script would skip without these.
"$PEERS/bin/python3" -c 'import pytest, coverage'
PATH=$PEERS/bin:$PATH go test -count=1 -run 'TestScript/test_pytest' ./cmd/mtcause
