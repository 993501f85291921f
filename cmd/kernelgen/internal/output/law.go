package output

import (
	"fmt"
	"strings"

	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/choose"
	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/inline"
	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/lane"
	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/portable"
	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/source"
)

// mostCandidates returns how many candidates a law's assembly can meet within its budget of work.
// A group with more is left to portable code, which the runtime can interrupt.
func (s signature) mostCandidates() int {
	cost := 1
	for _, code := range s.Code {
		cost = max(cost, lane.Cost(code.Lowered.Body))
	}
	return choose.Budget / cost
}

// lawDriver returns the function that makes a space.Law of a kernel marked //ecs:pairs.
func (s signature) lawDriver(file *portable.File) string {
	declared, passed, pointers := s.declared[inline.LawParams:], s.names[inline.LawParams:], ""
	for i, name := range passed {
		if s.Flow.Params[inline.LawParams+i].Pointer {
			pointers += ", " + name
		} else {
			pointers += ", &" + name
		}
	}
	lanes, group := "0", "return false"
	if len(s.Code) > 0 {
		lanes = fmt.Sprintf("%s.Lanes(%d, %d, %d)", file.Runtime(), s.Code[0].Lanes, s.Code[1].Lanes, s.Code[2].Lanes)
		group = fmt.Sprintf("return len(pairs.Candidates) <= %d && %s(len(pairs.Sums), &pairs.Sums[0], &pairs.Selves[0], &pairs.Places[0], &pairs.Others, &pairs.Candidates, &pairs.Limit%s) > 0",
			s.mostCandidates(), s.Hidden("SIMD"), pointers)
	}
	// A parameter could hide the name of a type, so the body spells none.
	return fmt.Sprintf(`
// %[1]sPairs returns %[1]s as a law for space.Interact.
func %[1]sPairs(%[2]s) %[3]s.Law[%[4]s] {
	_ = kernelsSIMD // so that the source is verified first
	return %[3]s.CompiledLaw(%[5]s,
		func(pairs *%[6]s) bool {
			%[7]s
		},
		func(pairs *%[6]s, lane int) {
			%[8]s(lane, lane+1, %[9]s)
		})
}

type %[6]s = %[10]s.Pairs[%[4]s]
`, s.name, strings.Join(declared, ", "), file.Import(source.Library+"/space", "space"), file.Type(s.Flow.Params[1].Type)+", "+file.Type(s.Flow.Params[0].Type),
		lanes, "kernelsWorkOf_"+s.name, group, s.Hidden("Portable"),
		strings.Join(append([]string{"pairs.Sums, pairs.Selves, pairs.Places, pairs.Others, pairs.Candidates, pairs.Limit"}, passed...), ", "), file.Runtime())
}
