package checkpoint_test

import (
	"bufio"
	"bytes"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/colonnade-ecs/colonnade/ecs"
)

// goldenHash never changes.
const goldenHash uint64 = 0xd07bccad517bcb6f

// The golden files of version 2 are in internal/world, beside a kind of state that needs it.
func TestGoldenFiles(t *testing.T) {
	file, err := os.ReadFile("testdata/v1.checkpoint")
	must(t, err)
	text, err := os.ReadFile("testdata/v1.json")
	must(t, err)
	a, b := newSim(t, 4032, true), newSim(t, 2, false)
	must(t, a.LoadFile("testdata/v1.checkpoint"))
	must(t, b.ImportJSON(bytes.NewReader(text)))
	wantSame(t, a.World, b.World)
	checkExact(t, a.World)
	if a.Hash() != goldenHash {
		t.Errorf("the hash is %#x", a.Hash())
	}
	if !bytes.Equal(saved(t, b.World), file) || !bytes.Equal(exported(t, a.World), text) {
		t.Error("a world that needs only version 1 is no longer stored as version 1 was")
	}
}

func TestFailedSaveKeepsThePreviousFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "world")
	w, e := worldWith(Position{X: 1})
	wantError(t, w.LoadFile(path), fs.ErrNotExist, path)
	must(t, w.SaveFile(path))
	want := w.Hash()
	ecs.ComponentOf[leaky](w).Set(e, leaky{})
	wantError(t, w.SaveFile(path), ecs.ErrUnsavable, "OnHit")
	if must(t, w.LoadFile(path)); w.Hash() != want {
		t.Error("the previous checkpoint is gone")
	}
	must(t, os.WriteFile(path, append(saved(t, w), 0), 0o666))
	wantError(t, w.LoadFile(path), ecs.ErrCorrupt, "more bytes follow")
	must(t, os.WriteFile(path, nil, 0o666))
	wantError(t, w.LoadFile(path), ecs.ErrTruncated, path)
}

func TestCheckpointsFollowOneAnotherInAStream(t *testing.T) {
	a, b, w := ecs.NewWorld(ecs.Seed(1)), ecs.NewWorld(ecs.Seed(2)), ecs.NewWorld()
	stream := bytes.NewReader(append(saved(t, a), saved(t, b)...))
	for _, want := range []*ecs.World{a, b} {
		must(t, w.Load(stream))
		wantSame(t, want, w)
	}
}

const childFile = "COLONNADE_TEST_CHECKPOINT"

// child returns a command that runs this test alone, with childFile set to path.
func child(t *testing.T, path string) *exec.Cmd {
	if testing.Short() {
		t.Skip("starts a process")
	}
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), childFile+"="+path)
	return cmd
}

// trace runs 200 steps, and returns the hash and the handles in order after each.
func trace(t *testing.T, s *sim) string {
	var out strings.Builder
	all := ecs.NewQuery(s.World)
	for range 200 {
		s.run(t, 1)
		fmt.Fprintf(&out, "%x", s.Hash())
		for c := range all.Chunks() {
			fmt.Fprint(&out, c.Entities())
		}
		out.WriteString("\n")
	}
	checkExact(t, s.World)
	return out.String()
}

func TestFreshProcessResumesBitForBit(t *testing.T) {
	if path := os.Getenv(childFile); path != "" {
		s := newSim(t, 4032, true)
		must(t, s.LoadFile(path))
		fmt.Print(trace(t, s))
		return
	}
	path, s := filepath.Join(t.TempDir(), "world"), startedSim(t, 4032, 50)
	must(t, s.SaveFile(path))
	out, err := child(t, path).Output()
	if err != nil || !strings.HasPrefix(string(out), trace(t, s)) {
		t.Fatalf("the other process went another way: %v\n%.500s", err, out)
	}
}

func TestKilledWhileSavingLeavesAFileThatLoads(t *testing.T) {
	const entities = 20_000
	w := ecs.NewWorld()
	movers, pos := ecs.BundleOf[mover](w), ecs.Write[Position](ecs.NewQuery(w))
	if path := os.Getenv(childFile); path != "" {
		movers.SpawnN(entities, mover{})
		for start := time.Now(); time.Since(start) < time.Minute; {
			must(t, w.SaveFile(path))
			fmt.Println("saved")
			for _, p := range ecs.Each(pos) {
				p.X++
			}
		}
		return
	}
	path := filepath.Join(t.TempDir(), "world")
	for range 10 {
		cmd := child(t, path)
		out, err := cmd.StdoutPipe()
		must(t, err)
		must(t, cmd.Start())
		_, err = bufio.NewReader(out).ReadString('\n')
		must(t, err)
		time.Sleep(rand.N(10 * time.Millisecond))
		must(t, cmd.Process.Kill())
		_ = cmd.Wait() // reports the kill

		must(t, w.LoadFile(path))
		rounds := map[float64]int{}
		for _, p := range ecs.Each(pos) {
			rounds[p.X]++
		}
		if len(rounds) != 1 || w.Len() != entities {
			t.Fatalf("the file mixes saves: %v", rounds)
		}
	}
}
