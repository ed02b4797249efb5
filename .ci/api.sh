#!/usr/bin/env bash
# Fails if a public Go package has changed so that code written for a release may
# no longer compile. The releases are the commits that name the folders of
# cmd/mtcause/testdata/release.
set -euo pipefail
cd "$(dirname "$0")/.."

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
GOBIN=$scratch go install golang.org/x/exp/cmd/apidiff@v0.0.0-20261121134650-e1094eeca1b5

status=0
for folder in cmd/mtcause/testdata/release/*/; do
	release=$(basename "$folder")
	if ! git cat-file -e "$release^{commit}" 2>/dev/null; then
		echo "release $release is not in this clone's history; if the clone is shallow, run: git fetch --unshallow" >&2
		exit 1
	fi
	mkdir "$scratch/$release"
	git archive "$release" | tar -x -C "$scratch/$release"

	# A package is public if another module can import it.
	packages=$(go list -C "$scratch/$release" -f '{{if ne .Name "main"}}{{.ImportPath}}{{end}}' ./... | grep -v /internal/)
	for package in $packages; do
		(cd "$scratch/$release" && "$scratch/apidiff" -w "$scratch/released.api" "$package")
		# apidiff exits with 0 whatever it finds, so its output is the verdict.
		changes=$("$scratch/apidiff" -incompatible "$scratch/released.api" "$package")
		if [[ -n $changes ]]; then
			printf '%s is incompatible with release %s:\n%s\n' "$package" "$release" "$changes" >&2
			status=1
		else
			echo "$package is compatible with release $release"
		fi
	done
done
exit "$status"
