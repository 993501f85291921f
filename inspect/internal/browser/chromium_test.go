package browser_test

// Driving Chromium. Nothing here sleeps for a set time: each check is asked again until it holds.

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"github.com/colonnade-ecs/colonnade/inspect/internal/fixture"
)

var screenshots = flag.String("screenshots", "", "`folder` in which to save a picture of each screen")

func findChromium(t *testing.T) string {
	t.Helper()
	if testing.Short() {
		t.Skip("starts a browser")
	}
	for _, name := range []string{os.Getenv("CHROMIUM"), "chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	const missing = "no Chromium to show the inspector in: put chromium on PATH, or set CHROMIUM"
	if os.Getenv("CI") == "true" {
		t.Fatal(missing)
	}
	t.Skip(missing)
	return ""
}

// A tab is the one page of a browser.
type tab struct {
	*testing.T
	ctx       context.Context
	downloads string
	console   *console
}

// A console collects uncaught exceptions, and breaches of the content security policy.
type console struct {
	sync.Mutex
	faults []string
}

func startChromium(t *testing.T) tab {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(findChromium(t)), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.Flag("hide-scrollbars", true),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), // Chromium refuses to start as root otherwise
		chromedp.WSURLReadTimeout(fixture.Patience))
	b := tab{T: t, downloads: t.TempDir(), console: new(console)}
	ctx, cancel := context.WithTimeout(context.Background(), 4*fixture.Patience)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(cancel)
	b.ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	b.do()
	_, err := chromedp.CallBrowser(b.ctx, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{Behavior: "allow", DownloadPath: b.downloads})
	b.check(err)
	messages := chromedp.Console(b.ctx)
	go func() {
		for m, err := range messages {
			// The network's messages are about requests that the tests mean to fail.
			if err == nil && (m.IsException() || m.Type == "error" && m.Source != "network") {
				b.console.Lock()
				b.console.faults = append(b.console.faults, m.String())
				b.console.Unlock()
			}
		}
	}()
	return b
}

// run is t.Run in a wide, light window. The page must log no fault meanwhile.
func (b tab) run(name string, test func(tab)) {
	b.Run(name, func(t *testing.T) {
		b.T = t
		b.window(1200, 800, "light")
		defer func() {
			b.console.Lock()
			defer b.console.Unlock()
			for _, fault := range b.console.faults {
				t.Errorf("the console has: %s", fault)
			}
			b.console.faults = nil
		}()
		test(b)
	})
}

func (b tab) check(err error) {
	if b.Helper(); err != nil {
		b.Fatal(err)
	}
}

func (b tab) do(actions ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	b.check(chromedp.Do(b.ctx, actions...))
}

func (b tab) window(width, height int64, scheme string) {
	b.Helper()
	b.do(chromedp.EmulateViewport(width, height))
	_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia,
		emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}})
	b.check(err)
}

func evaluate[T any](b tab, script string) T {
	b.Helper()
	result, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](script))
	b.check(err)
	return result
}

// until waits for a JavaScript expression to be true.
func (b tab) until(format string, args ...any) {
	b.Helper()
	condition := fmt.Sprintf(format, args...)
	for deadline := time.Now().Add(fixture.Patience / 2); !evaluate[bool](b, "Boolean("+condition+")"); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			b.Fatalf("never true: %s\nthe page says:\n%s", condition, evaluate[string](b, "document.body.innerText"))
		}
	}
}

// query returns JavaScript for the first element that matches a selector.
func query(selector string) string { return "document.querySelector(" + strconv.Quote(selector) + ")" }

// shows waits for an element to have the text in it, with any white space read as one space.
func (b tab) shows(selector, text string) {
	b.Helper()
	b.until(`%s?.innerText.replace(/\s+/g, " ").includes(%q)`, query(selector), text)
}

// focus waits for an element that can take the focus, and gives it that.
func (b tab) focus(selector string) {
	b.Helper()
	b.until("(e => e && (e.focus(), document.activeElement === e))(%s)", query(selector))
}

// press focuses an element, and types on the keyboard.
func (b tab) press(selector, keys string) {
	b.Helper()
	b.focus(selector)
	b.do(chromedp.KeyEvent(keys))
}

// enter replaces the text of an input, and presses Enter.
func (b tab) enter(selector, text string) {
	b.Helper()
	b.focus(selector)
	b.until("(%s.select(), true)", query(selector))
	b.do(chromedp.KeyEvent(text + "\r"))
}

// choose picks a value from a menu.
func (b tab) choose(selector, value string) {
	b.Helper()
	b.until(`(e => e && [...e.options].some(o => o.value === %[2]q) && (e.value = %[2]q, e.dispatchEvent(new Event("change"))))(%[1]s)`, query(selector), value)
}

// visit goes to an address within the page, and waits for the screen to be replaced.
func (b tab) visit(hash string) {
	b.Helper()
	b.until(`(window.left = %s, location.hash = %q)`, query("main > *"), hash)
	b.until("!window.left.isConnected")
}

func (b tab) saveScreenshot(name string) {
	if b.Helper(); *screenshots != "" {
		picture, err := chromedp.Run(b.ctx, chromedp.FullScreenshot(100))
		b.check(err)
		b.check(os.WriteFile(filepath.Join(*screenshots, name+".png"), picture, 0o600))
	}
}
