#!/usr/bin/env bash
# Checks what the packages are built from, and the GitHub Action as the manual uses it.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=.ci/setup.sh
source .ci/setup.sh

"$PEERS/bin/goreleaser" check
go vet -tags manpages ./cmd/mtcause
sh scripts/package-files.sh
gzip -dc build/man/mtcause-analyze.1.gz | grep -e '--fail-on'

# actionlint reads an action only through a workflow that uses it.
mkdir -p "$scratch/repo/.git" "$scratch/repo/.github/workflows"
cp action.yml "$scratch/repo"
sed -n '/^name: invariants/,/args:/p' docs/ci.md | sed 's,OWNER/mtcause@REF,./,' >"$scratch/repo/.github/workflows/manual.yml"
(cd "$scratch/repo" && "$PEERS/bin/actionlint")
