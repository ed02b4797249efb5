package report

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/mtcause/mtcause/internal/ask/compare"
	"github.com/mtcause/mtcause/internal/base/atomicfile"
	"github.com/mtcause/mtcause/internal/ingest"
	"github.com/mtcause/mtcause/internal/render/page"
)

// What the tests look for.
const (
	nodeNames = "dataset.name"
	nodes     = "svg .node"
	litNodes  = "svg .node:not(.dim)"
	rowNames  = ".list tbody th"
	theTab    = "nav [aria-current]"
	theCard   = "#card-name bdi"
	hash      = "location.hash"
	focused   = "document.activeElement"
	// everyPart is the overview's table of all components.
	everyPart = `[data-section="Components"] `
	// smallestText is the size in pixels, as it is drawn, of a graph's smallest text.
	smallestText = `Math.min(...[...document.querySelectorAll("figure text")].filter(e => e.getClientRects().length)` +
		`.map(e => e.getAttribute("font-size") * e.getScreenCTM().a))`
	noSideScroll = "document.documentElement.scrollWidth <= document.documentElement.clientWidth"
)

// pages holds the browser that the tests share, and the pages that several open.
type pages struct {
	browser *browser
	// wide has 300 components and 30 invariants, and small is the image pipeline.
	wide, small string
}

func written(t *testing.T, write func(io.Writer) error) string {
	path := filepath.Join(t.TempDir(), "report.html")
	if err := atomicfile.Write(path, write); err != nil {
		t.Fatal(err)
	}
	return path
}

func (p pages) open(t *testing.T, r Report) tab {
	return open(t, p.browser, written(t, r.WriteHTML), true)
}

func (p pages) openComparison(t *testing.T, res *compare.Result) tab {
	return open(t, p.browser, written(t, func(w io.Writer) error { return ComparisonFormats[".html"](res, w) }), true)
}

func TestInBrowser(t *testing.T) {
	p := pages{browser: startBrowser(t)}
	p.wide = written(t, oneBreaksMost(t, 300).WriteHTML)
	p.small = written(t, Report{Result: pipeline(t, markup), Sources: []string{markup}}.WriteHTML)
	if size := must(os.Stat(p.wide))(t).Size(); size > 1_000_000 {
		t.Errorf("300 components and 30 invariants take %d bytes", size)
	}
	t.Run("the address", p.address)
	t.Run("search and sorting", p.searchAndSorting)
	t.Run("many invariants", p.manyInvariants)
	t.Run("the keyboard", p.keyboard)
	t.Run("narrow and dark", p.narrowAndDark)
	t.Run("awkward names", p.awkwardNames)
	t.Run("print", p.print)
	t.Run("without scripts", p.withoutScripts)
	t.Run("nothing to blame", p.nothingToBlame)
	t.Run("jobs", p.jobs)
	t.Run("repeated messages", p.repeatedMessages)
	t.Run("source lines", p.sourceLines)
	t.Run("calls", p.calls)
	t.Run("changed rates", p.changedRates)
}

func (p pages) address(t *testing.T) {
	b := open(t, p.browser, p.small, true)
	b.want("document.images.length + document.scripts.length", "2")
	b.click(`nav [href="#invariant=mirror"]`)
	b.click(".list a")
	there := func() {
		t.Helper()
		b.want("[...new URLSearchParams(location.hash.slice(1))]", "invariant,mirror,component,"+markup)
		b.shows(theTab, "title", "mirror")
		b.shows(theCard, "textContent", markup)
		b.shows(litNodes, nodeNames, "mirror", markup)
	}
	there()
	b.do(chromedp.Reload())
	there()
	b.travel(-1)
	b.shows(theCard+", .dim, .chosen", "tagName")
	b.shows(theTab, "title", "mirror")
	b.travel(-1)
	b.shows(theTab, "textContent", "Overview")
	b.travel(2)
	there()

	// A link from another run of the analysis may name what this one lacks.
	b.do(chromedp.Navigate(b.address + "-copied#invariant=brightness&component=gone"))
	b.shows(theTab, "title", "brightness")
	b.want(`document.querySelector("#status").textContent.includes("gone")`, "true")
}

