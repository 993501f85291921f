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
	maxFileBytes       = 1 << 20
	maxVersion         = 999
	maxKinds           = 1024
	maxSystems         = 256
	maxChanging        = 16 // each doubles the tables that can arise
	maxName            = 64
	maxShare           = 1e9
	maxAccess          = 16
	maxArithmetic      = 10_000
	minFound, maxFound = 0.001, 1000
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
	r.readChanging(root.field("changing"), root.field("kind"))
	r.readKinds(root.need("kind"))
	r.readSystems(root.field("system"))
	r.readRates(root.field("rates"))
	if len(r.Model.Systems) == 0 && r.Birth+r.Death+r.Change+r.Access == 0 {
		root.failf("a step has nothing to do: add a [[system]] or a rate")
	}
	if root.doc.err != nil {
		return nil, root.doc.err
	}
	if r.Model.HasSearch() {
		r.LayOutSearches(r.found)
	}
	return &r.Simulation, nil
}

type reader struct {
	workload.Simulation
	index    map[string]int // of components, by folded name
	changing model.Set      // the components that entities of every kind gain and lose
	found    []float64      // by system, the neighbours that its search finds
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
		for _, c := range r.Model.Components[:len(r.index)] {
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

func kindsOf(list value) []value {
	return list.items("a list of tables, each headed [[kind]]", "this [[kind]]", maxKinds)
}

func (r *reader) readChanging(table, kinds value) {
	for i, e := range table.entries() {
		if i == maxChanging {
			e.failf("[changing] has too many components; the limit is %d", maxChanging)
		}
		c, _ := r.component(e, e.key)
		changing, share := workload.Changing{Component: c}, e
		what := fmt.Sprintf("the share of entities with %q", e.key)
		if e.isTable() {
			e.key = fmt.Sprintf("%q of [changing]", e.key)
			e.allow("share", "kinds")
			share, changing.Kinds = e.need("share"), namedKinds(e.field("kinds"), kinds)
		}
		share.key = what
		changing.Share = share.number(minHeld, 1-minHeld)
		r.Changing = append(r.Changing, changing)
		if changing.Kinds == nil {
			r.changing |= model.SetOf(c)
		}
	}
	slices.SortFunc(r.Changing, func(a, b workload.Changing) int { return cmp.Compare(a.Component, b.Component) })
}

// namedKinds says for each of the file's kinds whether a list names it. Without a list it returns nil.
func namedKinds(list, kinds value) []bool {
	if !list.present() {
		return nil
	}
	var names []string
	for _, kind := range kindsOf(kinds) {
		names = append(names, strings.TrimSpace(as[string](kind.field("name"), "text")))
	}
	choices := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return name == "" })
	named := make([]bool, len(names))
	items := list.items(`a list of the names of kinds, such as ["deer"]`, "a kind's name", maxKinds)
	if len(items) == 0 {
		list.failf("kinds is empty: name at least one, or leave it out to mean all")
	}
	for _, item := range items {
		wanted, known := name(item), false
		for k := range names {
			if fold(names[k]) != fold(wanted) {
				continue
			}
			if named[k] {
				item.failf("kinds lists %q twice", wanted)
			}
			named[k], known = true, true
		}
		if len(choices) == 0 {
			item.failf("undefined kind %q; no [[kind]] has a name", wanted)
		} else if !known {
			item.failf("undefined kind %q%s; the kinds are %s", wanted, usage.Hint(wanted, choices), strings.Join(choices, ", "))
		}
	}
	return named
}

func (r *reader) readKinds(list value) {
	total := 0.0
	for k, kind := range kindsOf(list) {
		kind.allow("name", "share", "components")
		if v := kind.field("name"); v.present() {
			name(v)
		}
		share, components := kind.need("share").number(0, maxShare), kind.need("components")
		set := r.set(components, r.changing, "which [changing] gives to entities of every kind; to leave this kind out, give it kinds there")
		for _, c := range r.Changing {
			if c.AppliesTo(k) {
				r.set(components, model.SetOf(c.Component), "which [changing] gives to entities of this kind")
			}
		}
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

// occurs reports whether an entity of some kind can have all of with and none of
// without. A kind counts whatever its share, so a share of 0 switches one off.
func (r *reader) occurs(with, without model.Set) bool {
	for kind := range r.Kinds {
		if r.Chance(kind, with, without) > 0 {
			return true
		}
	}
	return false
}

func (r *reader) readRates(rates value) {
	rates.key = "[rates]"
	rates.allow("birth", "death", "change", "random_access", "accessed")
	r.Birth, r.Death = rates.field("birth").number(0, 1), rates.field("death").number(0, 1)

	change := rates.field("change")
	if r.Change = change.number(0, 1); r.Change > 0 && len(r.Changing) == 0 {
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
