//go:build !windows

package atomicfile

// isBusy reports false: here an open file does not stop a rename.
func isBusy(error) bool { return false }
