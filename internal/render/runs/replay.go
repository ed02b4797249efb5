package runs

import (
	"github.com/mtcause/mtcause/internal/base/value"
	"github.com/mtcause/mtcause/internal/experiment"
	"github.com/mtcause/mtcause/internal/render/page"
)

// Replay shows each stdin whole, so that it can be given to a debugger, and the
// start of each output. Of repeated executions it shows the first, and those that
// crashed.
func Replay(r *experiment.Replay) *page.Page {
	var p page.Page
	for i, x := range r.Executions {
		repeated := i > 0 && x.Role == r.Executions[i-1].Role
		if repeated && x.Crash == nil {
			continue
		}
		p.Line("%s", x.Role)
		p.Line("  stdin   %s", value.Key(x.Stdin))
		if x.Crash != nil {
			p.Line("  crash   %v", x.Crash)
		} else {
			p.Line("  output  %s", value.Brief(x.Output))
		}
	}
	p.Line("")
	if r.Dropped {
		p.Line("The filter drops %s.", r.Case)
	} else {
		p.Line("components: %s", value.Key(r.Components))
	}
	for _, v := range r.Invariants {
		verdict := v.Verdict
		if v.Logged != v.Verdict {
			verdict += ", but " + v.Logged + " in the log"
		}
		if v.Detail != "" {
			verdict += " (" + v.Detail + ")"
		}
		p.Line("%s: %s", v.Name, verdict)
	}
	return &p
}
