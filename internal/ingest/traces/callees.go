package traces

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mtcause/mtcause/internal/base/calltree"
)

// A Directory tells which service answers a call, from the calls that were answered.
// A callee that is down leaves no span, and its caller may know only its address.
type Directory map[destination]string

// A destination is what a caller knows of its callee: its attributes or, without any, the
// site that calls it. A service is listed under its own name too.
type destination struct {
	peer         peer
	caller, name string
}

// several stands for a destination behind which more than one service answers.
const several = ""

// destinationsOf lists what a site knows, the most telling first.
func destinationsOf(s *site) []destination {
	if s.peer == (peer{}) {
		return []destination{{caller: s.service, name: s.name}}
	}
	// An address alone may be a gateway's, and who answers one part of it need not serve another.
	routed := s.peer
	routed.name = ""
	all := []destination{{peer: peer{name: s.peer.name}}, {peer: routed}, {peer: peer{rpcService: s.peer.rpcService}}}
	return slices.DeleteFunc(all, func(to destination) bool { return to == destination{} })
}

// enter notes that a span of one site had a child of another.
func (d Directory) enter(parent, child *site) {
	d[destination{name: child.service}] = child.service
	if parent.service == child.service || parent.kind != client && parent.kind != unspecified {
		return
	}
	for _, to := range destinationsOf(parent) {
		if known, ok := d[to]; ok && known != child.service {
			d[to] = several
		} else {
			d[to] = child.service
		}
	}
}

// lookUp returns the one service that has answered such calls, or "".
func (d Directory) lookUp(s *site) string {
	for _, to := range destinationsOf(s) {
		if service := d[to]; service != several {
			return service
		}
	}
	return ""
}

// callee names what a client span with no children called, or returns "".
func (d Directory) callee(s *site) string {
	host := s.peer.host()
	// As in payment.shop.svc.cluster.local.
	label, _, _ := strings.Cut(host, ".")
	local := ""
	if strings.Contains(host+".", ".svc.") || strings.HasSuffix(host, ".local") || strings.HasSuffix(host, ".internal") {
		local = d[destination{name: label}]
	}
	return cmp.Or(d.lookUp(s), s.peer.name, local, host, s.peer.rpcService)
}

// assignOwners says of each span whether it is a client's, whose work it is, and for whom.
func (t *tree) assignOwners(directory Directory, bySpan bool) {
	for k := len(t.order) - 1; k >= 0; k-- {
		n := &t.nodes[t.order[k]]
		callee := t.calleeOf(n, directory)
		n.client = n.kind == client || callee != ""
		n.owner = cmp.Or(callee, n.service)
	}
	for _, i := range t.order {
		n := &t.nodes[i]
		switch {
		case n.owner != n.service:
			n.caller = n.service
		case n.parent == none:
		case t.nodes[n.parent].service != n.service:
			n.caller = t.nodes[n.parent].service
		default:
			n.caller = t.nodes[n.parent].caller
		}
		if bySpan {
			n.owner = cmp.Or(n.name, n.service)
		} else if n.failed {
			n.whose = t.whose(n)
			t.passOnTimeout(n)
		}
	}
}

// passOnTimeout finds who made a failed call late, if its callee succeeded after the caller had
// given up. That is the deepest span which took most of the callee's time, and it counts as failed.
func (t *tree) passOnTimeout(call *node) {
	if call.owner == call.service || call.whose != calltree.Owners || len(call.children) != 1 {
		return
	}
	callee := &t.nodes[call.children[0]]
	if callee.failed || callee.duration <= call.duration {
		return
	}
	// The bound keeps a very deep trace from costing quadratic time.
	const mostLevels = 100
	late := callee
	for range mostLevels {
		var longest *node
		for _, i := range late.children {
			n := &t.nodes[i]
			if !n.follows && n.duration <= late.duration && (longest == nil || n.duration > longest.duration) {
				longest = n
			}
		}
		if longest == nil || longest.duration <= callee.duration/2 {
			break
		}
		late = longest
	}
	if late.owner != call.owner {
		late.failed = true
	}
}

// calleeOf returns the component that a span calls, or "" if it is no call or names none.
// Its children's owners are known.
func (t *tree) calleeOf(n *node, directory Directory) string {
	calls := n.kind == client || n.kind == producer
	// Without a kind, a span is a call if it looks like one, unless its service begins with it.
	inside := n.parent != none && t.nodes[n.parent].service == n.service
	mayCall := inside && (n.kind == unspecified || n.kind == internal && n.peer.name != "")
	if !calls && !mayCall {
		return ""
	}
	callee := ""
	for _, i := range n.children {
		child := &t.nodes[i]
		remote := child.service != n.service
		switch {
		case child.follows:
		case calls && remote:
			return child.service
		case calls && child.owner != n.service:
			callee = child.owner // a library's call, which makes one over HTTP
		case calls:
		case !remote || callee != "" && callee != child.service:
			return ""
		default:
			callee = child.service
		}
	}
	switch {
	case callee != "":
		return callee
	case calls:
		return directory.callee(n.site)
	}
	return cmp.Or(directory.lookUp(n.site), n.peer.name)
}

// whose says who is at fault in a failed span. A failed call is the callee's fault, unless
// its code says otherwise, or the callee says that it succeeded in time.
func (t *tree) whose(n *node) calltree.Whose {
	answered := func(i int32) bool {
		child := &t.nodes[i]
		return child.service != n.service && !child.failed && child.duration <= n.duration
	}
	// A library's call has the code of the one that it makes over HTTP.
	refusal := n.refusal
	for _, i := range n.children {
		if child := &t.nodes[i]; child.failed && child.service == n.service {
			refusal = cmp.Or(refusal, child.refusal)
		}
	}
	switch {
	case n.owner == n.service || refusal == overloaded:
		return calltree.Owners
	case refusal == cancelled:
		return calltree.Nobodys
	case refusal == badRequest || slices.ContainsFunc(n.children, answered):
		return calltree.Callers
	}
	return calltree.Owners
}
