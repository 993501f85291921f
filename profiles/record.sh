#!/usr/bin/env bash
# Records the profiles of README.md again. -trimpath and scrub.go keep this machine's paths out of them.
set -euo pipefail
cd "$(dirname "$0")"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

go test -c -trimpath -o "$scratch/dish.test" ../examples/tutorial/internal/dish
for form in plain compiled; do
	"$scratch/dish.test" -test.run '^$' -test.bench "(?i)$form" -test.benchtime 200x -test.cpu 1 -test.cpuprofile "$scratch/cpu.pprof"
	go run scrub.go <"$scratch/cpu.pprof" >"$scratch/scrubbed.pprof"
	mv "$scratch/scrubbed.pprof" "dish/$form.pprof"
done
