package report

import (
	"bytes"
	"context"
	"encoding/json"
	"encoding/xml"
	"errors"
	"html"
	"io"
	"math"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/colonnade-ecs/colonnade/bench/internal/results"
	"github.com/colonnade-ecs/colonnade/bench/internal/results/resultstest"
)

const markup = `</title><img src=x>"&_a_long_name_with_nowhere_to_break_a_line_in_it`

func TestSVGIsWellFormedAndKeepsNamesAsText(t *testing.T) {
	var b bytes.Buffer
	if err := SVG(&b, resultstest.Sweep(markup)); err != nil {
		t.Fatal(err)
	}
	var texts []string
	for d := xml.NewDecoder(&b); ; {
		token, err := d.Token()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			t.Fatal(err)
		}
		if text, ok := token.(xml.CharData); ok {
			texts = append(texts, string(text))
		}
	}
	for _, want := range []string{markup, "L1 32 KiB", "L2 1 MiB", "10k", "rising", "level"} {
		if !slices.Contains(texts, want) {
			t.Errorf("no text %q among %q", want, texts)
		}
	}
}

func TestPlotsAreLogarithmic(t *testing.T) {
	s := resultstest.Sweep("game")
	p := newPlot(s, s.Curves()[0], timeMetric, wide)
	pts := p.Lines[slices.IndexFunc(p.Lines, func(l line) bool { return l.Name == "rising" })].Points
	near := func(a, b float64) bool { return math.Abs(a-b) < 0.5 }
	// 100, 10k and 1M entities take 1, 2 and 8 ns, and L1 holds 1,024 of them.
	if !near(pts[1].X-pts[0].X, pts[2].X-pts[1].X) || !near(2*(pts[0].Y-pts[1].Y), pts[1].Y-pts[2].Y) || pts[2].Y >= pts[0].Y {
		t.Errorf("got the points %v", pts)
	}
	if want := pts[0].X + (pts[1].X-pts[0].X)*math.Log10(10.24)/2; !near(p.Caches[0].At, want) {
		t.Errorf("L1 is marked at %v, want %v", p.Caches[0].At, want)
	}
}

func TestAnInterruptedSweepOfOneSampleIsDrawn(t *testing.T) {
	s := resultstest.Run([]results.Result{resultstest.Of(results.Case{Workload: "w", Entities: 1, Workers: 1}, "a", 1)})
	s.Sweep, s.Interrupted = &results.Sweep{Axis: results.Entities}, true
	var b strings.Builder
	if err := errors.Join(HTML(&b, s), SVG(&b, s)); err != nil {
		t.Fatal(err)
	}
	if bad := regexp.MustCompile(`NaN|Inf\b|ZgotmplZ`).FindString(b.String()); bad != "" || !strings.Contains(b.String(), "incomplete") {
		t.Errorf("the page has %q, or does not say that it is incomplete", bad)
	}
}

// A view is what testdata/inspect.html saw of the report at one width and colour scheme.
type view struct {
	Name, Text              string
	Overflow, SmallestText  float64
	Contrast                float64
	Dark                    bool
	Plots, Clipped, Foreign int
	Bars                    []float64
}

func TestReportInChromium(t *testing.T) {
	var report strings.Builder
	s, designs := resultstest.Sweep(markup), resultstest.Designs(markup)
	s.Comparisons = designs.Comparisons
	for i := range s.Results {
		s.Results[i].Parts = designs.Results[0].Parts
	}
	if err := HTML(&report, s); err != nil {
		t.Fatal(err)
	}
	views := inspect(t, report.String())
	if len(views) != 4 {
		t.Fatalf("got %d views, want phone and desktop, light and dark", len(views))
	}
	for _, v := range views {
		for fault, found := range map[string]bool{
			"scrolls sideways":                   v.Overflow > 0,
			"has text under 9 pixels":            v.SmallestText < 9,
			"has a contrast under 4.5":           v.Contrast < 4.5,
			"ignores the colour scheme":          v.Dark != strings.Contains(v.Name, "dark"),
			"does not show three plots":          v.Plots != 3,
			"cuts off a label":                   v.Clipped > 0,
			"has a script, or loads something":   v.Foreign > 0,
			"does not show the name as text":     !strings.Contains(v.Text, markup),
			"lacks the parts":                    !strings.Contains(v.Text, "Sum of the parts"),
			"lacks the comparison":               !strings.Contains(v.Text, "lean is faster"),
			"lacks the method":                   !strings.Contains(v.Text, "Method"),
			"does not draw 4 ns as four times 1": math.Abs(v.Bars[1]/v.Bars[0]-4) > 0.1,
		} {
			if found {
				v.Text = ""
				t.Errorf("%s %s: %+v", v.Name, fault, v)
			}
		}
	}
}

func chromium(t *testing.T) string {
	t.Helper()
	if testing.Short() {
		t.Skip("starts a browser")
	}
	for _, name := range []string{os.Getenv("CHROMIUM"), "chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	t.Skip("no Chromium to show the report in: put chromium on PATH, or set CHROMIUM")
	return ""
}

func inspect(t *testing.T, report string) []view {
	t.Helper()
	browser, dir := chromium(t), t.TempDir()
	harness, err := os.ReadFile("testdata/inspect.html")
	if err != nil {
		t.Fatal(err)
	}
	page := filepath.Join(dir, "inspect.html")
	if err := os.WriteFile(page, bytes.ReplaceAll(harness, []byte("REPORT"), []byte(html.EscapeString(report))), 0o600); err != nil {
		t.Fatal(err)
	}
	args := strings.Fields(`--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
		--disable-component-update --disable-sync --hide-scrollbars --dump-dom`)
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox") // Chromium refuses to start as root otherwise
	}
	address := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(page), "/")}
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, browser, append(args, "--user-data-dir="+filepath.Join(dir, "profile"), address.String())...)
	cmd.Stderr, cmd.WaitDelay = &stderr, 5*time.Second
	dom, err := cmd.Output()
	found := regexp.MustCompile(`<pre>(\[.*\])</pre>`).FindSubmatch(dom)
	if found == nil {
		t.Fatalf("Chromium gave no findings: %v\n%s", err, &stderr)
	}
	var views []view
	if err := json.Unmarshal([]byte(html.UnescapeString(string(found[1]))), &views); err != nil {
		t.Fatal(err)
	}
	return views
}
