//go:build !unix

package wasmcache

// Restore does nothing where each user has a temporary folder already.
func Restore() {}
