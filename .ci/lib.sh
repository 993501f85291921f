# shellcheck shell=bash
# Sourced by every script here: strict mode, the repository's root as the
# working directory, and a scratch folder that goes when the script ends.

set -euo pipefail
shopt -s inherit_errexit
cd "$(dirname "${BASH_SOURCE[0]}")/.."
PATH=$PATH:/usr/local/go/bin

export CI=true # a test that lacks a program fails here, and elsewhere skips

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

fail() {
	echo "$0: $*" >&2
	exit 1
}

# show prints a command and runs it.
show() {
	echo "+ $*"
	"$@"
}

command -v go >/dev/null || fail "go is not on PATH: install the version that go.mod names, or a later one"
module=$(go list -m)

# find_library sets the array library to every package but the benchmarks,
# commands, manual and examples.
find_library() {
	local found
	found=$(go list ./... | grep -Ev "^$module/(bench|cmd|docs|examples)(/|\$)")
	mapfile -t library <<<"$found"
}

# only_library_modules WHAT fails if its input, one module path a line, names
# one that the library may not depend on.
only_library_modules() {
	local others
	others=$(sort -u | grep -vxF -e '' -e "$module" \
		-e github.com/bits-and-blooms/bitset -e github.com/dgryski/go-farm -e golang.org/x/sys || true)
	[[ -z $others ]] || fail "$1 depends on modules that the library may not use:"$'\n'"$others"
}
