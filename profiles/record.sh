#!/usr/bin/env bash
# Records the profiles of README.md again. -trimpath keeps this machine's paths out of them.
set -euo pipefail
cd "$(dirname "$0")/.."

record() {
	go run -trimpath ./cmd/ecsbench profile --workload frame --strategy archetype-simd --entities 1M "$@"
}

record --no-fusion --out profiles/unfused
record --out profiles/fused
record --kind mem --time 100ms --out profiles/fused
