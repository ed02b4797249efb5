package questions

import (
	"io"

	"github.com/mtcause/mtcause/bayesnet"
)

// NetworkFormats maps a file's extension to the way in which `fit -o` writes it.
var NetworkFormats = map[string]func(*bayesnet.Network, io.Writer) error{
	".bif":     (*bayesnet.Network).WriteBIF,
	".dot":     func(n *bayesnet.Network, w io.Writer) error { return n.Graph().WriteDOT(w) },
	".dagitty": func(n *bayesnet.Network, w io.Writer) error { return n.Graph().WriteDagitty(w) },
}
