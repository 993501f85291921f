//go:build !amd64 || purego || race

package vec

import "testing"

// forEachPath runs test on the one path that this build has.
func forEachPath(t *testing.T, test func(*testing.T)) {
	t.Run(Path(), test)
}
