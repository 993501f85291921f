package cluster

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"
)

// Options are what a user wants passed to sbatch.
type Options struct {
	words []string // for both jobs
	array string   // the value of --array, if there is one
	wait  bool     // whether --wait was among them
}

// ParseOptions divides text into words as a shell does, with its quotes and backslashes, but
// expands nothing.
func ParseOptions(text string) (Options, error) {
	words, err := splitWords(text)
	if err != nil {
		return Options{}, err
	}
	if len(words) > 0 && !strings.HasPrefix(words[0], "-") {
		return Options{}, fmt.Errorf("%q is not an option of sbatch: give them in one argument, as in -slurm '--time=1:00:00 --mem=2G', or -slurm '' for none", words[0])
	}
	var o Options
	for i := 0; i < len(words); i++ {
		switch word := words[i]; {
		case word == "--wait" || word == "-W":
			o.wait = true
		case word == "--array" || word == "-a":
			if i++; i == len(words) {
				return Options{}, errors.New(word + " needs a value")
			}
			o.array = words[i]
		case strings.HasPrefix(word, "--array="):
			o.array = word[len("--array="):]
		case strings.HasPrefix(word, "-a"):
			o.array = word[len("-a"):]
		case word == "--wrap" || strings.HasPrefix(word, "--wrap="):
			return Options{}, errors.New("--wrap would replace the study's own command")
		default:
			o.words = append(o.words, word)
		}
	}
	return o, nil
}

var wholeRange = regexp.MustCompile(`^(\d+)-(\d+)(%\d+)?$`)

// Shards returns the number of shards: given if that is not 0, or else that of the user's
// own --array, or else usual.
func (o Options) Shards(given, usual int) (int, error) {
	if given > 0 {
		return given, nil
	}
	if o.array == "" {
		return usual, nil
	}
	m := wholeRange.FindStringSubmatch(o.array)
	if m == nil {
		return 0, fmt.Errorf("--array=%s is not a range such as 0-99: add -shards N, where N is the number of parts", o.array)
	}
	first, _ := strconv.Atoi(m[1])
	last, _ := strconv.Atoi(m[2])
	s, err := checked(0, last-first+1)
	return s.Count, err
}

func splitWords(text string) ([]string, error) {
	var (
		words  []string
		word   []byte
		inWord bool
		quote  byte
	)
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\' && i+1 < len(text) && (quote == 0 || quote == '"' && strings.IndexByte(`"\$`+"`", text[i+1]) >= 0):
			i++
			word, inWord = append(word, text[i]), true
		case quote != 0 && c == quote:
			quote = 0
		case quote == 0 && (c == '"' || c == '\''):
			quote, inWord = c, true
		case quote == 0 && c <= unicode.MaxASCII && unicode.IsSpace(rune(c)):
			if inWord {
				words = append(words, string(word))
			}
			word, inWord = word[:0], false
		default:
			word, inWord = append(word, c), true
		}
	}
	if quote != 0 {
		return nil, fmt.Errorf("a %c is not closed", quote)
	}
	if inWord {
		words = append(words, string(word))
	}
	return words, nil
}