func (p pages) searchAndSorting(t *testing.T) {
	b := open(t, p.browser, p.wide, true)
	b.count(everyPart+rowNames, 10)
	b.click(everyPart + "[data-all]")
	b.count(everyPart+rowNames, 300)
	b.click(everyPart + `[data-sort="component"]`)
	b.click(everyPart + `[data-sort="component"]`)
	b.do(chromedp.Reload())
	b.count(everyPart+rowNames, 300)
	b.shows(everyPart+"tbody tr:nth-child(-n+2) th", "textContent", "part299", "part298")
	// As words, 1,234 would come before 98.
	b.click(`[data-sort="` + gainHeading + `"]`)
	b.shows(`[data-key="component"] tbody tr:first-child th`, "textContent", "part000")
	b.click(`[data-sort="` + gainHeading + `"]`)
	b.shows(`[data-key="component"] tbody tr:last-child th`, "textContent", "part000")

	b.press("/")
	b.do(chromedp.KeyEvent("T287"))
	b.shows(rowNames, "textContent", "part287")
	b.click(".found a")
	b.count(`#card [data-key="`+standingsTitle+`"] tbody tr`, 30)
	b.travel(-2)
	b.want(`document.querySelector("#search").value`, "")
	b.count(everyPart+rowNames, 300)
}

func (p pages) manyInvariants(t *testing.T) {
	b := open(t, p.browser, p.wide, true)
	b.count(`.node[data-name="part000"]`, 1)
	b.click(`.grid [href="#invariant=relation22"]`)
	b.shows(nodes, nodeNames, "relation22", "part000")
	b.click("summary")
	b.count("details "+rowNames, 300)

	const tabOnScreen = `(r => document.elementFromPoint(r.x + r.width/2, r.y + r.height/2).closest("a").title)` +
		`(document.querySelector("` + theTab + `").getBoundingClientRect())`
	last := `document.querySelector("nav a:last-child")`
	for _, width := range []int64{1200, 390} {
		b.resize(width)
		b.click(`nav [href="#"]`)
		b.want("new Promise(done => { addEventListener('hashchange', () => done(true)); location.hash = "+last+".hash })", "true")
		b.want(tabOnScreen+" === "+last+".title", "true")
	}
}

func (p pages) keyboard(t *testing.T) {
	b := open(t, p.browser, p.small, true)
	b.do(chromedp.KeyEvent(kb.Tab + kb.Enter))
	b.want(focused+".tagName", "H1")
	b.do(chromedp.Focus(chromedp.CSS(`.list [href="#component=detect"]`)), chromedp.KeyEvent(kb.Enter))
	b.want(focused+".id", "card-name")
	b.do(chromedp.KeyEvent(kb.Tab))
	b.want(focused+".id", "close")
	b.do(chromedp.KeyEvent(kb.Enter))
	b.count("#card", 0)
	b.want(focused+".textContent", "detect")

	b.want(`document.querySelector('svg [href="#component=denoise"]').focus()`, "undefined")
	b.do(chromedp.KeyEvent(kb.Enter))
	b.shows(litNodes, nodeNames, "lighting", "denoise")
	b.want(`document.querySelector("#card").innerText.includes("lighting")`, "true")
	b.do(chromedp.KeyEvent(kb.Escape))
	b.want(focused+".parentElement.dataset.name", "denoise")
	b.want(hash, "")
}

func (p pages) narrowAndDark(t *testing.T) {
	const ink = "getComputedStyle(document.querySelector('svg .fill-ink')).fill"
	b := open(t, p.browser, p.small, true)
	b.count("svg.wide", 1)
	b.resize(390)
	b.want(smallestText+" >= 11.5", "true")
	b.inView(nodes + ", .list td, h1")
	b.want(noSideScroll, "true")
	dark := []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: "dark"}}
	b.emulate(emulation.SetEmulatedMediaParams{Features: dark})
	b.want(ink, "rgb(232, 237, 242)")
	b.emulate(emulation.SetEmulatedMediaParams{Media: "print", Features: dark})
	b.want(ink, "rgb(28, 33, 40)")
}

