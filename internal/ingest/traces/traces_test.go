package traces_test

import (
	"testing"
	"time"

	"github.com/mtcause/mtcause/internal/ingest"
	"github.com/mtcause/mtcause/internal/ingest/ingesttest"
	"github.com/mtcause/mtcause/internal/ingest/traces"
	"github.com/mtcause/mtcause/logs"
)

var batch = ingesttest.Batch

var examples = []ingesttest.Example{
	{Log: batch(1, 2, 1, "db", true) + batch(2, 3, 0, "web", false) + batch(1, 1, 0, "web", true) + batch(1, 3, 2, "db", false) + batch(3, 2, 1, "db", false),
		Opts: ingest.Options{Traces: traces.Options{MaxLatency: 2 * time.Second}},
		Want: "db=failed,skipped,ok latency=held,violated,- root_status=violated,held,- web=failed,ok,skipped db=>web !no-root-span"},
	{Log: batch(1, 1, 0, "web", false) + batch(1, 2, 1, "web", true), Opts: ingest.Options{Traces: traces.Options{BySpan: true}}, Want: "root_status=held web.1=ok web.2=failed web.2=>web.1"},
	{Log: batch(1, 1, 0, "web", true, "invariants.r=true", "components.web=v2") + batch(1, 2, 1, "web", false, "invariants.r=false", "factors.n=3") +
		batch(2, 1, 0, "web", false, "components.web=v2", "invariants.r.degree=0"),
		Want: "n=3,- r=violated,held web=failed,v2"},
	{Log: batch(1, 1, 0, "a", false) + batch(1, 2, 1, "b", false) + batch(1, 3, 2, "c", false) + batch(1, 4, 3, "a", false) + batch(1, 5, 3, "d", false),
		Want: "a=ok b=ok c=ok d=ok root_status=held a>b a=>c b=>a b>c c>a c=>b d=>c !call-cycle"},
	{Log: batch(1, 1, 0, "a", false, "invariants.r=so-so") + batch(2, 1, 0, "a", false, "invariants.r=pass") + batch(2, 2, 1, "b", false),
		Opts: ingest.Options{Options: logs.Options{SkipBadLines: true}}, Want: "a=ok b=ok r=held b=>a !bad-lines"},
	{Log: "components.a\n1\n", Opts: ingest.Options{Traces: traces.Options{MaxLatency: time.Second}}, Want: "a=ok !no-traces"},
	{Log: batch(1, 1, 0, "a", false) + `{"resourceSpans":[{"res`, Want: "a=ok root_status=held !cut-off"},
	{Log: batch(1, 1, 0, "a", false) + "oops\n" + batch(0, 1, 0, "b", false), Opts: ingest.Options{Options: logs.Options{SkipBadLines: true}}, Want: "a=ok root_status=held !bad-lines"},
	{Log: batch(1, 1, 0, "a", false) + batch(0, 1, 0, "b", false), Want: `stdin:2: a span has no "traceId"; add it, or use --skip-bad-lines`},
	{Log: "{\n" + batch(1, 1, 0, "a", true)[1:], Want: "a=failed root_status=violated"},
}

func TestExamples(t *testing.T) { ingesttest.Check(t, examples) }

func FuzzOTLP(f *testing.F) { ingesttest.Fuzz(f, `{"resourceSpans":`, examples) }
