// Package fingerprint sums the declarations of a Go file. kernelgen records the
// sums of those that a kernel depends on, and package kernel looks for them when
// the program starts. Generated files hold these sums, so they must never change.
package fingerprint

import (
	"go/scanner"
	"go/token"

	farm "github.com/dgryski/go-farm"
)

// A Declaration is one that stands at the top level, or one import.
type Declaration struct {
	End int // the offset of its last token
	Sum uint64
}

// File returns the declarations of a file, in order. A sum covers the file's name
// and the declaration's tokens, so comments, spacing and line ends do not count.
func File(name string, text []byte) (found []Declaration) {
	var s scanner.Scanner
	file := token.NewFileSet().AddFile(name, -1, len(text))
	s.Init(file, text, nil, 0)
	tokens, depth, end, importing := []byte(name), 0, 0, false
	for {
		pos, tok, literal := s.Scan()
		switch tok {
		case token.LPAREN, token.LBRACE, token.LBRACK:
			depth++
		case token.RPAREN, token.RBRACE, token.RBRACK:
			depth--
		}
		switch {
		case tok == token.EOF:
			return found
		case tok == token.SEMICOLON && (depth == 0 || importing):
			found = append(found, Declaration{end, farm.Fingerprint64(tokens)})
			tokens, importing = tokens[:len(name)], importing && depth > 0
		case tok == token.IMPORT, importing && (tok == token.LPAREN || tok == token.RPAREN):
			importing = true
		default:
			if literal == "" || tok == token.SEMICOLON {
				literal = tok.String()
			}
			tokens, end = append(append(tokens, ' '), literal...), file.Offset(pos)
		}
	}
}