func (p pages) awkwardNames(t *testing.T) {
	const tail, hebrew = "-region.image.pipeline.preprocessing.stage.normalise_colour_profile", "בהירות"
	wordy := func(word string) string {
		return strings.Repeat("unbroken", 12) + word + strings.Repeat(" and so on", 10)
	}
	faults := []fault{{wordy("A"), "eu" + tail, 1}, {wordy("B"), "us" + tail, 1}, {hebrew, "מסנן", 1}}
	b := p.open(t, analysisOf(t, switched(t, 100, []string{"eu" + tail, "us" + tail, "מסנן"}, faults), ingest.Options{}))
	for _, width := range []int64{1200, 390} {
		b.resize(width)
		b.want("new Set("+visible(nodes)+`.map(e => [...e.querySelectorAll('[font-weight]')].map(t => t.textContent).join())).size`, "6")
		b.want("new Set("+visible("nav span")+".map(e => e.textContent)).size", "3")
		b.inView(".list td, .list th, " + nodes)
		b.want(visible(".stacked")+".length > 0", fmt.Sprint(width == 390))
		b.want(noSideScroll, "true")
	}
	// The colon after a right-to-left name, and the figures after that, stay on its right.
	b.resize(1200)
	b.click(`nav [title="` + hebrew + `"]`)
	b.want(`(name => { const r = new Range(); r.selectNode(name.nextSibling); return r.getBoundingClientRect().left >= name.getBoundingClientRect().right - 1 })`+
		`(document.querySelector(".current .about bdi"))`, "true")
}

func (p pages) print(t *testing.T) {
	// This is the width of A4 within its margins.
	const paper = 688
	b := p.open(t, Report{Result: crowd(t, 40, 15)})
	b.click(`nav [href="#invariant=relation007"]`)
	b.do(chromedp.EmulateViewport(paper, 900))
	b.emulate(emulation.SetEmulatedMediaParams{Media: "print"})
	b.count(".about", 15)
	b.count("figure .scroll > svg", 16)
	b.count(everyPart+rowNames, 40)
	b.count(".grid td[class^=shade]", 30)
	b.inView(".grid td, .list td, " + nodes)
	b.count("nav, #search, [data-all]", 0)
}

func (p pages) withoutScripts(t *testing.T) {
	b := open(t, p.browser, p.small, false)
	b.count("article", 3)
	b.count("figure .scroll > svg", 3)
	b.count("#search, details", 0)
	b.click(`nav [href="#invariant=brightness"]`)
	b.shows(":target", "dataset.view", "brightness")
}

// nothingToBlame wants of the page what the text rules out, and its next step.
func (p pages) nothingToBlame(t *testing.T) {
	for _, c := range []struct{ path, answer, ruledOut, step string }{{
		saved(t, "one.jsonl", `{"case":"t","components":{"a":"ok","b":"skipped"},"invariants":{"x":"fail"}}`),
		"One case cannot show a cause.", "rules out only that the violation needs b to run", "mtcause plan log.jsonl",
	}, {
		// 1 − 0.05^(1/50) is 5.82%.
		switched(t, 50, []string{"a", "b"}, []fault{{"x", "a", 0}}),
		"No violation in 50 cases.", "rules out a violation rate above 5.9%", "mtcause plan --vary a=ok,skipped --vary b=ok,skipped",
	}} {
		b := p.open(t, analysisOf(t, c.path, ingest.Options{}))
		b.shows("h1", "textContent", c.answer)
		b.want(fmt.Sprintf(`document.querySelector("header").innerText.includes(%q)`, c.ruledOut), "true")
		b.shows("header .step code", "textContent", c.step)
		b.shows(everyPart+rowNames, "textContent", "a", "b")
	}
}

func (p pages) jobs(t *testing.T) {
	const job = "go=1.22 os=windows"
	main, opts := matrixReports(t, 1)
	branch, _ := matrixReports(t, 20)
	b := p.open(t, analysisOf(t, branch, opts))
	b.shows(".grid th", "textContent", "1.20", "1.21", "1.22", "1.23", "macos", "ubuntu", "windows")
	b.shows(".grid tbody tr:last-child td", "textContent", "0", "0", "20", "0")
	b.click(".grid .shade4 a")
	b.shows(theCard, "textContent", job)
	b.count("#card "+rowNames, 20)
	b.click("#card .list a")
	b.shows("#card [data-key=Red] tbody th", "textContent", job)
	b.shows(`#card [data-key^=Ranking] [href^="#component"]`, "textContent", "go", "os")
	b.shows(".grid .chosen", "textContent", "20")

	b = p.openComparison(t, comparisonOf(t, main, branch, opts))
	b.shows(".grid td[class^=shade]", "textContent", "1 → 20")
	b.click(`[data-section="Turned red"] [data-all]`)
	b.count(`[data-section="Turned red"] `+rowNames, 19)
	b.want(visible("td")+`.some(e => e.textContent === "`+page.Same+`")`, "false")
}

