# shellcheck shell=bash
# For `source`: sets scratch, a folder that goes when the script ends, and PEERS.
# PEERS names an environment with the programs below; if it is not set, one is
# installed from conda-forge.
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
if [[ -z ${PEERS:-} ]]; then
	export PEERS=$scratch/peers
	micromamba create -q -y -p "$PEERS" -c conda-forge python pandas pyagrum pytest pytest-cov pytest-xdist coverage ruff mypy shellcheck goreleaser actionlint
fi
