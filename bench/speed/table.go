package main

import (
	"fmt"
	"strings"
)

// A summary is a line of the closing table, whose figures docs/scale.md gives.
type summary struct {
	name, log, ours string
	peers, results  []string
}

// summarise takes mtcause first, and then its peers.
func summarise(r *row, size int64, all []*contender) summary {
	s := summary{name: r.name, log: r.title, ours: all[0].median().brief()}
	if size >= 1e6 {
		s.log += fmt.Sprintf(" (%.0f MB)", float64(size)/1e6)
	}
	for _, p := range all[1:] {
		s.peers = append(s.peers, p.name+": "+p.median().brief())
	}
	return s
}

func (c cost) brief() string { return fmt.Sprintf("%.2f s, %.0f MB", c.wall.Seconds(), c.mb) }

func printTable(table []summary) {
	fmt.Print("\n| row | log | mtcause | peers | result (target) |\n|---|---|---|---|---|\n")
	for _, s := range table {
		fmt.Printf("| `%s` | %s | %s | %s | %s |\n", s.name, s.log, s.ours, strings.Join(s.peers, "; "), strings.Join(s.results, "; "))
	}
}
