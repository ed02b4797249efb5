package traces_test

import (
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"iter"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mtcause/mtcause/internal/base/calltree"
	"github.com/mtcause/mtcause/internal/ingest"
	"github.com/mtcause/mtcause/internal/ingest/ingesttest"
	"github.com/mtcause/mtcause/internal/ingest/traces"
	"github.com/mtcause/mtcause/internal/simulate/services"
)

type span = services.Span

// read spells out a log's table, and then each service's own milliseconds. Those that nobody
// waited for are in brackets.
func read(t *testing.T, log string) string {
	var window *calltree.Window
	table, err := ingest.Load(t.Context(), []string{"-"}, ingest.Options{
		Stdin: strings.NewReader(log), KeepTraces: func(w *calltree.Window) { window = w },
	})
	summary := regexp.MustCompile(` time=\S+`).ReplaceAllString(ingesttest.Summary(table, err), "")
	if window == nil {
		return summary
	}
	own := map[string]time.Duration{}
	for _, trace := range window.Traces {
		for _, s := range trace.Spans {
			name := window.Operations[s.Operation].Owner
			if s.Waited == 0 {
				name = "(" + name + ")"
			}
			own[name] += s.Own
		}
	}
	summary += " |"
	for _, name := range slices.Sorted(maps.Keys(own)) {
		summary += fmt.Sprintf(" %s:%v", name, own[name].Seconds()*1000)
	}
	return summary
}

func otlp(roots ...span) string { return services.OTLP(slices.All(roots)) }

// order calls a database that leaves no span, and a traced service.
func order(failed bool) span {
	query := span{Service: "web", Kind: "client", Own: 7, Failed: failed, Attributes: map[string]string{"db.system": "redis"}}
	return span{Service: "web", Name: "GET /", Own: 5, Failed: failed, Calls: []span{services.Call("web", span{Service: "cart", Own: 3}), query}}
}

// reindented sorts the keys of a document, and indents it.
func reindented(t *testing.T, text string) string {
	var value any
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatal(err)
	}
	out, _ := json.MarshalIndent(value, "", "\t")
	return string(out)
}

func TestEveryExportGivesTheSameTraces(t *testing.T) {
	orders := slices.All([]span{order(false), order(true)})
	lines := services.OTLP(orders)
	resources := strings.ReplaceAll(strings.TrimSpace(lines), "]}\n"+`{"resourceSpans":[`, ",")
	inBase64 := regexp.MustCompile(`"[0-9a-f]{16}([0-9a-f]{16})?"`).ReplaceAllStringFunc(resources, func(quoted string) string {
		id, _ := hex.DecodeString(strings.Trim(quoted, `"`))
		return `"` + base64.StdEncoding.EncodeToString(id) + `"`
	})
	protobufs := strings.NewReplacer(`"kind":2`, `"kind":"SPAN_KIND_SERVER"`, `"kind":3`, `"kind":"SPAN_KIND_CLIENT"`,
		`"code":2`, `"code":"STATUS_CODE_ERROR"`, "resourceSpans", "batches", "scopeSpans", "instrumentationLibrarySpans")
	zipkin := services.Zipkin(orders)

	const want = "cart=ok,ok redis=ok,failed root_status=held,violated web=ok,failed cart=>web redis=>web | cart:8 redis:14 web:10"
	for name, log := range map[string]string{
		"lines":            lines,
		"doubles":          strings.NewReplacer(`"kind":3`, `"kind":3.0`, `"code":2`, `"code":2.0`).Replace(lines),
		"one document":     resources,
		"indented":         reindented(t, resources),
		"a list on lines":  strings.ReplaceAll(resources, `{"resource":`, "\r\n"+`{"resource":`),
		"a list of them":   "[" + strings.ReplaceAll(strings.TrimSpace(lines), "\n", ",\n") + "]",
		"snake case":       strings.NewReplacer("resourceSpans", "resource_spans", "traceId", "trace_id", "parentSpanId", "parent_span_id").Replace(lines),
		"Jaeger's API v3":  `{"result":` + resources + "}",
		"Tempo":            protobufs.Replace(inBase64),
		"Tempo's API v2":   `{"trace":` + inBase64 + `,"metrics":{}}`,
		"Jaeger":           services.Jaeger(orders),
		"Jaeger, sorted":   reindented(t, services.Jaeger(orders)),
		"Zipkin":           zipkin,
		"Zipkin, sorted":   reindented(t, zipkin),
		"Zipkin, one list": strings.ReplaceAll(zipkin[1:len(zipkin)-1], "],[", ","),
	} {
		if got := read(t, log); got != want {
			t.Errorf("%s:\ngot  %s\nwant %s", name, got, want)
		}
	}
}

func TestATableOfResultsIsNoTrace(t *testing.T) {
	for _, log := range []string{
		`[{"traceId":"ab","id":"1","name":"x","timestamp":1,"duration":2}]`, `{"data":[{"traceID":"ab"}]}`, `{"batches":3,"spans":[1]}`,
	} {
		if traces.Detect([]byte(log)) {
			t.Errorf("%s is taken for traces", log)
		}
	}
}

