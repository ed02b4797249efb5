//go:build !unix

package wasmcache

import "os"

// tempVariable is the first that Windows looks at.
const tempVariable = "TMP"

// mine is true, since each user's folders are private already.
func mine(os.FileInfo) bool { return true }

func writable(string) bool { return true }
