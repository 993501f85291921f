package output

import (
	"fmt"
	"go/token"
	"slices"
	"strings"

	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/compile"
	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/portable"
	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/source"
)

const withAssembly = "!purego && !race"

// declarations returns the Go file that declares the assembly, or that stands in for it.
func (w *writer) declarations(simd bool) string {
	file := portable.NewFile(w.pkg.Types)
	var out strings.Builder
	constraint := "(amd64 || arm64) && " + withAssembly
	if simd {
		out.WriteString("// Each function runs a kernel on whole groups of rows, and returns how many rows it has\n" +
			"// done. It stops early after much work, and before a group that needs portable code.\n" +
			"// The one named SIMD jumps to the widest that the processor can run.\n")
	} else {
		constraint = "!(amd64 || arm64) || purego || race"
		out.WriteString("// This build has no assembly, so these are never called.\n")
	}
	for _, k := range w.kernels {
		if len(k.Code) == 0 {
			continue
		}
		params := "rows int"
		for i, root := range k.Flow.Params {
			typ := file.Type(root.Type)
			if k.Selects() && i == len(k.Flow.Params)-1 {
				typ = "byte"
			}
			params += ", " + compile.ArgName(i) + " *" + typ
		}
		if !simd {
			fmt.Fprintf(&out, "\nfunc %s(%s) (did int) { return 0 }\n", k.Hidden("SIMD"), params)
			continue
		}
		fmt.Fprintf(&out, "\n//go:noescape\nfunc %s(%s) (did int)\n", k.Hidden("SIMD"), params)
		for _, code := range k.Code {
			for _, f := range code.Functions() {
				fmt.Fprintf(&out, "\n//go:noescape\nfunc %s(%s) (did int)\n", f.Symbol, params)
			}
		}
	}
	return head(constraint, w.pkg.Types.Name(), file) + out.String()
}

func (w *writer) assembly(arch string) string {
	var out strings.Builder
	fmt.Fprintf(&out, "%s\n\n//go:build %s\n\n#include \"textflag.h\"\n#include \"funcdata.h\"\n", source.Banner, withAssembly)
	for _, k := range w.kernels {
		codes := slices.DeleteFunc(slices.Clone(k.Code), func(code *compile.Code) bool { return code.Arch != arch })
		if len(codes) == 0 {
			continue
		}
		args := 16 + 8*len(k.Flow.Params)
		fmt.Fprintf(&out, "\nTEXT ·%s(SB), NOSPLIT|NOFRAME, $0-%d\n%s", k.Hidden("SIMD"), args, jumps(codes))
		for _, code := range codes {
			out.WriteString(function(code, args, w.comment))
			if code.Woven != nil {
				// Its lines come from all over the source, and the function above has the comments.
				out.WriteString(function(code.Woven, args, func(token.Pos) string { return "" }))
			}
		}
	}
	return out.String()
}

// jumps returns the assembly that goes on to the first function of codes which the processor
// can run, and for which there are enough rows. The last is taken in any case.
func jumps(codes []*compile.Code) string {
	var out strings.Builder
	narrowest := codes[len(codes)-1]
	for _, code := range codes {
		if code != narrowest {
			fmt.Fprintf(&out, "\tCMPB ·kernels%s(SB), $0\n\tJEQ not%[1]s\n", code.Name)
		}
		for _, f := range code.Functions() {
			if f == narrowest {
				fmt.Fprintf(&out, "\tJMP ·%s(SB)\n", f.Symbol)
				continue
			}
			suffix := ""
			if f == code.Woven {
				suffix = compile.WovenSuffix
			}
			fmt.Fprintf(&out, "\tCMPQ rows+0(FP), $%d\n\tJLT not%s\n\tJMP ·%s(SB)\n\nnot%[2]s:\n", f.Lanes, code.Name+suffix, f.Symbol)
		}
	}
	return out.String()
}

// function returns the assembly of a function that has so many bytes of arguments, and its constants.
func function(code *compile.Code, args int, comment func(token.Pos) string) string {
	var out strings.Builder
	printf := func(format string, args ...any) { fmt.Fprintf(&out, format+"\n", args...) }
	printf("\n// %d rows at a time.\nTEXT ·%s(SB), $%d-%d\n\tNO_LOCAL_POINTERS", code.Lanes, code.Symbol, code.Frame, args)
	shown := ""
	for _, line := range code.Lines {
		if text := comment(line.Pos); text != shown && text != "" {
			shown = text
			printf("\n\t// %s", text)
		}
		if strings.HasSuffix(line.Text, ":") {
			printf("\n%s", line.Text)
		} else {
			printf("\t%s", line.Text)
		}
	}
	printf("")
	const perLine = 32
	for at := 0; at < len(code.Pool); at += perLine {
		bytes := code.Pool[at:min(at+perLine, len(code.Pool))]
		printf("DATA %s+%d(SB)/%d, $\"\\x%s\"", code.PoolSymbol(), at, len(bytes), strings.ReplaceAll(fmt.Sprintf("% x", bytes), " ", `\x`))
	}
	printf("GLOBL %s(SB), RODATA|NOPTR, $%d", code.PoolSymbol(), max(8, len(code.Pool)))
	return out.String()
}