func TestOwnTimes(t *testing.T) {
	db := span{Service: "db", Own: 30}
	cart := span{Service: "cart", Own: 20}
	web := func(calls ...span) span { return span{Service: "web", Own: 10, Calls: calls} }
	with := func(s span, change func(*span)) span {
		change(&s)
		return s
	}
	skewed := func(ms float64) span { return with(db, func(s *span) { s.Skew = ms }) }
	kindless := func(s span) span { return with(s, func(s *span) { s.Kind = "unspecified" }) }
	inBackground := span{Service: "mail", Own: 500, Background: true}

	for name, test := range map[string]struct {
		root span
		want string
	}{
		"in turn":                 {web(db, cart), "cart:20 db:30 web:10"},
		"in parallel":             {with(web(db, cart), func(s *span) { s.Parallel = true }), "cart:20 db:30 web:10"},
		"transit is the callee's": {web(services.Call("web", db)), "db:31 web:10"},
		"a client with no kind":   {kindless(web(kindless(services.Call("web", kindless(db))))), "db:31 web:10"},
		"an entry with no kind":   {kindless(web(kindless(db))), "db:30 web:10"},
		"a clock ahead":           {web(skewed(5000), cart), "cart:20 db:30 web:10"},
		"a clock behind":          {web(cart, skewed(-5000)), "cart:20 db:30 web:10"},
		"a clock a little ahead":  {web(services.Call("web", skewed(8))), "db:31 web:10"},
		"outliving the parent":    {web(db, inBackground), "(mail):500 db:30 web:10"},
		"a consumer":              {web(span{Service: "mail", Kind: "consumer", Own: 2, Background: true}), "(mail):2 web:10"},
		"a consumer in its loop":  {web(span{Service: "web", Kind: "consumer", Own: 2}), "web:12"},
		"a call that timed out": {
			web(span{Service: "web", Kind: "client", Own: 100, Failed: true, Calls: []span{inBackground}}), "mail:500 web:10"},
		"middleware beside the call that it wraps": {
			with(web(span{Service: "web", Kind: "internal", Own: 31.5}, services.Call("web", db)), func(s *span) { s.Parallel = true }),
			"db:31 web:10.5"},
	} {
		if _, got, _ := strings.Cut(read(t, otlp(test.root)), "| "); got != test.want {
			t.Errorf("%s: got %s, want %s", name, got, test.want)
		}
	}
}

func TestWhoFails(t *testing.T) {
	attributes := func(pairs ...string) map[string]string {
		all := map[string]string{}
		for _, pair := range pairs {
			key, value, _ := strings.Cut(pair, "=")
			all[key] = value
		}
		return all
	}
	for want, ways := range map[string][][]string{
		"pay=failed": {
			{"peer.service=pay", "db.system=mysql"}, {"service.peer.name=pay"}, {"db.system=pay", "server.address=h"},
			{"db.system.name=pay"}, {"messaging.system=pay"}, {"server.address=pay", "server.port=80"}, {"net.peer.name=pay"},
			{"url.full=https://pay:8443/a?b"}, {"http.url=http://pay/"}, {"rpc.service=pay"},
			{"peer.service=pay", "http.response.status_code=429"},
		},
		"pay=ok":                      {{"peer.service=pay", "http.status_code=404"}, {"peer.service=pay", "rpc.grpc.status_code=1"}},
		"pay=ok root_status":          {{"peer.service=pay", "rpc.grpc.status_code=3"}, {"peer.service=pay", "rpc.response.status_code=NOT_FOUND"}},
		"10.0.0.7:80=failed":          {{"network.peer.address=10.0.0.7", "network.peer.port=80"}, {"net.peer.ip=10.0.0.7", "net.peer.port=80"}},
		"root_status=held web=failed": {{}},
	} {
		for _, way := range ways {
			call := span{Service: "web", Kind: "client", Own: 1, Failed: true, Attributes: attributes(way...)}
			if got := read(t, otlp(span{Service: "web", Own: 1, Calls: []span{call}})); !strings.HasPrefix(got, want) {
				t.Errorf("%v: got %s, want %s", way, got, want)
			}
		}
	}
	for attribute, want := range map[string]string{
		"http.response.status_code=503": "failed", "http.status_code=500.0": "failed", "http.status_code=404": "ok",
		"error.type=timeout": "failed", "error=true": "failed", "error=false": "ok", "otel.status_code=ERROR": "failed",
		"rpc.grpc.status_code=14": "failed", "rpc.grpc.status_code=5": "ok", "rpc.response.status_code=INTERNAL": "failed",
	} {
		if got := read(t, otlp(span{Service: "a", Own: 1, Attributes: attributes(attribute)})); !strings.HasPrefix(got, "a="+want) {
			t.Errorf("%s: got %s", attribute, got)
		}
	}
}

