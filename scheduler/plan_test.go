package scheduler_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

// declare adds a system that does nothing, from words such as "write:A lookup:B".
func declare(s *scheduler.Scheduler, name, words string) {
	var options []scheduler.SystemOption
	for word := range strings.FieldsSeq(words) {
		option := map[string]scheduler.SystemOption{
			"overlap": scheduler.Overlap(), "defer": scheduler.DeferCommands(), "every": scheduler.Every(3),
			"startup": scheduler.Startup(), "when": scheduler.When(func() bool { return true }),
		}[word]
		if option != nil {
			options = append(options, option)
		}
	}
	s.Add(name, func(sys *scheduler.System) scheduler.Job {
		q := ecs.NewQuery(sys)
		job := scheduler.PerChunk(q, func(ecs.Chunk) {})
		for word := range strings.FieldsSeq(words) {
			verb, letter, _ := strings.Cut(word, ":")
			k := kinds[(letter + "A")[0]-'A']
			write := strings.HasPrefix(verb, "write")
			switch strings.TrimPrefix(verb, "write") {
			case "read", "":
				k.column(q, write, false)
			case "optional":
				k.column(q, write, true)
			case "lookup":
				k.lookup(sys, write)
			case "resource":
				k.resource(sys, write)
			case "second":
				k.column(ecs.NewQuery(sys), write, false)
			case "track":
				k.tracker(sys)
			case "default":
				ecs.ReadOr(q, A{})
			case "inbox":
				ecs.NewInbox[A](sys, 1)
			case "relation":
				ecs.RelationOf[ecs.ChildOf](sys)
			case "scatter":
				k.scatter(sys)
			case "cells":
				scheduler.NewCellScatter(sys, func(*A) []float64 { return nil }, stir)
			case "commands":
				sys.Commands()
			case "chunkcommands":
				sys.ChunkCommands()
			case "serial":
				job = scheduler.Serial(func() error { return nil })
			case "reduce":
				job = scheduler.Reduce(q, 0, func(ecs.Chunk) float64 { return 0 }, blend, func(float64) {})
			}
		}
		return job
	}, options...)
}

func planOf(t *testing.T, systems string, options ...scheduler.Option) string {
	_, s := start(t, 1, options...)
	for i, words := range strings.Split(systems, "|") {
		declare(s, string(rune('a'+i)), words)
	}
	steps(t, s, 1)
	return strings.ReplaceAll(plan(t, s), "scheduler_test.", "")
}

func TestSystemsFuseOrOverlapWhereOrderCannotMatter(t *testing.T) {
	for systems, want := range map[string]string{
		"write:A | read:A":                               `"a" + "b": fused`,
		"read:A | writeoptional:A":                       `"a" + "b": fused`,
		"write:A | default":                              `"a" + "b": fused`,
		"write:A | write:B | read:A read:B":              `"a" + "b" + "c": fused`,
		"write:A lookup:C | write:A lookup:C resource:A": `"a" + "b": fused`,
		"write:A relation | write:A relation":            `"a" + "b": fused`,
		"write:A | write:A chunkcommands":                `"a" + "b": fused`,
		"write:A chunkcommands defer | write:A":          `"a" (commands deferred) + "b": fused`,
		"write:A when | write:A every startup":           `"a" (on a condition) + "b" (at start-up, every 3 steps): fused`,
		"write:A | write:B":                              "\"a\": on all workers\n  \"b\": on all workers",
		"write:A | writeresource:A":                      `"b": on one worker`,
		"writeresource:A | writeresource:B":              `"b": on one worker`,
		"read:A | reduce read:A":                         `"b": reduced on all workers`,
		"reduce overlap read:A | serial overlap read:A":  `"b": serial`,
		"inbox track:A | lookup:A":                       `"a": on one worker`,
	} {
		got := planOf(t, systems)
		if strings.Contains(got, "stage 2") || !strings.Contains(got, want) {
			t.Errorf("%s: want one stage with %s, got\n%s", systems, want, got)
		}
	}
}

