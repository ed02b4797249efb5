package report

import (
	"context"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	cdpage "github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/mtcause/mtcause/internal/ask/analyze"
	"github.com/mtcause/mtcause/internal/base/atomicfile"
)

// startBrowser finds Chromium in $CHROMIUM or on the PATH.
func startBrowser(t *testing.T) context.Context {
	path, err := exec.LookPath(os.Getenv("CHROMIUM"))
	for _, name := range []string{"chromium", "chromium-browser", "google-chrome"} {
		if err != nil {
			path, err = exec.LookPath(name)
		}
	}
	if err != nil && os.Getenv("CI") == "true" {
		t.Fatal("CI needs Chromium; .ci/browser.sh installs it")
	} else if err != nil {
		t.Skip("Chromium is not installed")
	}
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.DisableGPU,
		chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true))
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox)
	}
	ctx, stop := context.WithTimeout(context.Background(), 2*time.Minute)
	t.Cleanup(stop)
	ctx, stop = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(stop)
	ctx, stop = chromedp.NewContext(ctx)
	t.Cleanup(stop)
	if err := chromedp.Do(ctx); err != nil {
		t.Fatal(err)
	}
	return ctx
}

// tab is a report that is open in the browser.
type tab struct {
	*testing.T
	ctx context.Context
}

// openReport fails the test if the page ever writes to the console, throws, opens
// a dialog or asks for anything but itself.
func openReport(t *testing.T, browser context.Context, res *analyze.Result, scripts bool) tab {
	path := filepath.Join(t.TempDir(), "report.html")
	if err := atomicfile.Write(path, Report{Result: res, Sources: []string{markup}}.WriteHTML); err != nil {
		t.Fatal(err)
	}
	address := (&url.URL{Scheme: "file", Path: filepath.ToSlash(path)}).String()
	ctx, closeTab := chromedp.NewContext(browser)
	var lock sync.Mutex
	var seen []string
	err := chromedp.Listen(ctx, func(event any) {
		lock.Lock()
		defer lock.Unlock()
		switch e := event.(type) {
		case *network.EventRequestWillBeSent:
			if !strings.HasPrefix(e.Request.URL, "data:") {
				seen = append(seen, e.Request.URL)
			}
		case *log.EventEntryAdded:
			seen = append(seen, e.Entry.Text)
		case *runtime.EventExceptionThrown:
			seen = append(seen, e.ExceptionDetails.Exception.Description)
		case *runtime.EventConsoleAPICalled, *cdpage.EventJavascriptDialogOpening:
			seen = append(seen, "a console message or a dialog")
		}
	})
	t.Cleanup(func() {
		closeTab()
		lock.Lock()
		defer lock.Unlock()
		if !slices.Equal(seen, []string{address}) {
			t.Errorf("the page should only load itself, but caused %q", seen)
		}
	})
	b := tab{t, ctx}
	b.must(err)
	_, err = chromedp.Call(ctx, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: !scripts})
	b.must(err)
	b.do(chromedp.EmulateViewport(1200, 900), chromedp.Navigate(address))
	return b
}

func (b tab) must(err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

func (b tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	b.must(chromedp.Do(b.ctx, steps...))
}

func (b tab) click(selector string) { b.do(chromedp.Click(chromedp.CSS(selector))) }

func (b tab) emulate(media emulation.SetEmulatedMediaParams) {
	_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, media)
	b.must(err)
}

func (b tab) want(expression, want string) {
	b.Helper()
	got, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("String("+expression+")"))
	if b.must(err); got != want {
		b.Errorf("%s is %q, want %q", expression, got, want)
	}
}

// shows checks a property of each visible element that a selector matches.
func (b tab) shows(selector, property string, want ...string) {
	b.Helper()
	b.want("[...document.querySelectorAll("+strconv.Quote(selector)+")].filter(e => e.checkVisibility()).map(e => e."+property+").sort()",
		strings.Join(slices.Sorted(slices.Values(want)), ","))
}

func TestInBrowser(t *testing.T) {
	browser := startBrowser(t)
	const litNodes, fits = "svg .node:not(.dim)", "document.documentElement.scrollWidth <= document.documentElement.clientWidth"

	t.Run("mouse", func(t *testing.T) {
		b := openReport(t, browser, pipeline(t, markup), true)
		b.shows("h1", "textContent", "Fix "+markup+" first: about 320 of the 1,120 violations would go away (95% interval 280–360).")
		b.want("document.images.length + document.scripts.length", "1")
		b.click(`nav [data-invariant="brightness"]`)
		b.shows("#conditions .panel", "dataset.panel", "brightness")
		b.shows(litNodes, "dataset.name", "lighting", "detect", "segment", "brightness")
		b.click(`nav [data-invariant=""]`)
		b.click(`#ranking .name`)
		b.shows("#dock h3", "firstChild.data.trim()", markup)
		b.shows(litNodes, "dataset.name", markup, "mirror")
		b.shows("#conditions .chosen th", "textContent", markup+" runs")
		b.click("#close")
		b.shows("#dock, .dim, .chosen", "tagName")
	})

	t.Run("keyboard", func(t *testing.T) {
		b := openReport(t, browser, pipeline(t, "style"), true)
		b.do(chromedp.KeyEvent(kb.Tab + kb.Tab + kb.Tab + kb.Enter))
		b.shows(`nav [aria-current="true"]`, "dataset.invariant", "mirror")
		b.do(chromedp.KeyEvent(kb.Escape), chromedp.Focus(chromedp.CSS(`svg [data-name="denoise"]`)), chromedp.KeyEvent(" "))
		b.shows(litNodes, "dataset.name", "lighting", "denoise")
		b.want(`document.querySelector("#dock").innerText.includes("looks guilty only because of lighting")`, "true")
	})

	t.Run("without scripts", func(t *testing.T) {
		b := openReport(t, browser, crowd(t, 10, 4), false)
		b.shows("#conditions .panel", "dataset.panel", "relation000", "relation001", "relation002", "relation003")
		b.click("#ranking .name")
		b.shows(":target", "dataset.card", "part0")
	})

	t.Run("many invariants", func(t *testing.T) {
		b := openReport(t, browser, crowd(t, 300, 60), true)
		b.shows("#conditions .panel", "dataset.panel", "relation000", "relation001", "relation002")
		b.click(`nav [data-invariant="relation030"]`)
		b.shows("#conditions .panel", "dataset.panel", "relation030")
		b.want(`document.querySelector("#graph-hint").textContent.startsWith("relation030 is not in this picture")`, "true")
		b.do(chromedp.EmulateViewport(360, 700))
		b.want(fits, "true")
	})

	t.Run("narrow, dark and printed", func(t *testing.T) {
		const ink = "getComputedStyle(document.querySelector('svg .fill-ink')).fill"
		b := openReport(t, browser, pipeline(t, strings.Repeat("long_name", 12)), true)
		b.do(chromedp.EmulateViewport(360, 700))
		b.want(fits, "true")
		dark := []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: "dark"}}
		b.emulate(emulation.SetEmulatedMediaParams{Features: dark})
		b.want(ink, "rgb(232, 237, 242)")
		b.emulate(emulation.SetEmulatedMediaParams{Media: "print", Features: dark})
		b.want(ink, "rgb(28, 33, 40)")
		b.shows("nav", "tagName")
	})
}
