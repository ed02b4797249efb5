package compare_test

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mtcause/mtcause/internal/ask/analyze"
	"github.com/mtcause/mtcause/internal/ask/compare"
	"github.com/mtcause/mtcause/internal/base/calltree"
	"github.com/mtcause/mtcause/internal/ingest"
	"github.com/mtcause/mtcause/internal/ingest/derive"
	"github.com/mtcause/mtcause/internal/ingest/traces"
	"github.com/mtcause/mtcause/internal/simulate/services"
)

type span = services.Span

// A day says how a made-up shop departs from normal.
//
//	web → cart → redis; ads and search in parallel; on /buy also checkout → payment → postgresql, then mail
type day struct {
	// slower adds milliseconds to a service, in the part of the requests that is hit (0 for all).
	slower map[string]float64
	hit    float64
	// fails gives the chance that a service fails by itself. A failure of ads is tolerated.
	fails map[string]float64
	// buying is the part of the requests that buy (0 for 30%), and stall is added to web's every call.
	buying, stall float64
	// skew puts payment's clock ahead.
	skew float64
}

func (d day) request(rng *rand.Rand) span {
	hit := rng.Float64() < d.hit || d.hit == 0
	serve := func(name string, ms float64, calls ...span) span {
		s := span{Service: name, Name: "serve", Own: ms * math.Exp(rng.NormFloat64()/4), Failed: rng.Float64() < d.fails[name]}
		if hit {
			s.Own += d.slower[name]
		}
		for _, call := range calls {
			if !slices.ContainsFunc(s.Calls, func(earlier span) bool { return earlier.Failed }) {
				s.Calls = append(s.Calls, call)
				s.Failed = s.Failed || call.Failed
			}
		}
		return s
	}
	query := func(caller, database string, ms float64) span {
		s := serve(database, ms)
		return span{Service: caller, Name: "SELECT", Kind: "client", Own: s.Own, Failed: s.Failed, Attributes: map[string]string{"db.system": database}}
	}
	fromWeb := func(callee span) span {
		call := services.Call("web", callee)
		if hit {
			call.Own += d.stall
		}
		return call
	}

	search := fromWeb(serve("search", 100))
	both := span{Service: "web", Name: "fan out", Kind: "internal", Parallel: true, Calls: []span{fromWeb(serve("ads", 10)), search}, Failed: search.Failed}
	payment := serve("payment", 20, query("payment", "postgresql", 10))
	payment.Skew = d.skew
	mail := serve("mail", 300)
	mail.Kind = "consumer"
	mail.Background = true
	checkout := serve("checkout", 60, services.Call("checkout", payment), mail)
	calls := []span{fromWeb(serve("cart", 5, query("cart", "redis", 2))), both}
	route := "GET /"
	if buying := rng.Float64(); buying < d.buying || d.buying == 0 && buying < 0.3 {
		calls = append(calls, fromWeb(checkout))
		route = "POST /buy"
	}
	web := serve("web", 10, calls...)
	web.Name = route
	return web
}

const requests = 200

func (d day) spans(seed uint64) (all []span) {
	rng := rand.New(rand.NewPCG(seed, 0))
	for range requests {
		all = append(all, d.request(rng))
	}
	return all
}

const limit = 400

func (d day) log(t *testing.T, seed uint64) *derive.Result {
	t.Helper()
	return logOf(t, d.spans(seed))
}

func logOf(t *testing.T, roots []span) *derive.Result {
	t.Helper()
	log := &derive.Result{}
	var err error
	log.Table, err = ingest.Load(t.Context(), []string{"-"}, ingest.Options{
		Stdin:  strings.NewReader(services.OTLP(slices.All(roots))),
		Traces: traces.Options{MaxLatency: limit * time.Millisecond}, KeepTraces: func(w *calltree.Window) { log.Traces = w },
	})
	if err != nil {
		t.Fatal(err)
	}
	return log
}

func compareLogs(t *testing.T, before, after *derive.Result) *compare.Result {
	t.Helper()
	res, err := compare.Run(t.Context(), [2]*derive.Result{before, after}, [2]string{"before", "after"}, analyze.Settings{})
	if err != nil {
		t.Fatal(err)
	}
	return res
}

func analyzeLog(t *testing.T, log *derive.Result) *analyze.Result {
	t.Helper()
	res, err := analyze.Run(t.Context(), log, analyze.Settings{}, nil)
	if err != nil {
		t.Fatal(err)
	}
	return res
}

