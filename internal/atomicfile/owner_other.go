//go:build !unix

package atomicfile

import (
	"io/fs"
	"os"
)

// Here a new file gets its owner and its access list from the directory.

func inheritOwner(_ *os.File, old fs.FileInfo) fs.FileMode { return old.Mode().Perm() }

func isGuardedBy(_, _ fs.FileInfo) bool { return false }