func TestPlanSaysWhyASystemWaits(t *testing.T) {
	for systems, want := range map[string]string{
		"write:A | read:A lookup:A":                   `"a" writes A and "b" reads A through a lookup`,
		"lookup:A | write:A":                          `"a" reads A through a lookup and "b" writes A`,
		"writeoptional:A | second:A":                  `"a" writes A and "b" reads A in a loop of its own`,
		"write:A | read:B | track:A":                  `"a" writes A and "c" tracks A`,
		"writelookup:A | optional:A":                  `"a" writes A through a lookup and "b" reads A`,
		"resource:A | writeresource:A":                `"a" reads the resource A and "b" writes the resource A`,
		"write:A | reduce read:A":                     `"a" writes A and "b" reads A, and "b" does not fuse`,
		"write:A inbox | read:A":                      `"a" writes A and "b" reads A, and "a" does not fuse`,
		"write:A | serial overlap read:A":             `"a" writes A and "b" reads A in a loop of its own`,
		"serial | read:A":                             `"a" runs alone`,
		"read:A | serial":                             `"b" runs alone`,
		"read:A | read:B commands defer":              `"b" runs alone`,
		"reduce read:A | read:B":                      `the done of "a" runs alone`,
		"read:A chunkcommands | read:B":               `the commands of "a" apply first`,
		"serial overlap commands | read:B":            `the commands of "a" apply first`,
		"read:A | read:B when":                        `the condition of "b" runs alone`,
		strings.Repeat("write:A | ", 64) + " write:A": "a stage holds at most 64 systems",
	} {
		wantText(t, planOf(t, systems), "stage 2 waits: "+want+"\n")
	}
	wantText(t, planOf(t, "write:A | read:A", scheduler.Fusion(false)), `stage 2 waits: "a" writes A and "b" reads A, and fusion is off`)
	wantText(t, planOf(t, "read:A | read:B", scheduler.Checked()), "stage 2 waits: Checked")
}

func TestAJobThatCouldRaceWithItselfStaysOnOneWorker(t *testing.T) {
	for words, want := range map[string]string{
		"writeresource:A":        "writes the resource A",
		"writelookup:A":          "writes A through a lookup",
		"writesecond:A":          "writes A in a loop of its own",
		"write:A lookup:A":       "writes A and reads A through a lookup",
		"second:A write:A":       "writes A and reads A in a loop of its own",
		"track:A":                "tracks A",
		"inbox":                  "receives A",
		"commands":               "records in Commands, not ChunkCommands",
		"reduce writeresource:A": "writes the resource A",
	} {
		wantText(t, planOf(t, words), "on one worker, because it "+want+"\n")
	}
}

func TestAQueryOfTheWorldDeclaresItsColumnsToTheSystemItDrives(t *testing.T) {
	w, s := start(t, 1)
	q := ecs.NewQuery(w)
	ecs.Write[A](q)
	s.Add("a", func(*scheduler.System) scheduler.Job { return scheduler.PerChunk(q, func(ecs.Chunk) {}) })
	declare(s, "b", "lookup:A")
	wantText(t, plan(t, s), `stage 2 waits: "a" writes`)
	wantPanic(t, func() { ecs.Write[B](q) }, "already run")
}

// ordered adds systems from words such as "a b<a c>d", where < is Before and > is After.
func ordered(t *testing.T, words string) (string, error) {
	_, s := start(t, 0)
	ran := ""
	for word := range strings.FieldsSeq(words) {
		var options []scheduler.SystemOption
		for i := 1; i < len(word); i += 2 {
			options = append(options, choose(word[i] == '<', scheduler.Before, scheduler.After)(word[i+1:i+2]))
		}
		s.Add(word[:1], serial(func() { ran += word[:1] }), options...)
	}
	_, planned := s.Plan()
	err := s.Step()
	if fmt.Sprint(planned) != fmt.Sprint(err) {
		t.Errorf("Plan gave %v and Step %v", planned, err)
	}
	return ran, err
}

func TestBeforeAndAfterMoveOnlyTheirOwnSystem(t *testing.T) {
	for words, want := range map[string]string{
		"a b c":       "abc",
		"a b c<a":     "cab",
		"a>c b c d":   "bcad",
		"a<c b c":     "abc",
		"a b c>a":     "abc",
		"a b c<a d<c": "dcab",
		"a b c<a d<a": "cdab",
		"a b c d<c>a": "abdc",
	} {
		if got, err := ordered(t, words); got != want || err != nil {
			t.Errorf("%s: ran %q (%v), want %q", words, got, err, want)
		}
	}
}

func TestAnImpossibleOrderIsRefusedBeforeAnythingRuns(t *testing.T) {
	for words, want := range map[string][]string{
		"a b>z":             {`"b"`, `"z"`},
		"a b<b":             {`"b" is after "b"`},
		"a b>c c>d d>b e>d": {`"b" is after "c"`, `"c" is after "d"`, `"d" is after "b"`},
	} {
		ran, err := ordered(t, words)
		if ran != "" || !errors.Is(err, scheduler.ErrOrder) || strings.Contains(err.Error(), `"e"`) {
			t.Errorf("%s: ran %q with error %v", words, ran, err)
		}
		wantText(t, err, want...)
	}
}
