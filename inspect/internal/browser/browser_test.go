// These tests drive the inspector's page in Chromium. They are apart from its others, as
// the driver is slow to compile.
package browser_test

import (
	"context"
	_ "embed"
	"math"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/google/pprof/profile"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/inspect"
	"github.com/colonnade-ecs/colonnade/inspect/internal/fixture"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

func TestThePageInChromium(t *testing.T) {
	b := startChromium(t)
	b.run("world and entities", worldAndEntities)
	b.run("editing", editing)
	b.run("picture and grid", pictureAndGrid)
	b.run("steps and curves", stepsAndCurves)
	b.run("hunting a NaN", huntingANaN)
	b.run("systems", systems)
	b.run("light, dark and narrow", looks)
	b.run("the same hash", theSameHash)
	b.run("a token and a prefix", tokenAndPrefix)
}

// serve opens the page of a pond, and starts a run that ends when stop is called or the test ends.
func (b tab) serve(p *fixture.Pond, options ...inspect.Option) (stop func()) {
	b.Helper()
	server, err := inspect.Serve(p.Scheduler, "localhost:0", options...)
	b.check(err)
	var stopped atomic.Bool
	wait := fixture.Background(b, func(ctx context.Context) error {
		return p.Scheduler.RunUntil(ctx, func() bool {
			time.Sleep(2 * time.Millisecond) // leaves the browser a core
			return stopped.Load()
		})
	})
	b.Cleanup(func() {
		_ = chromedp.Do(b.ctx, chromedp.Navigate("about:blank")) // or the page would go on asking whoever gets the port next
		_ = server.Close()
	})
	b.open(server.URL)
	b.shows("main", "tables in use")
	return func() {
		stopped.Store(true)
		b.check(wait())
	}
}

// open loads a page anew, also if a server has been given the port of an earlier one.
func (b tab) open(address string) {
	b.Helper()
	b.do(chromedp.Navigate("about:blank"), chromedp.Navigate(address))
}

func worldAndEntities(b tab) {
	p := fixture.NewPond(b)
	ecs.ComponentOf[fixture.Velocity](p.World).Get(p.Fish[0]).X = float32(math.NaN())
	ecs.ComponentOf[fixture.Hungry](p.World).Set(p.Fish[0], fixture.Hungry{Since: 3})
	b.serve(p, inspect.Paused())
	b.shows("header", "Paused step 0 150 entities")
	b.shows("main", "Hungry toggled 1")
	b.shows("main", "Energy Fish Position Velocity 119")
	b.shows("main", "Likes 40")

	b.press("a.chips", "\r")
	b.shows("main", "119 entities 1–50")
	b.press("#next", "\r")
	b.shows("main", "51–100")
	b.until(`document.activeElement.id === "next"`)
	b.do(chromedp.KeyEvent("\r"))
	b.shows("main", "101–119")

	b.do(chromedp.KeyEvent("/"))
	b.until(`document.activeElement.id === "filter"`)
	b.enter("#filter", "Position.Z > 1")
	b.shows("main .error", `Position has no field "Z"`)
	b.enter("#filter", "Velocity.X == NaN, !Reed")
	b.shows("main", "1 entity")
	b.shows("#found", "Velocity X NaN, Y 0.5")

	b.press("#found a", "\r")
	b.shows("h1", "Entity 1v1")
	for _, text := range []string{"Hungry toggled Since 3", strconv.Quote(fixture.Markup), "Big -9223372036854775807", "Bigger 18446744073709551615", "Odd[0] +Inf Odd[1] -Inf", "X NaN", "to 2v1 Much 0"} {
		b.shows("main", text)
	}
	b.until(`!window.broken && !document.querySelector("main img, main button.small")`)
	b.press("a.more", "\r")
	b.shows("main", "to 27v1 Much 25")
	b.press(".values a", "\r")
	b.shows("main", "from 1v1 Much 25")

	b.do(chromedp.KeyEvent("/"))
	b.enter("#filter", p.Reeds[1].String())
	b.shows("main", "ChildOf links target "+p.Reeds[0].String())
	b.visit("#/entity?entity=9999v1")
	b.shows("main", "not alive")
}

func editing(b tab) {
	p := fixture.NewPond(b)
	b.serve(p, inspect.Paused(), inspect.Editable())
	b.visit("#/entity?entity=1v1")
	b.press(`[aria-label="Edit Label.Big"]`, "\r")
	b.enter("#edit-value", "1.5")
	b.shows("#edit-error", "not a whole number")
	b.enter("#edit-value", "9007199254740993")
	b.shows("main", "Big 9007199254740993")
	b.until(`!document.querySelector('dialog[open], [aria-label="Edit Label.secret"]')`)
	b.check(p.Scheduler.Between(b.Context(), func() {
		if got := ecs.ComponentOf[fixture.Label](p.World).Get(p.Fish[0]).Big; got != 1<<53+1 {
			b.Errorf("the world has %d", got)
		}
	}))
}

// painted waits for a canvas to have a pixel of which the JavaScript condition on r, g and b holds.
func (b tab) painted(selector, condition string) {
	b.Helper()
	b.until(`(c => {
		const d = c?.width ? c.getContext("2d").getImageData(0, 0, c.width, c.height).data : [];
		for (let i = 0; i < d.length; i += 4) {
			const r = d[i], g = d[i + 1], b = d[i + 2];
			if (d[i + 3] === 255 && %s) return true;
		}
	})(%s)`, condition, query(selector))
}

const yellow, pink, blue = "r > 220 && g > 180 && b < 60", "r === 255 && g === 40", "b > r + 100"

func pictureAndGrid(b tab) {
	p := fixture.NewPond(b)
	ecs.ComponentOf[fixture.Position](p.World).Get(p.Fish[1]).X = float32(math.Inf(1))
	ecs.ComponentOf[fixture.Velocity](p.World).Get(p.Fish[2]).X = float32(math.NaN())
	b.serve(p, inspect.Paused())
	b.do(chromedp.KeyEvent("3"))
	b.shows("#summary", "150 entities, 1 not drawn")
	b.shows(".legend", "ChildOf, Reed")
	b.painted("#points", blue)
	b.choose("#colour", "Velocity.X")
	b.shows(".legend", "NaN or infinite")
	b.painted("#points", pink)
	b.press("#points", kb.ArrowRight)
	b.shows("#pointed", "with Velocity.X")
	first := evaluate[string](b, query("#pointed a")+".text")
	b.do(chromedp.KeyEvent(kb.ArrowRight))
	b.until("%s.text !== %q", query("#pointed a"), first)
	b.do(chromedp.KeyEvent("\r"))
	b.shows("h1", "Entity")

	// Of the two points that are left, click the one with the most energy, which is yellow.
	b.visit("#/picture?x=Position.X&y=Position.Y&colour=Energy&filter=Energy>1000000117")
	b.shows("#summary", "2 entities")
	b.check(waitFor(func() bool { // again, if a notice has moved the picture meanwhile
		b.painted("#points", yellow+" && (window.spot = [c.getBoundingClientRect().x + i / 4 % c.width, c.getBoundingClientRect().y + i / 4 / c.width])")
		spot := evaluate[[2]float64](b, "window.spot")
		b.do(chromedp.MouseClickXY(spot[0], spot[1]))
		return evaluate[bool](b, `!location.hash.startsWith("#/picture")`)
	}))
	b.shows("h1", "Entity "+p.Fish[119].String())

	b.do(chromedp.KeyEvent("4"))
	b.shows("#summary", "6 × 4 cells")
	b.painted("#heat", yellow)
	b.press("#heat", kb.ArrowUp+kb.ArrowUp+kb.ArrowRight+kb.ArrowRight)
	b.shows("#pointed", "Cell 2, 1 has 8")
}

func stepsAndCurves(b tab) {
	b.serve(fixture.NewPond(b), inspect.Paused())
	b.do(chromedp.KeyEvent(","))
	b.shows("#notices", "turn on the history")
	b.do(chromedp.KeyEvent("5"))
	b.press("#add", "\r")
	b.shows("main", "Census.Births 0 Remove")
	b.do(chromedp.KeyEvent("..."))
	b.shows("main", "Census.Births 3 Remove")
	b.painted("canvas", blue)
	b.press("#back", "\r")
	b.shows("header", "step 2")
	b.shows("header", "1 step undone")
	b.shows("main", "Census.Births 2 Remove")

	b.visit("#/resource?name=Census")
	b.press(`[aria-label="Plot Census.Sizes[1]"]`, "\r")
	b.shows("main", "Census.Sizes[1] 152 Remove")
	b.press(`[aria-label="Remove Census.Births"]`, "\r")
	b.until(`document.querySelectorAll("canvas").length === 1`)

	b.do(chromedp.KeyEvent("p"))
	b.shows("#state", "Running")
	b.until(`parseInt(%s.textContent.replaceAll(",", "")) > 5`, query("#step"))
	b.press("#pause", "\r")
	b.shows("#state", "Paused")
}

func huntingANaN(b tab) {
	p := fixture.NewPond(b)
	p.Spoil(p.Fish[7], 4)
	b.serve(p, inspect.Paused())
	b.do(chromedp.KeyEvent("."))
	b.shows("header", "step 1 ")
	b.press("#history", " ")
	b.press("#nan", " ")
	b.do(chromedp.KeyEvent("p"))
	b.shows("#notices", "In step 4, system spoil left a NaN in Velocity.Y of entity 8v1.")
	b.press("#nan-back", "\r")
	b.shows("header", "step 4 ")
	b.press("#notices a", "\r")
	b.press("#watch", "\r")
	b.shows("header", "Watching 8v1")
	b.do(chromedp.KeyEvent("."))
	b.shows("#changes", "4 spoil Velocity.Y 0.5 NaN")
	b.shows("#changes", "4 swim Position.X 11 12")
	b.hasNoFaults("nan")
	b.press("#nan-ignore", "\r")
	b.shows("header", "except Velocity.Y")
}

func waitFor(holds func() bool) error {
	for deadline := time.Now().Add(fixture.Patience); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			return context.DeadlineExceeded
		}
	}
	return nil
}

