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

# Most of a run is spent compiling, and a fifth of that on tables that only a debugger reads.
GOFLAGS="$(go env GOFLAGS) -gcflags=all=-dwarf=false"
export GOFLAGS

# find_library divides the packages, but for the benchmarks, commands, manual and
# examples, into two arrays. extras has record, study and inspect, which may link
# other modules, and the internal packages that only they use. library has the rest.
find_library() {
	local all tops own
	local extra="^$module/(record|study|inspect)(/|\$)"
	all=$(go list ./... | grep -Ev "^$module/(bench|cmd|docs|examples)(/|\$)")

	mapfile -t tops < <(grep -Ev -e "$extra" -e /internal/ <<<"$all")
	own=$(go list -deps -test "${tops[@]}")
	mapfile -t tops < <(grep -E "$extra" <<<"$all")
	mapfile -t extras < <(go list -deps -test "${tops[@]}" | grep -xF "$all" | grep -vxF "$own")
	mapfile -t library < <(grep -vxF "$(printf '%s\n' "${extras[@]}")" <<<"$all")
}

# find_short sets the array short to every package that has tests to run under -short.
# The browser's have none, and their driver takes long to compile.
find_short() {
	local found
	found=$(go list ./... | grep -vxF "$module/inspect/internal/browser")
	mapfile -t short <<<"$found"
}

# The model test calls most of the generic API for many types, and compiles much faster
# without inlining. .ci/test builds it as users would, and other builds pass this flag.
# shellcheck disable=SC2034
quick_model=-gcflags=$module/internal/modeltest=-l

# only_library_modules WHAT fails if its input, one module path a line, names
# one that the library may not depend on.
only_library_modules() {
	local others
	others=$(sort -u | grep -vxF -e '' -e "$module" \
		-e github.com/bits-and-blooms/bitset -e github.com/dgryski/go-farm -e golang.org/x/sys || true)
	[[ -z $others ]] || fail "$1 depends on modules that the library may not use:"$'\n'"$others"
}
