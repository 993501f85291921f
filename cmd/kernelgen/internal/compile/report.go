package compile

import (
	"fmt"
	"go/token"
	"slices"
	"strings"

	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/flow"
	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/lane"
	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/num"
	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/source"
)

// Report says how many lanes the kernel has, and what in it does not run on all at once.
func (k *Kernel) Report(pkg *source.Package) string {
	if len(k.Code) == 0 {
		return fmt.Sprintf("%s: 1 lane, since its arrays take over %d KiB for each row\n", k.Func.Name(), MostScratch>>10)
	}
	var lanes, notes []string
	for _, code := range k.Code {
		lanes = append(lanes, fmt.Sprintf("%d lanes in %s", code.Lanes, code.Name))
	}
	note := func(pos token.Pos, text string) {
		if place, _ := pkg.Line(pos); place != "" {
			text = place + ": " + text
		}
		if !slices.Contains(notes, text) {
			notes = append(notes, text)
		}
	}
	for v := range lane.All(k.Code[0].Lowered.Body) {
		where := "a local array"
		if v.Mem.Root != nil {
			where = v.Mem.Root.Name
		}
		switch index := v.Index(); {
		case v.Is(num.Div) && v.Type.IsInt() && !v.Uniform:
			note(v.Pos, "lane by lane: a 64-bit integer division by a variable")
		case index == nil || index.Uniform && (v.Mem.Root == nil || v.Mem.Shared()):
		case v.Kind == lane.Load:
			note(v.Pos, "lane by lane: reading "+where+" by an index")
		default:
			note(v.Pos, "lane by lane: writing "+where+" by an index")
		}
	}
	if len(notes) == 0 {
		notes = []string{"nothing runs lane by lane"}
	}
	for s := range flow.Stmts(k.LaneFlow.Body) {
		if s.Kind == flow.Rare {
			note(s.Pos, "row by row: a group of rows with "+s.Text)
		}
	}
	return k.Func.Name() + ": " + strings.Join(lanes, ", ") + "\n\t" + strings.Join(notes, "\n\t") + "\n"
}
