package inspect

import (
	"errors"
	"fmt"
	"iter"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/colonnade-ecs/colonnade/archetype"
	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/inspect/internal/value"
)

const maxTerms = 64

// A filter selects entities, disabled ones too. Its text is terms, apart by commas or
// spaces, all of which must hold:
//
//	Position          has the component
//	!Velocity         lacks it
//	Position.X >= 10  has it, with a field that compares so
//	only              has no component but those named, and toggled ones: so it selects a table
type filter struct {
	query      *ecs.Query
	named      []*component // those that it requires, as written
	conditions []condition
	kept       []int32 // the rows that pass, of the chunk in hand
}

type condition struct {
	component *component
	test      value.Test
	column    ecs.DynamicColumn
}

var (
	pathPattern = regexp.MustCompile(`^[.\[][^\s,<>=!]*`)
	// comparison takes any run of signs, so that a wrong one can be named.
	comparison = regexp.MustCompile(`^\s*([<>=~][<>=!~]*|!=+)\s*("(?:[^"\\]|\\.)*"?|[^\s,]*)`)
	keyword    = regexp.MustCompile(`^(only|and|&&|or|\|\|)($|[\s,])`)
)

func (c *catalog) parseFilter(text string) (*filter, error) {
	f, components := new(filter), c.componentIndex()
	var lacks []*component
	only := false
	terms := []ecs.Term{ecs.IncludeDisabled()}
	for count := 0; ; count++ {
		if text = strings.TrimLeft(text, ", \t\r\n"); text == "" {
			break
		}
		if count == maxTerms {
			return nil, fmt.Errorf("a filter has at most %d terms", maxTerms)
		}
		negated := text[0] == '!'
		k, rest, err := components.cut(strings.TrimSpace(strings.TrimPrefix(text, "!")))
		if word := keyword.FindStringSubmatch(text); err != nil && word != nil {
			switch text = text[len(word[0]):]; word[1] {
			case "only":
				only = true
			case "or", "||":
				return nil, errors.New(`a filter has no "or": all of its terms must hold`)
			}
			continue
		}
		switch {
		case err != nil:
			return nil, err
		case !negated:
			if text, err = f.parseCondition(k, rest); err != nil {
				return nil, err
			}
			f.named, terms = append(f.named, k.item), append(terms, k.item.dynamic.With())
		case pathPattern.MatchString(rest) || comparison.MatchString(rest):
			return nil, fmt.Errorf("!%s means that the component is absent, so it has no value to compare: use != for that", k.name)
		default:
			text, lacks, terms = rest, append(lacks, k.item), append(terms, k.item.dynamic.Without())
		}
		if slices.Contains(f.named, k.item) && slices.Contains(lacks, k.item) {
			return nil, fmt.Errorf("no entity can both have and lack %s", k.name)
		}
	}
	for _, k := range components.all {
		if only && !k.item.Stored.Toggled() && !slices.Contains(f.named, k.item) {
			terms = append(terms, k.item.dynamic.Without())
		}
	}
	f.query = ecs.NewQuery(c.world, terms...)
	for i := range f.conditions {
		f.conditions[i].column = f.conditions[i].component.dynamic.Read(f.query)
	}
	return f, nil
}

// parseCondition reads what may follow the name of k, and returns the text after that.
func (f *filter) parseCondition(k named[*component], text string) (rest string, err error) {
	path := pathPattern.FindString(text)
	text = text[len(path):]
	match := comparison.FindStringSubmatch(text)
	if path == "" && match == nil {
		return text, nil
	}
	field, err := value.Locate(k.item.dynamic.Type(), k.name, path)
	switch {
	case err != nil:
		return "", err
	case match == nil:
		return "", fmt.Errorf("%s%s needs a comparison, as in %[1]s%[2]s == 0", k.name, path)
	case match[2] == "":
		return "", fmt.Errorf("%s%s %s needs a value to compare with", k.name, path, match[1])
	}
	test, err := value.NewTest(field, match[1], match[2])
	if err != nil {
		return "", fmt.Errorf("%s%s: %w", k.name, path, err)
	}
	f.conditions = append(f.conditions, condition{component: k.item, test: test})
	return text[len(match[0]):], nil
}

// everyRow lists 0, 1, 2 and so on, for the longest chunk.
var everyRow = sync.OnceValue(func() []int32 {
	rows := make([]int32, archetype.MaxBlockRows)
	for i := range rows {
		rows[i] = int32(i)
	}
	return rows
})

// matches yields each chunk with those of its rows that pass. The rows are valid for that
// turn of the loop, and must not be changed.
func (f *filter) matches() iter.Seq2[ecs.Chunk, []int32] {
	return func(yield func(ecs.Chunk, []int32) bool) {
		if f.kept == nil && f.conditions != nil {
			f.kept = make([]int32, archetype.MaxBlockRows)
		}
		for chunk := range f.query.Chunks() {
			rows := everyRow()[:chunk.Len()]
			for _, c := range f.conditions {
				rows = c.test.Keep(f.kept, c.column.Of(chunk), rows)
			}
			if len(rows) > 0 && !yield(chunk, rows) {
				return
			}
		}
	}
}
