package traces

import (
	"sort"

	"github.com/mtcause/mtcause/internal/base/stats"
)

// A survey is what all traces together show of each site.
type survey struct {
	// orphans counts a site's spans whose parent is missing, less those whose parent is there.
	orphans    []int
	duplicates int
	// durations has, for the sites of a parent and its child, the child's seconds as x and the
	// parent's as y.
	durations map[[2]int32]*stats.Stratum
}

// awaits reports whether the spans of one site wait for their children of another, whatever the
// clocks say. A parent that waits grows with its child, at a slope of 1, and any other at a slope
// of 0. The slope must be nearer to 1, and three standard errors from 0.
func (found survey) awaits(parent, child int32) bool {
	d := found.durations[[2]int32{parent, child}]
	if d == nil {
		return false
	}
	xx := d.XX - d.X*d.X/d.N
	yy := d.YY - d.Y*d.Y/d.N
	xy := d.Surplus()
	// t² = (n − 2)·xy² / (xx·yy − xy²)
	return xy > xx/2 && (d.N-2)*xy*xy > 9*max(xx*yy-xy*xy, 0)
}

// link drops the duplicates in each trace and finds each span's parent. It enters the
// calls that reach another service in the directory.
func (set *spanSet) link(directory Directory) survey {
	found := survey{orphans: make([]int, len(set.sites)), durations: map[[2]int32]*stats.Stratum{}}
	for i := range set.traces {
		t := &set.traces[i]
		before := len(t.spans)
		t.spans = set.distinct(t.spans)
		found.duplicates += before - len(t.spans)
		for j := range t.spans {
			s := &t.spans[j]
			s.parent = set.parentOf(t.spans, j)
			switch {
			case s.parent != none:
				found.orphans[s.site]--
				if !s.follows {
					found.addCall(&t.spans[s.parent], s)
				}
			case s.parentID != 0:
				found.orphans[s.site]++
			}
		}
	}
	for call := range found.durations {
		directory.enter(&set.sites[call[0]], &set.sites[call[1]])
	}
	return found
}

func (found survey) addCall(parent, child *storedSpan) {
	call := [2]int32{parent.site, child.site}
	d := found.durations[call]
	if d == nil {
		d = &stats.Stratum{}
		found.durations[call] = d
	}
	d.Add(1, child.duration.Seconds(), parent.duration.Seconds())
}

// distinct keeps the longest of the spans that share an id. In Zipkin the two sides of
// a call may share theirs, and a span may be reported in parts.
func (set *spanSet) distinct(spans []storedSpan) []storedSpan {
	kept := spans[:1]
	for _, s := range spans[1:] {
		last := &kept[len(kept)-1]
		otherSide := set.side(&s) == 1 && set.sites[last.site].kind == client
		switch {
		case s.id != last.id || s.id == 0 || otherSide:
			kept = append(kept, s)
		case s.duration > last.duration:
			s.failed = s.failed || last.failed
			*last = s
		default:
			last.failed = last.failed || s.failed
		}
	}
	return kept
}

// parentOf returns the index of a span's parent, or none. Where the two sides of a call
// share an id, the server is the client's child, and the parent of the rest.
func (set *spanSet) parentOf(spans []storedSpan, i int) int32 {
	s := &spans[i]
	if i > 0 && s.id != 0 && spans[i-1].id == s.id {
		return int32(i - 1)
	}
	last := sort.Search(len(spans), func(j int) bool { return spans[j].id > s.parentID }) - 1
	if s.parentID == 0 || last < 0 || spans[last].id != s.parentID {
		return none
	}
	return int32(last)
}
