package inspect

import (
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/internal/side/edge"
	"github.com/colonnade-ecs/colonnade/internal/side/resource"
	"github.com/colonnade-ecs/colonnade/internal/world"
)

// A catalog lists the types that a world has met, under the names that the inspector uses.
// It only ever reads the world's lists: to ask for a type would register it.
type catalog struct {
	world      *ecs.World
	components index[*world.Component]
	resources  index[reflect.Value]
	edges      index[*edge.Network]
}

// An index finds things by any of their spellings, and calls each by the first that no
// other has: "Position", else "sim.Position", and so on.
type index[T any] struct {
	what     string // for errors
	all      []named[T]
	spelling map[string][]int
	longest  int // of the spellings
}

type named[T any] struct {
	name string
	item T
}

// newIndex takes, for each item, its spellings from the shortest to the longest.
func newIndex[T any](what string, items []T, spellings [][]string) index[T] {
	x := index[T]{what, make([]named[T], len(items)), map[string][]int{}, 0}
	for i, list := range spellings {
		// The last resort is for two types of one name, as in two functions.
		spellings[i] = append(list, list[0]+"#"+strconv.Itoa(i))
		for _, s := range spellings[i] {
			if x.longest = max(x.longest, len(s)); !slices.Contains(x.spelling[s], i) {
				x.spelling[s] = append(x.spelling[s], i)
			}
		}
	}
	for i, list := range spellings {
		own := slices.IndexFunc(list, func(s string) bool { return len(x.spelling[s]) == 1 })
		x.all[i] = named[T]{list[max(own, 0)], items[i]}
	}
	return x
}

// find returns the thing with exactly that spelling.
func (x *index[T]) find(spelling string) (named[T], error) {
	switch found := x.spelling[spelling]; len(found) {
	case 1:
		return x.all[found[0]], nil
	case 0:
		return named[T]{}, fmt.Errorf("no %s is named %q%s", x.what, spelling, x.hint(spelling))
	default:
		return named[T]{}, fmt.Errorf("%q could mean %s or %s: write one of those", spelling, x.all[found[0]].name, x.all[found[1]].name)
	}
}

// cut reads the longest spelling with which text begins. A name may have any character in
// it, so nothing else tells where one ends.
func (x *index[T]) cut(text string) (found named[T], rest string, err error) {
	for end := min(len(text), x.longest); end > 0; end-- {
		next, _ := utf8.DecodeRuneInString(text[end:])
		if x.spelling[text[:end]] != nil && !inWord(next) {
			found, err = x.find(text[:end])
			return found, text[end:], err
		}
	}
	word := text
	if end := strings.IndexFunc(text, func(r rune) bool { return !inWord(r) }); end > 0 {
		word = text[:end]
	}
	_, err = x.find(word)
	return found, text, err
}

func inWord(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

// hint names what a wrong spelling may have meant: the names that begin most like it.
func (x *index[T]) hint(spelling string) string {
	wanted := []rune(strings.ToLower(spelling))
	for n := min(len(wanted), 40); n >= 0; n-- {
		var like []string
		for _, one := range x.all {
			if len(like) < 8 && strings.HasPrefix(strings.ToLower(one.name), string(wanted[:n])) {
				like = append(like, one.name)
			}
		}
		if like != nil {
			return ": try " + strings.Join(like, ", ")
		}
	}
	return ""
}

// qualifier matches what precedes a type's own name, also in a type argument.
var qualifier = regexp.MustCompile(`[\pL\pN_./~%-]+\.`)

func bare(goName string) string { return qualifier.ReplaceAllString(goName, "") }

func (c *catalog) core() *world.World { return (*world.World)(c.world) }

// componentIndex returns the components and relations by id.
func (c *catalog) componentIndex() *index[*world.Component] {
	if all := c.core().Components(); len(all) != len(c.components.all) || c.components.what == "" {
		spellings := make([][]string, len(all))
		for i, k := range all {
			if spellings[i] = []string{k.Name}; k.Label == k.Type.Reflect().String() { // it was not made by Define
				spellings[i] = []string{bare(k.Label), k.Label, k.Name}
			}
		}
		c.components = newIndex("component", all, spellings)
	}
	return &c.components
}

// valueOf returns e's value of k, or the zero Value.
func (c *catalog) valueOf(k *world.Component, e ecs.Entity) reflect.Value {
	if p := c.core().Store().Value(k.Stored, e); p != nil {
		return k.Type.Value(p)
	}
	return reflect.Value{}
}

// resourceIndex returns the resources in the order met. Their addresses never change.
func (c *catalog) resourceIndex() *index[reflect.Value] {
	all := resource.All(c.core())
	if len(all) == len(c.resources.all) && c.resources.what != "" {
		return &c.resources
	}
	items, spellings := make([]reflect.Value, len(all)), make([][]string, len(all))
	for i, r := range all {
		items[i], spellings[i] = r.Type.Value(r.Value), []string{bare(r.Label), r.Label}
	}
	c.resources = newIndex("resource", items, spellings)
	return &c.resources
}

// edgeIndex returns the types of edge.
func (c *catalog) edgeIndex() *index[*edge.Network] {
	if all := edge.All(c.core()); len(all) != len(c.edges.all) || c.edges.what == "" {
		spellings := make([][]string, len(all))
		for i, n := range all {
			spellings[i] = []string{bare(n.Label), n.Label, n.Name}
		}
		c.edges = newIndex("type of edge", all, spellings)
	}
	return &c.edges
}

// componentsOf returns e's components and relations, in the order of their names.
func (c *catalog) componentsOf(e ecs.Entity) (list []named[*world.Component]) {
	all := c.componentIndex().all
	for _, k := range c.core().ComponentsOn(e) {
		list = append(list, all[k.ID()])
	}
	slices.SortFunc(list, func(a, b named[*world.Component]) int { return strings.Compare(a.name, b.name) })
	return list
}