func systems(b tab) {
	p := fixture.NewPond(b)
	p.Scheduler.Add(fixture.Markup, func(*scheduler.System) scheduler.Job { return scheduler.Serial(func() error { return nil }) })
	b.serve(p)
	b.do(chromedp.KeyEvent("6"))
	b.shows("#plan .fused", "swim tire")
	b.shows("#plan .group", `Group life Stage 2 breed serial Stage 3 count serial Waits: "breed" runs alone`)
	b.shows("#times", fixture.Markup)
	b.until(`/^breed\s+\d+%%\s+[\d,]+(\s+[\d.]+ [nµm]?s){6}/m.test(%s.innerText) || %t`, query("#times"), coarseClock())

	b.enter("#seconds", "1")
	b.until(`/Recorded|cannot record/.test(%s.innerText)`, query("#profiled"))
	if evaluate[bool](b, query("#profiled a")+" === null") {
		b.Skip("the test is itself being profiled")
	}
	b.check(waitFor(func() bool {
		data, _ := os.ReadFile(filepath.Join(b.downloads, "cpu.pprof"))
		got, err := profile.ParseData(data)
		return err == nil && got.PeriodType.Type == "cpu"
	}))
}

// coarseClock reports whether the clock can fail to tick during a system.
func coarseClock() bool {
	for range 100 {
		if began := time.Now(); time.Since(began) == 0 {
			return true
		}
	}
	return false
}