func TestAnAddressIsKnownByWhoAnsweredIt(t *testing.T) {
	up := services.Call("web", span{Service: "pay", Own: 2})
	down := up
	down.Calls = nil
	down.Failed = true
	got := read(t, otlp(span{Service: "web", Own: 1, Calls: []span{down}}, span{Service: "web", Own: 1, Calls: []span{up}}))
	if want := "pay=failed,ok root_status=held,held web=ok,ok pay=>web | pay:4 web:2"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestAGatewaysOtherServicesAreNotBlamed(t *testing.T) {
	for key, targets := range map[string][3]string{
		"url.full":    {"http://gate/api/v1/stock/17", "http://gate/api/v1/stock/18?x=/y", "http://gate/api/v1/pay/17"},
		"rpc.service": {"shop.Stock", "shop.Stock", "shop.Pay"},
	} {
		request := func(target string, answers ...span) span {
			attributes := map[string]string{"server.address": "gate", key: target}
			call := span{Service: "web", Kind: "client", Own: 1, Failed: answers == nil, Attributes: attributes, Calls: answers}
			return span{Service: "web", Own: 1, Calls: []span{call}}
		}
		got := read(t, otlp(request(targets[0], span{Service: "stock", Kind: "server", Own: 2}), request(targets[1]), request(targets[2])))
		if !strings.HasPrefix(got, "gate=skipped,skipped,failed ") || !strings.Contains(got, "stock=ok,failed,skipped") {
			t.Errorf("%s: got %s", key, got)
		}
	}
}

func TestFlawedTraces(t *testing.T) {
	line := otlp(span{Service: "web", Own: 10, Failed: true, Calls: []span{services.Call("web", span{Service: "db", Own: 30, Failed: true})}})
	reparent := func(from, to string) string {
		return strings.Replace(line, `"parentSpanId":"`+from+`"`, `"parentSpanId":"`+to+`"`, 1)
	}
	const sound = "db=failed root_status=violated web=failed db=>web"
	const times = " | db:31 web:10"
	sharedID := `[{"traceId":"a","id":"1","kind":"SERVER","timestamp":1000,"duration":41000,"localEndpoint":{"serviceName":"web"},"tags":{"error":""}},
		{"traceId":"a","id":"2","parentId":"1","kind":"SERVER","shared":true,"timestamp":12000,"duration":30000,"localEndpoint":{"serviceName":"db"},"tags":{"error":""}},
		{"traceId":"a","id":"2","parentId":"1","kind":"CLIENT","timestamp":11000,"duration":31000,"localEndpoint":{"serviceName":"web"}}]`
	for log, want := range map[string]string{
		line + line:                            sound + " !duplicate-spans" + times,
		sharedID:                               sound + times,
		reparent("", "ff"):                     sound + " !untraced-parent" + times,
		reparent("0000000000000002", "ff"):     sound + " !missing-spans" + times,
		reparent("", "3"):                      "db=failed root_status=- web=failed db=>web !no-root-span !parent-cycle |",
		reparent("", "no id"):                  `stdin:1: not OTLP JSON ("parentSpanId" is no id, not an id in hex or base64); mend it, or use --skip-bad-lines`,
		`{"resourceSpans":[{"scopeSpans":3}]}`: `stdin:1: not OTLP JSON ("scopeSpans" is 3, not a list); mend it, or use --skip-bad-lines`,
	} {
		if got := read(t, log); got != want {
			t.Errorf("%s\ngot  %s\nwant %s", log, got, want)
		}
	}
}

func TestOtherTracesTellAWrongClockFromBackgroundWork(t *testing.T) {
	var skewed, background []span
	for _, ms := range []float64{20, 30, 40, 50} {
		skewed = append(skewed, span{Service: "web", Own: 10, Calls: []span{{Service: "db", Own: ms, Skew: 15}}})
		background = append(background, span{Service: "web", Own: 60, Calls: []span{{Service: "db", Own: ms, Skew: 25, Background: true}}})
	}
	for want, roots := range map[string][]span{"db:140 web:40": skewed, "(db):140 web:240": background} {
		if _, got, _ := strings.Cut(read(t, otlp(roots...)), "| "); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestAZipkinSpanWithNoDurationIsUnfinished(t *testing.T) {
	table, err := ingest.Load(t.Context(), []string{"-"}, ingest.Options{
		Stdin:  strings.NewReader(`[{"traceId":"a","id":"1","timestamp":1000,"localEndpoint":{"serviceName":"web"}}]`),
		Traces: traces.Options{MaxLatency: time.Second},
	})
	if got := ingesttest.Summary(table, err); !strings.Contains(got, "!no-duration") {
		t.Errorf("got %s", got)
	}
}

// fuzzExport fuzzes what follows start in an export of two orders.
func fuzzExport(f *testing.F, start string, write func(iter.Seq2[int, span]) string) {
	log := write(slices.All([]span{order(false), order(true)}))
	if !strings.HasPrefix(log, start) {
		f.Fatalf("the seed does not start with %s: %s", start, log)
	}
	ingesttest.Fuzz(f, start, []ingesttest.Example{{Log: log}})
}

func FuzzJaeger(f *testing.F) { fuzzExport(f, `{"data":`, services.Jaeger) }

func FuzzZipkin(f *testing.F) { fuzzExport(f, `[`, services.Zipkin) }
