package output

import (
	"fmt"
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
			fmt.Fprintf(&out, "\n//go:noescape\nfunc %s(%s) (did int)\n", code.Symbol, params)
		}
	}
	return head(constraint, w.pkg.Types.Name(), file) + out.String()
}

func (w *writer) assembly(arch string) string {
	var out strings.Builder
	printf := func(format string, args ...any) { fmt.Fprintf(&out, format+"\n", args...) }
	printf("%s\n\n//go:build %s\n\n#include \"textflag.h\"\n#include \"funcdata.h\"", source.Banner, withAssembly)
	for _, k := range w.kernels {
		codes := slices.DeleteFunc(slices.Clone(k.Code), func(code *compile.Code) bool { return code.Arch != arch })
		if len(codes) == 0 {
			continue
		}
		args, narrowest := 16+8*len(k.Flow.Params), codes[len(codes)-1]
		printf("\nTEXT ·%s(SB), NOSPLIT|NOFRAME, $0-%d", k.Hidden("SIMD"), args)
		if wide := codes[0]; wide != narrowest {
			printf("\tCMPB ·kernels%s(SB), $0\n\tJEQ narrow\n\tCMPQ rows+0(FP), $%d\n\tJLT narrow\n\tJMP ·%s(SB)\n\nnarrow:", wide.Name, wide.Lanes, wide.Symbol)
		}
		printf("\tJMP ·%s(SB)", narrowest.Symbol)
		for _, code := range codes {
			printf("\n// %d rows at a time.\nTEXT ·%s(SB), $%d-%d\n\tNO_LOCAL_POINTERS", code.Lanes, code.Symbol, code.Frame, args)
			shown := ""
			for _, line := range code.Lines {
				if comment := w.comment(line.Pos); comment != shown && comment != "" {
					shown = comment
					printf("\n\t// %s", comment)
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
				printf("DATA %s+%d(SB)/%d, $\"\\x%s\"", code.PoolSymbol, at, len(bytes), strings.ReplaceAll(fmt.Sprintf("% x", bytes), " ", `\x`))
			}
			printf("GLOBL %s(SB), RODATA|NOPTR, $%d", code.PoolSymbol, max(8, len(code.Pool)))
		}
	}
	return out.String()
}
