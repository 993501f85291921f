//go:build !windows && (!unix || aix)

package record

import "os"

// These systems have no lock that ends with the process.

func lock(*os.File) bool { return true }
func unlock(*os.File)    {}
