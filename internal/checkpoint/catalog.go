package checkpoint

// A type goes by its name, and two cases need more than that. The hash covers neither.
//
// Go spells a generic type with the Go names of its arguments, so Previous[Hull] would
// change its name with Hull's, even if Hull has a StableName. A file therefore gives such
// a type an alias, in which the arguments have their stable names.
//
// Two types that are declared inside functions may have one name. They are told apart by
// their shape, a digest of their schema, which JSON appends to the name.

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/colonnade-ecs/colonnade/internal/checkpoint/codec"
	"github.com/colonnade-ecs/colonnade/internal/checkpoint/wire"
)

// A Respeller returns a type's alias, or its name if it needs none.
type Respeller func(Type) string

// A File is what a State needs besides, if it is to be written.
type File struct {
	Respell Respeller
	JSON    bool

	aliases map[string]string // by name
	shaped  bool              // some name has a shape appended
}

const (
	shapeMark   = "#" // comes between a name and a shape
	shapeDigits = 16
)

func shapeOf(t *codec.Type) string {
	w := wire.NewHasher()
	w.Section("", func() { t.WriteSchema(w) })
	return fmt.Sprintf("%0*x", shapeDigits, w.Hash())
}

// Introduce sees to it that a reader will find each of saved, which are compiled, among the
// types that the world has met. It does nothing to a nil File. It may change their names.
func (f *File) Introduce(saved []*Type, met []Type) error {
	if f == nil {
		return nil
	}
	byName := map[string][]Type{}
	for _, t := range met {
		byName[t.Name] = append(byName[t.Name], t)
	}
	for _, t := range saved {
		f.Alias(*t)
		shaped := false
		for _, twin := range byName[t.Name] {
			if twin.Column == t.Column {
				continue
			}
			if twin.compileOrVoid(); (twin.Codec != void || t.Codec == void) && shapeOf(twin.Codec) == shapeOf(t.Codec) {
				return Clash(t, &twin)
			}
			shaped = f.JSON
		}
		if shaped {
			t.Name, f.shaped = t.Name+shapeMark+shapeOf(t.Codec), true
		}
	}
	return nil
}

// Alias gives t an alias in the file, if it needs one. It does nothing to a nil File.
func (f *File) Alias(t Type) {
	if f == nil {
		return
	}
	if alias := f.Respell(t); alias != t.Name {
		if f.aliases == nil {
			f.aliases = map[string]string{}
		}
		f.aliases[t.Name] = alias
	}
}

// aliased returns the names that have an alias, in order.
func (f *File) aliased() []string { return slices.Sorted(maps.Keys(f.aliases)) }

// Clash returns the error for two types with one name.
func Clash(a, b *Type) error {
	return fmt.Errorf("%w: two types, %v and %v, are both named %q: give one a StableName method that returns another name",
		wire.ErrUnsavable, a.Column.Reflect(), b.Column.Reflect(), a.Name)
}

// A Catalog finds the types of a world by name.
type Catalog struct {
	Types        []*Type
	what, remedy string
	byName       map[string][]int
	byAlias      map[string][]int // made on first use, as is byEnding
	byEnding     map[string][]int
	looked       map[string]int // the results of Importer.Lookup
	taken        map[int]bool
}

// NewCatalog returns an empty catalog. Its errors call a type what, and advise
// meeting it with remedy.
func NewCatalog(what, remedy string) *Catalog {
	return &Catalog{what: what, remedy: remedy, byName: map[string][]int{}, looked: map[string]int{}, taken: map[int]bool{}}
}

// Add appends t to c.Types.
func (c *Catalog) Add(t Type) {
	c.byName[t.Name] = append(c.byName[t.Name], len(c.Types))
	c.Types = append(c.Types, &t)
}

// Take returns an error if type i has been taken before. Since names may be short or
// have aliases, two that differ can still lead to one type.
func (c *Catalog) Take(i int) error {
	if c.taken[i] {
		return Invalid("%s appears twice", c.Types[i].Name)
	}
	c.taken[i] = true
	return nil
}

// Match returns the indexes of the types that a name in the checkpoint may stand for.
func (s *Builder) Match(c *Catalog, name string) []int {
	alias := s.aliases[name]
	if alias == "" && c.byName[name] != nil {
		return c.byName[name]
	}
	if c.byAlias == nil {
		c.byAlias = map[string][]int{}
		for i, t := range c.Types {
			own := s.target.Respell(*t)
			c.byAlias[own] = append(c.byAlias[own], i)
		}
	}
	if found := c.byAlias[cmp.Or(alias, name)]; found != nil {
		return found
	}
	return c.byName[name]
}

// choose returns the one of found that has the shape, if it matters, or -1 if there is none.
// It compiles that type, which gets the void codec if it cannot be saved.
func (s *Builder) choose(c *Catalog, name string, found []int, shape func() string) (int, error) {
	for _, i := range found {
		c.Types[i].compileOrVoid()
	}
	switch len(found) {
	case 0:
		return -1, s.Lose("this world has not met the %s %q: %s", c.what, name, c.advice(name))
	case 1:
		return found[0], nil
	}
	fitting := slices.DeleteFunc(slices.Clone(found), func(i int) bool { return shapeOf(c.Types[i].Codec) != shape() })
	if len(fitting) > 1 {
		fitting = slices.DeleteFunc(fitting, func(i int) bool { return c.Types[i].Codec == void })
	}
	if len(fitting) != 1 {
		return -1, Clash(c.Types[found[0]], c.Types[found[1]])
	}
	return fitting[0], nil
}

// Unsavable returns why type i, which has been found, can hold no saved value, or nil.
func (c *Catalog) Unsavable(i int) error {
	if t := *c.Types[i]; t.Codec == void {
		return fmt.Errorf("%s %w", c.what, t.Compile())
	}
	return nil
}

// endings returns the types by each ending of their names that begins after a dot
// or a slash, outside any brackets.
func (c *Catalog) endings() map[string][]int {
	if c.byEnding == nil {
		c.byEnding = map[string][]int{}
		for i, t := range c.Types {
			head, _, _ := strings.Cut(t.Name, "[")
			for at := range len(head) {
				if ending := t.Name[at+1:]; head[at] == '.' || head[at] == '/' {
					c.byEnding[ending] = append(c.byEnding[ending], i)
				}
			}
		}
	}
	return c.byEnding
}

// A nearMiss prints what to do about an unknown name. It searches only if it is printed.
type nearMiss struct {
	*Catalog
	name string
}

func (c *Catalog) advice(name string) fmt.Stringer { return nearMiss{c, name} }

func (m nearMiss) String() string {
	for _, known := range slices.Concat(slices.Sorted(maps.Keys(m.endings())), slices.Sorted(maps.Keys(m.byName))) {
		if strings.EqualFold(known, strings.TrimSpace(m.name)) {
			return fmt.Sprintf("write %q, since case and spaces matter", known)
		}
	}
	return fmt.Sprintf("use %s first, or check the name", m.remedy)
}
