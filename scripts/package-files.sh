#!/bin/sh
# Writes the completions and manual pages that the packages hold into build/.
set -eu
cd "$(dirname "$0")/.."
rm -rf build
mkdir -p build/completions build/man
go build -tags manpages -o build/generator ./cmd/mtcause
build/generator completion bash >build/completions/mtcause.bash
build/generator completion zsh >build/completions/_mtcause
build/generator completion fish >build/completions/mtcause.fish
# The pages carry the commit's date, so that a second build gives the same ones.
SOURCE_DATE_EPOCH=$(git log -1 --format=%ct) build/generator manpages build/man
gzip -9n build/man/*.1
