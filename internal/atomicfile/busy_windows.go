package atomicfile

import (
	"errors"

	"golang.org/x/sys/windows"
)

// isBusy reports whether a rename may have failed only because another program
// has one of the files open. A virus scanner or an indexer often does, briefly.
func isBusy(err error) bool {
	return errors.Is(err, windows.ERROR_ACCESS_DENIED) || errors.Is(err, windows.ERROR_SHARING_VIOLATION)
}
