#!/usr/bin/env bash
# The step of action.yml: runs mtcause with $MTCAUSE_ARGS, adds its report to the job
# summary, and exits as it did. It keeps to bash 3.2, which macOS has.
set -euo pipefail
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

finish() {
	echo "exit-code=$1" >>"$GITHUB_OUTPUT"
	exit "$1"
}

# xargs splits at spaces and honours quotes, but expands nothing. The first word
# keeps printf from writing an empty one when there are no others.
xargs printf '%s\0' mtcause <<<"$MTCAUSE_ARGS" >"$scratch/words" || finish 2
words=()
while IFS= read -r -d '' word; do
	words+=("$word")
done <"$scratch/words"
if [[ ${#words[@]} -lt 2 ]]; then
	echo 'give the action its "args", such as: analyze logs.jsonl' >&2
	finish 2
fi

binary=${MTCAUSE_BINARY:-}
if [[ -z $binary ]]; then
	# The job's own settings for Go, such as a target to cross-compile for, do not apply.
	plainly=(env -u GOOS -u GOARCH -u GOFLAGS GOWORK=off GOTOOLCHAIN=auto CGO_ENABLED=0)
	"${plainly[@]}" go build -C "$GITHUB_ACTION_PATH" -o "$scratch/" ./cmd/mtcause || finish 2
	binary=$scratch/mtcause
fi

report=$scratch/report.md
case ${words[1]} in
analyze | analyse | compare | test) args=("${words[1]}" -o "$report" "${words[@]:2}") ;;
*) args=("${words[@]:1}") ;;
esac

# A test's name or message must not pass for a command to the runner.
token=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
echo "::stop-commands::$token"
status=0
"$binary" "${args[@]}" 2>&1 | tee "$scratch/output" || status=${PIPESTATUS[0]}
printf '\n::%s::\n' "$token"

# An indent makes a code block of any text.
as_code() { tr '\r' '\n' | sed 's/^/    /'; }
{
	printf '## mtcause\n\n'
	if [[ ! -s $report ]]; then
		tail -n 200 "$scratch/output" | as_code
	elif [[ $status -eq 0 ]]; then
		cat "$report"
	else
		tail -n 1 "$scratch/output" | as_code # the reason
		echo
		cat "$report"
	fi
	echo
} >>"$GITHUB_STEP_SUMMARY"
finish "$status"
