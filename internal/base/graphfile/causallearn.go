package graphfile

import (
	"maps"
	"slices"
	"strings"

	"github.com/mtcause/mtcause/internal/base/admg"
	"github.com/mtcause/mtcause/internal/base/dot"
)

// numbering follows a file to see whether causal-learn wrote it. That numbers its nodes,
// puts their names in labels, draws a latent one as a square, and spells out both ends of
// every edge.
type numbering struct {
	labels  map[string]string
	squares map[string]bool
	// spelled and other count the edges that are written that way, and those that are not.
	spelled, other int
}

func (n *numbering) noteNode(name string, attributes dot.Attributes) {
	if label := attributes.Get("label"); label != "" && strings.Trim(name, "0123456789") == "" {
		n.labels[name] = label
	}
	if attributes.Word("shape") == "square" {
		n.squares[name] = true
	}
}

func (n *numbering) noteEdge(attributes dot.Attributes) {
	if attributes.Word("dir") == "both" && attributes.Get("arrowtail") != "" && attributes.Get("arrowhead") != "" {
		n.spelled++
	} else {
		n.other++
	}
}

// resolve gives g's nodes their labels if causal-learn wrote it.
func (n *numbering) resolve(g *admg.Graph) {
	distinct := slices.Compact(slices.Sorted(maps.Values(n.labels)))
	if n.spelled == 0 || n.other > 0 || len(distinct) != g.Len() {
		return
	}
	for name := range n.squares {
		g.SetHidden(g.Add(name), true)
	}
	g.Rename(n.labels)
}