// regressed names the components that got worse, in speed or in failures.
func regressed(res *compare.Result) (names []string) {
	for _, s := range res.Latency {
		if s.Regression {
			names = append(names, s.Component)
		}
	}
	for _, inv := range res.Invariants {
		for _, part := range inv.Components {
			if part.Change > 0 {
				names = append(names, *part.Component)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

type amounts = map[string]float64

func TestTracesNameTheServiceAtFault(t *testing.T) {
	normal := day{}.log(t, 1)
	for name, test := range map[string]struct {
		day
		// The regressions from the normal day, and the suspects of this day alone.
		regressed, suspects string
	}{
		"a quiet day":                     {day{}, "", ""},
		"a slow route grows popular":      {day{buying: 0.9}, "", ""},
		"a clock goes wrong":              {day{skew: 3000}, "", ""},
		"a database is slow at times":     {day{slower: amounts{"redis": 900}, hit: 0.3}, "redis", "redis"},
		"a caller is slow on its route":   {day{slower: amounts{"checkout": 500}}, "checkout", "checkout"},
		"every request is slow":           {day{slower: amounts{"cart": 900}}, "cart", "cart"},
		"slow, but behind a slower call":  {day{slower: amounts{"ads": 40}}, "", ""},
		"slow, but in the background":     {day{slower: amounts{"mail": 2000}}, "", ""},
		"two parallel calls are slow":     {day{slower: amounts{"ads": 600, "search": 600}, hit: 0.5}, "ads search", "ads search"},
		"a caller is late with all calls": {day{stall: 150, hit: 0.5}, "web", "web"},
		"a failure travels up":            {day{fails: amounts{"postgresql": 0.4}}, "postgresql", "postgresql"},
		"a route is out":                  {day{fails: amounts{"payment": 1}}, "payment", "payment"},
		"a total outage":                  {day{fails: amounts{"redis": 1}}, "redis", "redis"},
		"a tolerated failure":             {day{fails: amounts{"ads": 0.5, "search": 0.2}}, "search", "search"},
		"a tolerated outage":              {day{fails: amounts{"ads": 1, "web": 0.1}}, "web", "web"},
		"two causes":                      {day{fails: amounts{"cart": 0.2, "postgresql": 0.8}}, "cart postgresql", "cart postgresql"},
	} {
		log := test.log(t, 2)
		res := compareLogs(t, normal, log)
		if got := strings.Join(regressed(res), " "); got != test.regressed || res.Regression != (got != "") {
			t.Errorf("%s: the regressions are %q, want %q", name, got, test.regressed)
		}
		suspects := analyzeLog(t, log).Suspects()
		slices.Sort(suspects)
		if got := strings.Join(suspects, " "); got != test.suspects {
			t.Errorf("%s: the suspects are %q, want %q", name, got, test.suspects)
		}
	}
}

func TestTheGainIsThatOfRemovingTheDelay(t *testing.T) {
	slow := func(d day) (n int) {
		for _, s := range d.spans(2) {
			if s.Duration() > limit {
				n++
			}
		}
		return n
	}
	// With payment slow too, mending redis cannot help the requests that buy.
	incident := day{slower: amounts{"redis": 500, "payment": 400}, hit: 0.5}
	gain := slow(incident) - slow(day{slower: amounts{"payment": 400}, hit: 0.5})

	log := incident.log(t, 2)
	if got := analyzeLog(t, log).Replay.Delay("redis"); got.FixAlone != gain || math.Abs(got.ChangeMS-500) > 1 {
		t.Errorf("analyze gives %+v, want a gain of %d", got, gain)
	}
	first := compareLogs(t, day{}.log(t, 1), log).Latency[0]
	if first.Component != "redis" || *first.FixAlone != gain || first.Place() != "cart's call SELECT" {
		t.Errorf("compare gives %+v, want a gain of %d", first, gain)
	}
}

func TestMendingIsNoRegression(t *testing.T) {
	res := compareLogs(t, day{slower: amounts{"cart": 900}}.log(t, 1), day{}.log(t, 2))
	if got := res.Better(); res.Regression || got != "cart (900 ms faster)" {
		t.Errorf("better: %s; regression: %v", got, res.Regression)
	}
}

// pages has a hundred requests to web, each with some calls. It fails if one of them does.
func pages(t *testing.T, calls func(i int) []span) *derive.Result {
	var roots []span
	for i := range 100 {
		web := span{Service: "web", Own: float64(5 + i%3), Calls: calls(i)}
		web.Failed = slices.ContainsFunc(web.Calls, func(s span) bool { return s.Failed })
		roots = append(roots, web)
	}
	return logOf(t, roots)
}

func callTo(caller, callee string, ms float64, calls ...span) span {
	return services.Call(caller, span{Service: callee, Own: ms, Calls: calls})
}

// givenUp is a call that fails after some milliseconds, and leaves any callee running.
func givenUp(call span, ms float64, callees ...span) span {
	call.Own, call.Failed, call.Calls = ms, true, callees
	for i := range callees {
		callees[i].Background = true
	}
	return call
}

func TestTimeoutsAreBlamedOnWhoWasLate(t *testing.T) {
	calls := func(dbMS float64) []span {
		return []span{callTo("web", "cart", 5, callTo("cart", "db", dbMS)), callTo("web", "pay", 10)}
	}
	normal := pages(t, func(int) []span { return calls(10) })
	for want, incident := range map[string]func(i int) []span{
		"cart pay": func(i int) []span { // they hang in turn, and leave no span
			all := calls(10)
			if i%4 < 2 {
				all[i%4] = givenUp(all[i%4], 1000)
			}
			return all
		},
		"db": func(i int) []span { // cart succeeds, but too late
			if i%2 == 0 {
				return calls(10)
			}
			all := calls(2000)
			all[0] = givenUp(all[0], 500, all[0].Calls...)
			return all
		},
	} {
		log := pages(t, incident)
		suspects := analyzeLog(t, log).Suspects()
		slices.Sort(suspects)
		if got := regressed(compareLogs(t, normal, log)); strings.Join(got, " ") != want || !slices.Equal(got, suspects) {
			t.Errorf("the regressions are %v and the suspects %v, want %s", got, suspects, want)
		}
	}
}

func TestFailingFastIsNoChangeOfSpeed(t *testing.T) {
	query := func(ms float64, failsEvery int) *derive.Result {
		return pages(t, func(i int) []span {
			call := span{Service: "web", Kind: "client", Own: ms, Attributes: map[string]string{"db.system": "db"}}
			if failsEvery > 0 && i%failsEvery == 0 {
				call = givenUp(call, 1)
			}
			return []span{call}
		})
	}
	up := query(50, 0)
	for _, down := range []*derive.Result{query(50, 1), query(50, 2)} {
		if better := compareLogs(t, up, down).Better(); better != "" {
			t.Errorf("an outage is better: %s", better)
		}
		if res := compareLogs(t, down, up); res.Regression {
			t.Errorf("a recovery is a regression in %v", regressed(res))
		}
	}
	if !compareLogs(t, query(50, 2), query(200, 0)).Regression {
		t.Error("a recovery hides a delay")
	}
}

func TestMoreCallsAreDifferentUse(t *testing.T) {
	calls := func(n int) *derive.Result {
		return pages(t, func(int) []span { return slices.Repeat([]span{callTo("web", "db", 100)}, n) })
	}
	for want, res := range map[float64]*compare.Result{1: compareLogs(t, calls(1), calls(5)), -1: compareLogs(t, calls(5), calls(1))} {
		i := slices.IndexFunc(res.Invariants, func(inv compare.Invariant) bool { return inv.Name == calltree.Latency })
		if inv := res.Invariants[i]; res.Regression || inv.Use != want || inv.Unexplained != 0 {
			t.Errorf("got %+v, want a use of %v", inv, want)
		}
	}
}

func TestQueriesAreToldApartByTheirTable(t *testing.T) {
	queries := func(slowEvery int, slowMS float64) *derive.Result {
		return pages(t, func(i int) []span {
			text, ms := "select name from users where id = "+strings.Repeat("1", i), 10.0
			if i%slowEvery == 0 {
				text, ms = `SELECT count(*) FROM (SELECT * FROM "orders") o`, slowMS
			}
			attributes := map[string]string{"db.system": "db", "db.query.text": text}
			return []span{{Service: "web", Name: "SELECT", Kind: "client", Own: ms, Attributes: attributes}}
		})
	}
	if compareLogs(t, queries(20, 300), queries(2, 300)).Regression {
		t.Error("a query that grew popular is a regression")
	}
	if first := compareLogs(t, queries(2, 30), queries(2, 300)).Latency[0]; !first.Regression || first.Place() != "web's call SELECT orders" {
		t.Errorf("got %+v in %s", first, first.Place())
	}
}

// FuzzTraces runs any text that starts as traces through the readers and both analyses.
func FuzzTraces(f *testing.F) {
	few := slices.All(day{fails: amounts{"redis": 0.5}}.spans(1)[:2])
	f.Add(services.OTLP(few))
	f.Add(services.Jaeger(few))
	f.Add(services.Zipkin(few))
	f.Fuzz(func(t *testing.T, text string) {
		if !traces.Detect([]byte(text)) {
			return
		}
		log := &derive.Result{}
		opts := ingest.Options{Stdin: strings.NewReader(text), KeepTraces: func(w *calltree.Window) { log.Traces = w }}
		opts.Traces.MaxLatency = 100 * time.Millisecond
		opts.SkipBadLines = true
		var err error
		if log.Table, err = ingest.Load(t.Context(), []string{"-"}, opts); err != nil || log.Table.Ready() != nil {
			return
		}
		for _, result := range []any{analyzeLog(t, log), compareLogs(t, log, log)} {
			if _, err := json.Marshal(result); err != nil {
				t.Fatal(err)
			}
		}
	})
}
