package report

import (
	"context"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	cdpage "github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
)

// startBrowser finds Chromium in $CHROMIUM or on the PATH.
func startBrowser(t *testing.T) *browser {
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
	b := &browser{ctx: ctx}
	if err := chromedp.Listen(ctx, b.note); err != nil {
		t.Fatal(err)
	}
	return b
}

// browser has one tab, which the tests use in turn, since a new one takes longer than most of them.
type browser struct {
	ctx  context.Context
	lock sync.Mutex
	// events holds what the page asked for, logged or threw.
	events []string
}

func (b *browser) note(event any) {
	b.lock.Lock()
	defer b.lock.Unlock()
	switch e := event.(type) {
	case *network.EventRequestWillBeSent:
		if !strings.HasPrefix(e.Request.URL, "data:") && (e.Type != network.ResourceTypeDocument || !strings.HasPrefix(e.Request.URL, "file:")) {
			b.events = append(b.events, e.Request.URL)
		}
	case *log.EventEntryAdded:
		b.events = append(b.events, e.Entry.Text)
	case *runtime.EventExceptionThrown:
		b.events = append(b.events, e.ExceptionDetails.Exception.Description)
	case *runtime.EventConsoleAPICalled, *cdpage.EventJavascriptDialogOpening:
		b.events = append(b.events, "a console message or a dialog")
	}
}

// tab is a report that is open in the browser.
type tab struct {
	*testing.T
	ctx     context.Context
	address string
}

// open shows a page on a wide screen. It fails the test if the page ever writes to the
// console, throws, opens a dialog or asks for anything but itself.
func open(t *testing.T, in *browser, path string, scripts bool) tab {
	t.Cleanup(func() {
		in.lock.Lock()
		defer in.lock.Unlock()
		if len(in.events) > 0 {
			t.Errorf("the page should only load itself, but caused %q", in.events)
		}
		in.events = nil
	})
	// The query makes it a new page, even if the last test left the same file open.
	address := &url.URL{Scheme: "file", Path: filepath.ToSlash(path), RawQuery: url.QueryEscape(t.Name())}
	b := tab{t, in.ctx, address.String()}
	_, err := chromedp.Call(b.ctx, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: !scripts})
	b.must(err)
	b.emulate(emulation.SetEmulatedMediaParams{})
	b.do(chromedp.EmulateViewport(1200, 800), chromedp.Navigate(b.address))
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

// click presses the mouse on the first visible match, so it misses if something covers that.
func (b tab) click(selector string) {
	b.Helper()
	at, err := chromedp.Run(b.ctx, chromedp.Evaluate[[2]float64]("(e => { e.scrollIntoView({block: 'center', inline: 'center'});"+
		"const r = e.getClientRects()[0]; return [r.x + r.width/2, r.y + r.height/2] })("+visible(selector)+"[0])"))
	b.must(err)
	b.do(chromedp.MouseClickXY(at[0], at[1]))
}

// press sends a key whose character the page can hold back, unlike those of chromedp.KeyEvent.
func (b tab) press(key string) {
	b.Helper()
	_, err := chromedp.Call(b.ctx, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: "keyDown", Key: key, Text: key})
	b.must(err)
}

// travel moves through the history, and waits until the page has followed.
func (b tab) travel(steps int) {
	b.Helper()
	b.want("new Promise(done => { addEventListener('popstate', () => done(true), {once: true}); history.go("+strconv.Itoa(steps)+") })", "true")
}

// resize waits until the page has fitted itself to a screen of some width.
func (b tab) resize(width int64) {
	b.Helper()
	b.do(chromedp.EmulateViewport(width, 800))
	b.want("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(() => done(true))))", "true")
}

// visible is an expression for the visible elements that match a selector.
func visible(selector string) string {
	return "[...document.querySelectorAll(" + strconv.Quote(selector) + ")].filter(e => e.checkVisibility() && e.getClientRects().length)"
}

// count checks how many visible elements match a selector.
func (b tab) count(selector string, want int) {
	b.Helper()
	b.want(visible(selector)+".length", strconv.Itoa(want))
}

// inView checks that something matches, and that no match sticks out at either side.
func (b tab) inView(selector string) {
	b.Helper()
	b.want(visible(selector)+".length > 0", "true")
	b.want(visible(selector)+".filter(e => (r => r.left < 0 || r.right > document.documentElement.clientWidth)(e.getBoundingClientRect())).map(e => e.textContent)", "")
}

func (b tab) emulate(media emulation.SetEmulatedMediaParams) {
	_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, media)
	b.must(err)
}

func (b tab) want(expression, want string) {
	b.Helper()
	got, err := chromedp.Run(b.ctx, chromedp.Evaluate[string]("Promise.resolve("+expression+").then(String)", chromedp.EvalAwaitPromise))
	if b.must(err); got != want {
		b.Errorf("%s is %q, want %q", expression, got, want)
	}
}

// shows checks a property of each visible element that a selector matches, in their order.
func (b tab) shows(selector, property string, want ...string) {
	b.Helper()
	b.want(visible(selector)+".map(e => e."+property+")", strings.Join(want, ","))
}
