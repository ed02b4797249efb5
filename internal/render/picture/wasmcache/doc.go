// Package wasmcache gives go-graphviz a cache of its own for each user.
//
// While it is initialised, go-graphviz compiles WebAssembly into
// $TMPDIR/go-graphviz, and panics if that folder is another user's, is
// read-only or holds a truncated file. This package is initialised before it,
// and points TMPDIR at a sound folder until Restore is called.
//
// That order holds because Go initialises, of the packages whose imports are
// ready, the one whose path sorts first. This path sorts before wazero's, which
// go-graphviz imports; so import nothing here that wazero does not.
package wasmcache