// repeatedMessages wants each message in full at least once, in any order and in a search.
func (p pages) repeatedMessages(t *testing.T) {
	const failing = `<testcase name="%s"><failure message="%s"/></testcase>`
	message := strings.Repeat("no such file ", 12)
	report := "<testsuite>" + fmt.Sprintf(failing, "test_a", message) + fmt.Sprintf(failing, "test_b", message) + "</testsuite>"
	b := p.open(t, analysisOf(t, saved(t, "report.xml", report), ingest.Options{}))
	const cutShort = "lastElementChild.scrollWidth > e.lastElementChild.clientWidth"
	b.shows(".list tbody tr", cutShort, "false", "true")
	b.click(`[data-sort="test"]`)
	b.click(`[data-sort="test"]`)
	b.shows(rowNames, "textContent", "test_b", "test_a")
	b.shows(".list tbody tr", cutShort, "false", "true")
	b.press("/")
	b.do(chromedp.KeyEvent("_a"))
	b.shows(".list tbody tr", cutShort, "false")
}

func (p pages) sourceLines(t *testing.T) {
	source := saved(t, "stats.py", "def median(xs):\n\tys = sorted(xs)\n\treturn ys[0] # "+markup+"\n")
	outside := saved(t, "secret.py", "password = 1\n")
	t.Chdir(filepath.Dir(source))
	const line = `{"case":%q,"invariants":{"test":%q},"covered":{"stats.py#median":%s,%q:[1]}}` + "\n"
	log := fmt.Sprintf(line, "test_median", "fail", "[2,3]", outside+"#f") + fmt.Sprintf(line, "test_other", "pass", "[2]", outside+"#f")
	r := analysisOf(t, saved(t, "log.jsonl", log), ingest.Options{})
	b := p.open(t, r)
	b.shows(".chance b", "textContent", chance(r.Result.Locations[0]), chance(r.Result.Locations[1]))
	b.shows("pre > *", "dataset.line", "1", "2", "3")
	b.shows("mark", "textContent", "    return ys[0] # "+markup)
	b.want(`document.documentElement.outerHTML.includes("password")`, "false")
}

func (p pages) calls(t *testing.T) {
	normal, incident := shopTraces(t, 10), shopTraces(t, 410)
	b := p.openComparison(t, comparisonOf(t, normal, incident, ingest.Options{}))
	b.shows(`.node:has(.fill-shade4) text`, "textContent", "db", "+200 ms")
	b.click(`.node[data-name="stock"] a`)
	b.shows(".node.dim", nodeNames, "cart")
	b.shows(theCard, "textContent", "stock")

	var opts ingest.Options
	opts.Traces.MaxLatency = 100 * time.Millisecond
	b = p.open(t, analysisOf(t, incident, opts))
	b.shows(`.node:has(.fill-shade4) text`, "textContent", "db", "+400 ms")
	b.count(`[data-section="Services"] `+rowNames, 4)
}

func (p pages) changedRates(t *testing.T) {
	logWith := func(chance float64) string {
		return switched(t, 300, []string{"a", "b"}, []fault{{"worse", "a", chance}, {"steady", "b", 0.5}})
	}
	b := p.openComparison(t, comparisonOf(t, logWith(0.1), logWith(0.9), ingest.Options{}))
	b.want(`document.querySelector("#sources span").textContent`, "before → "+markup)
	b.shows(`[data-title="largest cause"]`, "textContent", "behaviour of a")
	b.click(`[data-section="What changed"] a`)
	b.want(hash, "#invariant=worse")
	b.shows("tr:has(.blamed) th", "textContent", "behaviour of a")
	b.click(`nav [href="#invariant=steady"]`)
	b.shows(rowNames, "textContent", otherInputs, otherUse, unexplained)
}