//go:embed testdata/faults.js
var findFaults string

func (b tab) hasNoFaults(name string) {
	b.Helper()
	var faults []string
	if waitFor(func() bool { // on a slow machine, a reply may be overdue or a screen half drawn
		faults = evaluate[[]string](b, findFaults)
		return len(faults) == 0
	}) != nil {
		b.Fatalf("%s: %q", name, faults)
	}
	b.saveScreenshot(name)
}

func looks(b tab) {
	p := fixture.NewPond(b)
	b.serve(p, inspect.Paused(), inspect.Editable())
	b.visit("#/curves")
	b.press("#add", "\r")
	b.shows("main", "Remove")
	b.do(chromedp.KeyEvent(strings.Repeat(".", 20)))
	b.shows("header", "step 20 ")
	for _, window := range []struct {
		name, scheme string
		width        int64
	}{{"light", "light", 1200}, {"dark", "dark", 1200}, {"narrow", "light", 340}} {
		b.window(window.width, 800, window.scheme)
		for _, screen := range [][3]string{
			{"entities", "?filter=Label", "1 entity"}, {"entity", "?entity=1v1", "Bigger"}, {"resource", "?name=Census", "Births"},
			{"picture", "", "Click a point"}, {"grid", "", "Point at a cell"}, {"curves", "", "Remove"}, {"systems", "", "Waits"}, {"world", "", "Likes"},
		} {
			b.visit("#/" + screen[0] + screen[1])
			b.shows("main", screen[2])
			b.hasNoFaults(screen[0] + "-" + window.name)
		}
	}
}

func theSameHash(b tab) {
	p := fixture.NewPond(b, scheduler.Workers(2))
	stop := b.serve(p)
	for _, screen := range [][2]string{
		{"entities?filter=Energy>3", "1–50"}, {"picture", "Click a point"}, {"grid", "cells"}, {"systems", "Waits"}, {"entity?entity=1v1", "Bigger"},
	} {
		b.visit("#/" + screen[0])
		b.shows("main", screen[1])
	}
	b.press("#watch", "\r")
	b.shows("#changes", "swim")
	stop()
	if got, want := p.World.Hash(), fixture.HashAfter(b, int(p.World.Steps())); got != want {
		b.Errorf("after %d steps the hash is %x, and %x without a browser", p.World.Steps(), got, want)
	}
	p.Scheduler.Close()
	b.shows("#notices", "the program has closed its scheduler")
}

func tokenAndPrefix(b tab) {
	const token = "0123456789abcdef"
	s := fixture.NewPond(b).Scheduler
	handler := inspect.Handler(s, inspect.AllowRemote(token))
	s.Share()
	server := httptest.NewServer(http.StripPrefix("/debug/world", handler))
	defer server.Close()
	b.open(server.URL + "/debug/world/")
	b.shows("#notices", "the token is missing or wrong")
	b.open(server.URL + "/debug/world/#token=" + token)
	b.shows("main", "tables in use")
	b.until(`!location.href.includes(%q)`, token)
	b.do(chromedp.KeyEvent("p"))
	b.shows("#state", "Paused")
	server.Close()
	b.shows("#notices", "does not answer")
}
