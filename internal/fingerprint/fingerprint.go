// Package fingerprint sums the declarations of a Go file. kernelgen records the
// sums of those that a kernel depends on, and package kernel looks for them when
// the program starts. Generated files hold these sums, so they must never change.
package fingerprint

import (
	"go/scanner"
	"go/token"
	"slices"
	"strings"

	farm "github.com/dgryski/go-farm"
)

// A Declaration is one that stands at the top level. In a group, such as
// const ( ... ), each entry is a declaration of its own.
type Declaration struct {
	End int // the offset of its last token
	Sum uint64
}

// File returns the declarations of a file, in order. A sum covers the declaration's
// tokens, and the file's name and build constraint, which decide whether it is compiled.
// Other comments do not count, nor does spacing or where lines break.
func File(name string, text []byte) (found []Declaration) {
	words, constraint := scan(text)
	add := func(parts ...[]word) {
		all := slices.Concat(parts...)
		summed := []byte(name + constraint)
		for _, w := range all {
			summed = append(append(summed, ' '), w.text...)
		}
		found = append(found, Declaration{all[len(all)-1].offset, farm.Fingerprint64(summed)})
	}
	for _, decl := range split(words, 0) {
		keyword := decl[:1]
		if len(decl) < 3 || decl[1].text != "(" || keyword[0].text == "func" {
			add(decl)
			continue
		}
		entries := split(decl[2:len(decl)-1], 1)
		for i, entry := range entries {
			// A constant that counts with iota, or repeats the line above, depends on those before it.
			if keyword[0].text == "const" && (has(entry, "iota") || !has(entry, "=")) {
				add(keyword, slices.Concat(entries[:i+1]...))
			} else {
				add(keyword, entry)
			}
		}
	}
	return found
}

// A word is a token.
type word struct {
	text   string
	offset int
	depth  int // how many brackets are open after it
}

// scan returns the tokens of a file, without the separators that stand before a closing
// bracket only because a line ends there. It also returns the go:build line.
func scan(text []byte) (words []word, constraint string) {
	var s scanner.Scanner
	file := token.NewFileSet().AddFile("", -1, len(text))
	s.Init(file, text, nil, scanner.ScanComments)
	for depth := 0; ; {
		pos, tok, literal := s.Scan()
		switch tok {
		case token.EOF:
			return words, constraint
		case token.COMMENT:
			if len(words) == 0 && strings.HasPrefix(literal, "//go:build") {
				constraint += strings.Join(strings.Fields(literal), "")
			}
			continue
		case token.LPAREN, token.LBRACE, token.LBRACK:
			depth++
		case token.RPAREN, token.RBRACE, token.RBRACK:
			depth--
			if last := len(words) - 1; last >= 0 && (words[last].text == ";" || words[last].text == ",") {
				words = words[:last]
			}
		}
		if literal == "" || tok == token.SEMICOLON {
			literal = tok.String()
		}
		words = append(words, word{literal, file.Offset(pos), depth})
	}
}

// split cuts words at the semicolons of the given depth, and drops those.
func split(words []word, depth int) (parts [][]word) {
	start := 0
	for i := range len(words) + 1 {
		if i == len(words) || words[i].text == ";" && words[i].depth == depth {
			if start < i {
				parts = append(parts, words[start:i])
			}
			start = i + 1
		}
	}
	return parts
}

func has(words []word, text string) bool {
	return slices.ContainsFunc(words, func(w word) bool { return w.text == text })
}
