package inspect

// The views of one entity or resource, and editing.

import (
	"fmt"
	"math"
	"reflect"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/inspect/internal/value"
)

// A section is one component of an entity, its links or edges of one kind, or a resource.
type section struct {
	Name string      `json:"name"`
	Kind string      `json:"kind"`
	Rows []value.Row `json:"rows"`
}

// The kinds of section.
const (
	ofComponent = "component"
	ofToggled   = "toggled"
	ofLinks     = "links"
	ofEdges     = "edges"
	ofResource  = "resource"
)

// pageSheet has the limits of a section on the page.
var pageSheet = value.Sheet{MaxRows: 300, MaxElements: 25}

// sectionsOf returns all that the world holds about e, each section within the limits of empty.
func (c *catalog) sectionsOf(e ecs.Entity, empty value.Sheet) (sections []section) {
	if !c.world.Alive(e) {
		return nil
	}
	for _, k := range c.componentsOf(e) {
		if k.item.Keeper() == nil {
			sheet, kind := empty, ofComponent
			if k.item.Stored.Toggled() {
				kind = ofToggled
			}
			sheet.Add(c.valueOf(k.item, e), "", 0, true)
			sections = append(sections, section{k.name, kind, sheet.Rows})
		}
	}
	return append(sections, c.connectionsOf(e, empty)...)
}

// forPage cuts long strings, which then cannot be edited, and marks handles that are dead.
func (c *catalog) forPage(s section) section {
	for i := range s.Rows {
		row := &s.Rows[i]
		row.Editable = row.Editable && len(row.Text) <= maxText
		row.Path, row.Text, row.Note = clip(row.Path, maxText), clip(row.Text, maxText), clip(row.Note, maxText)
		if e, err := parseEntity(row.Text); row.Kind == value.Entity && err == nil && !c.world.Alive(e) {
			row.Note = "not alive"
		}
	}
	if s.Rows == nil {
		s.Rows = []value.Row{}
	}
	return s
}

func parseEntity(text string) (e ecs.Entity, err error) {
	if e.UnmarshalText([]byte(text)) != nil {
		return e, fmt.Errorf("%q is not a handle such as 12v1", text)
	}
	return e, nil
}

func (s *session) viewEntity(p params) (any, error) {
	e, err := parseEntity(p["entity"])
	if err != nil {
		return nil, err
	}
	return struct {
		Alive    bool          `json:"alive"`
		Sections list[section] `json:"sections"`
		Changes  []changeLine  `json:"changes"`
	}{s.world.Alive(e), listOf(s.sectionsOf(e, pageSheet), maxListed, s.forPage), s.watch.changesOf(e)}, nil
}

func (s *session) viewResource(p params) (any, error) {
	r, err := s.resourceIndex().find(p["name"])
	if err != nil {
		return nil, err
	}
	sheet := pageSheet
	sheet.Add(r.item, "", 0, true)
	return s.forPage(section{r.name, ofResource, sheet.Rows}), nil
}

// viewMore goes on where a row of kind More has stopped.
func (s *session) viewMore(p params) (any, error) {
	from, err := p.number("from", 0, math.MaxInt32)
	if err != nil {
		return nil, err
	}
	sheet := pageSheet
	if listed, err := s.moreConnections(p, from, &sheet); listed || err != nil {
		return s.forPage(section{Rows: sheet.Rows}), err
	}
	v, editable, err := s.locate(p)
	if err != nil {
		return nil, err
	}
	sheet.Add(v, p["path"], from, editable)
	return s.forPage(section{Rows: sheet.Rows}), nil
}

// locate returns the value that a request names by the kind and name of a section, a
// path, and unless it is in a resource, an entity.
func (c *catalog) locate(p params) (v reflect.Value, editable bool, err error) {
	if p["kind"] == ofResource {
		r, err := c.resourceIndex().find(p["name"])
		if err != nil {
			return v, false, err
		}
		return value.Resolve(r.item, r.name, p["path"])
	}
	e, err := parseEntity(p["entity"])
	if err != nil {
		return v, false, err
	}
	if p["kind"] == ofEdges {
		return c.locateInEdge(e, p["name"], p["path"])
	}
	k, err := c.componentIndex().find(p["name"])
	if err != nil {
		return v, false, err
	}
	if v = c.valueOf(k.item, e); !v.IsValid() {
		return v, false, fmt.Errorf("entity %v is not alive, or has no %s", e, k.name)
	}
	return value.Resolve(v, k.name, p["path"])
}

func (s *session) doEdit(p params) error {
	v, editable, err := s.locate(p)
	text, given := p["value"]
	switch {
	case err != nil:
		return err
	case !editable:
		return fmt.Errorf("%s%s is unexported, or the size of a lattice, and cannot be edited", p["name"], p["path"])
	case !given:
		return fmt.Errorf("the edit of %s%s has no value", p["name"], p["path"])
	}
	if err := value.Set(v, text); err != nil {
		return fmt.Errorf("%s%s: %w", p["name"], p["path"], err)
	}
	s.forgetFuture()
	return nil
}
