package inspect

import (
	"bytes"
	"net/http"
	"runtime/pprof"
	"strconv"
	"strings"
	"time"

	"github.com/colonnade-ecs/colonnade/scheduler"
)

const (
	maxSystems     = 2000
	longestProfile = 60 // seconds
)

// A stage is one of Scheduler.Plan, taken apart, or the head of a group of them.
type stage struct {
	Depth  int    `json:"depth"` // the groups that it is in
	Group  bool   `json:"group"` // if so, its one pass has the group's name
	Title  string `json:"title"`
	Waits  string `json:"waits"`
	Passes []pass `json:"passes"`
}

// A pass is one line of a stage: a system, or several that are fused.
type pass struct {
	Systems []planned `json:"systems"`
	Manner  string    `json:"manner"`
}

type planned struct {
	Name  string `json:"name"`
	Notes string `json:"notes"`
}

func (s *session) viewSystems(params) (any, error) {
	text, err := s.scheduler.Plan()
	if err != nil {
		return nil, err
	}
	stages, remarks := parsePlan(text)
	return struct {
		Stages  list[stage]           `json:"stages"`
		Remarks []string              `json:"remarks"`
		Stats   list[scheduler.Stats] `json:"stats"`
	}{firstOf(stages, maxSystems), firstOf(remarks, maxSystems).Items, firstOf(s.scheduler.Stats(), maxSystems)}, nil
}

func firstOf[T any](all []T, limit int) list[T] {
	return listOf(all, limit, func(item T) T { return item })
}

// parsePlan reads the text of Scheduler.Plan. A line that is no part of a stage or a group,
// such as a warning, is a remark, so whatever the plan has to say reaches the page.
func parsePlan(text string) (stages []stage, remarks []string) {
	for line := range strings.Lines(text) {
		words := strings.TrimSpace(line)
		depth := (len(line) - len(strings.TrimLeft(line, " "))) / 2
		switch {
		case strings.HasPrefix(words, "group "):
			stages = append(stages, stage{Depth: depth, Group: true, Passes: []pass{parsePass(words[len("group "):])}})
		case strings.HasPrefix(words, "stage "):
			title, waits, _ := strings.Cut(words, " waits: ")
			stages = append(stages, stage{Depth: depth, Title: title, Waits: waits})
		case depth > 0 && stages != nil:
			last := &stages[len(stages)-1]
			last.Passes = append(last.Passes, parsePass(words))
		default:
			remarks = append(remarks, words)
		}
	}
	return stages, remarks
}

// parsePass reads a line such as
//
//	"move" + "age" (every 2 steps): fused, on all workers
func parsePass(line string) pass {
	p := pass{Systems: []planned{}}
	for more := true; more; line, more = strings.CutPrefix(line, " + ") {
		quoted, err := strconv.QuotedPrefix(line)
		if err != nil {
			break
		}
		var system planned
		system.Name, _ = strconv.Unquote(quoted) // QuotedPrefix has checked it
		if line = line[len(quoted):]; strings.HasPrefix(line, " (") {
			end := min(strings.Index(line+`) + "`, `) + "`), strings.Index(line+"): ", "): "), len(strings.TrimSuffix(line, ")")))
			system.Notes, line = line[2:end], line[min(end+1, len(line)):]
		}
		p.Systems = append(p.Systems, system)
	}
	p.Manner = strings.TrimPrefix(line, ": ")
	return p
}

// serveProfile records the whole process, and so has no need of the world.
func serveProfile(w http.ResponseWriter, r *http.Request, p params) error {
	seconds, err := p.number("seconds", 1, longestProfile)
	if err != nil {
		return err
	}
	var profile bytes.Buffer
	if err := pprof.StartCPUProfile(&profile); err != nil {
		return refuse(http.StatusConflict, "cannot record a profile: %v", err)
	}
	select {
	case <-time.After(time.Duration(seconds) * time.Second):
	case <-r.Context().Done():
	}
	pprof.StopCPUProfile()
	w.Header().Set("Content-Type", "application/octet-stream")
	w.Header().Set("Content-Disposition", `attachment; filename="cpu.pprof"`)
	_, _ = profile.WriteTo(w) // nothing can be done for a client that has gone
	return nil
}
