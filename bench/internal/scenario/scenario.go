// Package scenario reads a user's description of a simulation from a TOML file.
// docs/scenarios.md specifies the format.
package scenario

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/colonnade-ecs/colonnade/bench/internal/model"
	"github.com/colonnade-ecs/colonnade/bench/internal/usage"
	"github.com/colonnade-ecs/colonnade/bench/internal/workload"
	"github.com/colonnade-ecs/colonnade/internal/textfile"
)

// version is the newest format that this package reads.
const version = 1

// The limits of a file.
const (
	maxFileBytes = 1 << 20
	maxVersion   = 999
	maxKinds     = 1024
	maxSystems   = 256
	maxChanging  = 16 // each doubles the tables that can arise
	maxName      = 64
	maxShare     = 1e9
	maxAccess    = 16
	// A changing component rarer than this, or as near to all, takes too long to find by chance.
	minHeld = 0.01
)

// gain is the K of every term: small enough that systems which feed one another
// stay finite for millions of steps, and not a power of two, so that a fused
// multiply-add would change the checksum.
const gain = 1e-6

// Load reads a scenario file.
func Load(path string) (*workload.Simulation, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, maxFileBytes+1))
	if err != nil {
		return nil, err
	}
	return Parse(path, data)
}

// Parse reads the contents of a scenario file. An error reads "file:line: cause".
func Parse(file string, data []byte) (*workload.Simulation, error) {
	if len(data) > maxFileBytes {
		return nil, fmt.Errorf("%s: a scenario may be at most 1 MiB", file)
	}
	text, err := textfile.Decode(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	root, err := readDocument(file, text)
	if err != nil {
		return nil, err
	}
	// A newer file is told so before it is blamed for keys that this version lacks.
	if v := root.field("version"); v.integer(1, maxVersion) > version {
		v.failf("the format is version %v, and this ecsbench reads up to version %d", v.data, version)
	}
	root.allow("version", "name", "description", "entities", "components", "kind", "system", "changing", "rates")

	r := reader{index: map[string]int{}}
	r.Name = printable(strings.TrimSuffix(filepath.Base(file), filepath.Ext(file)))
	if v := root.field("name"); v.present() {
		r.Name = name(v)
	}
	r.Description = strings.Join(strings.Fields(printable(as[string](root.field("description"), "text"))), " ")
	r.Entities = root.field("entities").integer(1, workload.MaxEntities)
	r.readComponents(root.need("components"))
	r.readChanging(root.field("changing"))
	r.readKinds(root.need("kind"))
	r.readSystems(root.field("system"))
	r.readRates(root.field("rates"))
	if len(r.Model.Systems) == 0 && r.Birth+r.Death+r.Change+r.Access == 0 {
		root.failf("a step has nothing to do: add a [[system]] or a rate")
	}
	if root.doc.err != nil {
		return nil, root.doc.err
	}
	return &r.Simulation, nil
}

type reader struct {
	workload.Simulation
	index    map[string]int // of components, by folded name
	changing model.Set
}

func name(v value) string { return checkName(v, as[string](v, "text")) }

func checkName(at value, s string) string {
	switch s = strings.TrimSpace(s); {
	case s == "":
		at.failf("a name is empty")
	case utf8.RuneCountInString(s) > maxName:
		at.failf("the name %.20q... is longer than %d characters", s, maxName)
	case strings.ContainsFunc(s, unicode.IsControl):
		at.failf("the name %q holds a control character", s)
	}
	return s
}

func (r *reader) readComponents(table value) {
	entries := table.entries()
	if len(entries) == 0 {
		table.failf("[components] is empty: give each a line such as position = 16")
	}
	if len(entries) > model.MaxComponents {
		entries[model.MaxComponents].failf("there are %d components; the limit is %d", len(entries), model.MaxComponents)
		return
	}
	// TOML gives no meaning to the order of keys, so the result may not depend on it.
	slices.SortFunc(entries, func(a, b value) int { return cmp.Compare(fold(a.key), fold(b.key)) })
	for _, e := range entries {
		name := checkName(e, e.key)
		e.key = fmt.Sprintf("the size of %q in bytes", name)
		lanes := (e.integer(0, workload.MaxWidth) + model.LaneBytes - 1) / model.LaneBytes
		r.index[fold(name)] = r.Model.Define(name, lanes)
	}
}

func (r *reader) component(at value, name string) (int, bool) {
	c, ok := r.index[fold(name)]
	if !ok && at.doc.err == nil {
		var names []string
		for _, c := range r.Model.Components {
			names = append(names, c.Name)
		}
		at.failf("undefined component %q%s; [components] has %s", name, usage.Hint(name, names), strings.Join(names, ", "))
	}
	return c, ok
}

// set reads a list of components. Those in barred are refused, for the reason given.
func (r *reader) set(list value, barred model.Set, reason string) (set model.Set) {
	for _, item := range list.items(`a list of components, such as ["position"]`, "a component's name", model.MaxComponents) {
		c, ok := r.component(item, as[string](item, "text"))
		switch {
		case !ok:
			continue
		case set.Has(c):
			item.failf("%s lists %q twice", list.key, item.data)
		case barred.Has(c):
			item.failf("%s lists %q, %s", list.key, item.data, reason)
		}
		set |= model.SetOf(c)
	}
	return set
}

func (r *reader) readChanging(table value) {
	for i, e := range table.entries() {
		if i == maxChanging {
			e.failf("[changing] has too many components; the limit is %d", maxChanging)
		}
		c, _ := r.component(e, e.key)
		e.key = fmt.Sprintf("the share of entities with %q", e.key)
		r.Changing = append(r.Changing, workload.Changing{Component: c, Share: e.number(minHeld, 1-minHeld)})
		r.changing |= model.SetOf(c)
	}
	slices.SortFunc(r.Changing, func(a, b workload.Changing) int { return cmp.Compare(a.Component, b.Component) })
}

func (r *reader) readKinds(list value) {
	total := 0.0
	for _, kind := range list.items("a list of tables, each headed [[kind]]", "this [[kind]]", maxKinds) {
		kind.allow("name", "share", "components")
		if v := kind.field("name"); v.present() {
			name(v)
		}
		share, components := kind.need("share").number(0, maxShare), kind.need("components")
		set := r.set(components, r.changing, "which [changing] gives to entities of every kind")
		if set == 0 {
			components.failf("a kind needs at least one component")
		}
		r.Kinds = append(r.Kinds, workload.Kind{Set: set, Share: share})
		total += share
	}
	if total == 0 {
		list.failf("no kind has a share above 0")
	}
}

func (r *reader) readSystems(list value) {
	seen := map[string]bool{}
	for _, system := range list.items("a list of tables, each headed [[system]]", "this [[system]]", maxSystems) {
		system.allow("name", "reads", "writes", "without")
		label := system.need("name")
		name := name(label)
		if seen[fold(name)] {
			label.failf("two systems are named %q", name)
		}
		seen[fold(name)] = true
		reads, writes := r.set(system.field("reads"), 0, ""), r.set(system.field("writes"), 0, "")
		without := r.set(system.field("without"), reads|writes, "which the system also needs")
		if r.Model.Bytes(reads|writes) == 0 {
			system.failf("system %q reads and writes no component with a size", name)
		}
		if !r.occurs(reads|writes, without) {
			system.failf("system %q would visit no entity: no [[kind]] matches it, even with the components in [changing]", name)
		}
		r.Model.AddSystem(name, reads, writes, without, gain)
	}
}

// occurs reports whether an entity of some kind can have all of with and none of
// without. A kind counts whatever its share, so a share of 0 switches one off.
func (r *reader) occurs(with, without model.Set) bool {
	return slices.ContainsFunc(r.Kinds, func(k workload.Kind) bool {
		return with&^(k.Set|r.changing) == 0 && k.Set&without == 0
	})
}

func (r *reader) readRates(rates value) {
	rates.key = "[rates]"
	rates.allow("birth", "death", "change", "random_access", "accessed")
	r.Birth, r.Death = rates.field("birth").number(0, 1), rates.field("death").number(0, 1)

	change := rates.field("change")
	if r.Change = change.number(0, 1); r.Change > 0 && r.changing == 0 {
		change.failf("change needs a [changing] table that names the components gained and lost")
	}

	var tags model.Set
	for c, component := range r.Model.Components {
		if component.Lanes() == 0 {
			tags |= model.SetOf(c)
		}
	}
	access := rates.field("random_access")
	r.Accessed = r.set(rates.field("accessed"), tags, "which has no bytes to read")
	for c := range r.Accessed.All() {
		if !r.occurs(model.SetOf(c), 0) {
			rates.field("accessed").failf("accessed lists %q, which is in no [[kind]] and not in [changing]", r.Model.Components[c].Name)
		}
	}
	if r.Access = access.number(0, maxAccess); r.Access > 0 && r.Accessed == 0 {
		access.failf(`random_access needs the components that it reads, such as accessed = ["position"]`)
	}
}
