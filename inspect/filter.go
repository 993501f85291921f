package inspect

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/colonnade-ecs/colonnade/inspect/internal/value"
	"github.com/colonnade-ecs/colonnade/internal/world"
)

const maxTerms = 64

var (
	pathPattern = regexp.MustCompile(`^[.\[][^\s,<>=!]*`)
	// comparison takes any run of signs, so that a wrong one can be named.
	comparison = regexp.MustCompile(`^\s*([<>=~][<>=!~]*|!=+)\s*("(?:[^"\\]|\\.)*"?|[^\s,]*)`)
	keyword    = regexp.MustCompile(`^(only|and|&&|or|\|\|)($|[\s,])`)
)

// parseFilter reads terms, apart by commas or spaces, all of which must hold:
//
//	Position          has the component
//	!Velocity         lacks it
//	Position.X >= 10  has it, with a field that compares so
//	only              has none but those named, and toggled ones: so it selects a table
func (c *catalog) parseFilter(text string) (*selection, error) {
	f, components := &selection{store: c.core().Store()}, c.componentIndex()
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
				f.only = true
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
			f.has = append(f.has, k.item)
		case pathPattern.MatchString(rest) || comparison.MatchString(rest):
			return nil, fmt.Errorf("!%s means that the component is absent, so it has no value to compare: use != for that", k.name)
		default:
			text, f.lacks = rest, append(f.lacks, k.item)
		}
		if slices.Contains(f.has, k.item) && slices.Contains(f.lacks, k.item) {
			return nil, fmt.Errorf("no entity can both have and lack %s", k.name)
		}
	}
	return f, nil
}

// parseCondition reads what may follow the name of k, and returns the text after that.
func (s *selection) parseCondition(k named[*world.Component], text string) (rest string, err error) {
	path := pathPattern.FindString(text)
	text = text[len(path):]
	match := comparison.FindStringSubmatch(text)
	if path == "" && match == nil {
		return text, nil
	}
	field, err := value.Locate(k.item.Type.Reflect(), k.name, path)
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
	s.conditions = append(s.conditions, condition{k.item, test})
	return text[len(match[0]):], nil
}
