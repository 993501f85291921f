package fingerprint

import (
	"slices"
	"strings"
	"testing"
)

const sample = `//go:build go1.22

package sim

import (
	"math"
	v "example.com/vec"
)

const (
	idle = iota
	walking
	gravity = 9.8
)

type Body struct{ X, Y float32 }

func (b *Body) fall(dt float32) { b.Y -= max(gravity*dt, 0) }
`

// The declarations of sample, in order.
var names = []string{"package", "math", "v", "idle", "walking", "gravity", "Body", "fall"}

// Users' generated files hold such sums. If one changes, their programs stop.
func TestSumsNeverChange(t *testing.T) {
	want := []Declaration{
		{27, 0xce96ed39da77e49},
		{42, 0x1d7881a04eef480},
		{52, 0x76322146734875df},
		{89, 0x68efb90af7efecf6},
		{95, 0xef5598b93216c9fb},
		{114, 0xbf8f4605145c31c3},
		{152, 0x3304f6133f8f82c8},
		{215, 0xb8427330c0f61794},
	}
	if got := File("sim.go", []byte(sample)); !slices.Equal(got, want) {
		t.Errorf("got %#v", got)
	}
}

func TestAnEditLosesTheSumsOfWhatItChanges(t *testing.T) {
	all := strings.Join(names, " ")
	for _, c := range []struct{ old, edited, lost string }{
		{"\n", "\r\n", ""},
		{"//go:build", "\uFEFF//go:build", ""},
		{"\ntype", "\n// A comment.\n//go:build no\ntype /* another */", ""},
		{"{ b.Y -= max(gravity*dt, 0) }", "{\n// down\nb.Y -= max(\ngravity * dt,\n0,\n)\n}", ""},
		{"type Body struct{ X, Y float32 }", "type (Other int; Body struct{ X, Y float32 })", ""},
		{"\twalking\n", "\twalking\n\trunning\n", ""},
		{"\tidle", "\tdead = -1\n\tidle", "idle walking"},
		{"= iota", "= iota + 1", "idle walking"},
		{"9.8", "9.81", "gravity"},
		{"X, Y", "Y, X", "Body"},
		{"-=", "+=", "fall"},
		{"example.com/vec", "example.com/vec/v2", "v"},
		{"go1.22", "ignore", all},
	} {
		after := File("sim.go", []byte(strings.ReplaceAll(sample, c.old, c.edited)))
		var lost []string
		for i, d := range File("sim.go", []byte(sample)) {
			if !slices.ContainsFunc(after, func(e Declaration) bool { return e.Sum == d.Sum }) {
				lost = append(lost, names[i])
			}
		}
		if got := strings.Join(lost, " "); got != c.lost {
			t.Errorf("%q for %q loses %q, want %q", c.edited, c.old, got, c.lost)
		}
	}
}

func TestAFileCutShortKeepsItsWholeDeclarations(t *testing.T) {
	whole := File("sim.go", []byte(sample))
	for size := range len(sample) {
		got := File("sim.go", []byte(sample[:size]))
		if n := max(0, len(got)-1); !slices.Equal(got[:n], whole[:n]) {
			t.Fatalf("the first %d bytes give %v, want the start of %v", size, got, whole)
		}
	}
}
