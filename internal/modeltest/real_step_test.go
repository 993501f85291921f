package modeltest

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

func (r *library) steps() uint64 { return r.Steps() }
func (r *library) step() error   { return r.scheduler.Step() }

func (r *library) install(program []*systemSpec) {
	r.program, r.scheduler = program, r.schedule.newScheduler(r.World)
	for i, spec := range program {
		options := []scheduler.SystemOption{scheduler.Every(spec.every)}
		if spec.deferred {
			options = append(options, scheduler.DeferCommands())
		}
		r.scheduler.Add(strconv.Itoa(i), func(sys *scheduler.System) scheduler.Job { return r.job(sys, spec) }, options...)
	}
}

func (r *library) job(sys *scheduler.System, spec *systemSpec) scheduler.Job {
	if spec.job == jobSerial {
		cmds, changes, in := realBuffer{sys.Commands(), r}, r.component(spec.tracked).track(sys), inboxIn(sys, spec.channel, spec.limit)
		return scheduler.Serial(func() error { return spec.serial(cmds, changes, in) })
	}
	q := r.queryIn(sys, spec.query)
	if spec.job == jobReduce {
		return scheduler.Reduce(q.Query, 1, func(c ecs.Chunk) uint64 { return fold(c.Entities(), q.load(c, 1, nil)) }, merge, spec.done)
	}
	for _, s := range []shape{spec.part, spec.bundle, spec.relation} {
		r.part(s) // workers must find the handles made
	}
	var lookup func(entity) int
	if spec.looksUp {
		lookup = r.component(spec.lookup).lookup(sys)
	}
	var buffers scheduler.ChunkCommands
	if spec.records {
		buffers = sys.ChunkCommands()
	}
	return scheduler.PerChunk(q.Query, func(c ecs.Chunk) {
		var cmds buffer
		if spec.records {
			cmds = realBuffer{buffers.Of(c), r}
		}
		values := q.load(c, 0, nil)
		spec.perChunk(r, c.Entities(), values, lookup, cmds)
		for i, col := range q.columns {
			col.store(c, values[i:], len(q.columns))
		}
	})
}

// A realCheckpoint is kept and reused, and outlives the world that it came from.
type realCheckpoint struct {
	format   format
	snapshot ecs.Snapshot
	file     []byte
	hashed   bool
	hash     uint64
}

func succeeds(err error) {
	if err != nil {
		panic(fmt.Sprint("unexpected error: ", err))
	}
}

func withFile(use func(path string)) {
	folder, err := os.MkdirTemp("", "modeltest")
	succeeds(err)
	defer func() { succeeds(os.RemoveAll(folder)) }()
	use(filepath.Join(folder, "world"))
}

func (c *realCheckpoint) take(w *ecs.World, f format) {
	var file bytes.Buffer
	switch f {
	case asSnapshot:
		succeeds(w.Snapshot(&c.snapshot))
	case asFile:
		succeeds(w.Save(&file))
	case onDisk:
		withFile(func(path string) {
			succeeds(w.SaveFile(path))
			saved, err := os.ReadFile(path)
			succeeds(err)
			file.Write(saved)
		})
	default:
		succeeds(w.ExportJSON(&file))
	}
	c.format, c.file = f, file.Bytes()
	if c.hashed = !c.hashed; c.hashed { // not always: hashing might hide a fault
		c.hash = w.Hash()
	}
}

func (c *realCheckpoint) put(w *ecs.World) {
	switch c.format {
	case asSnapshot:
		succeeds(w.Restore(&c.snapshot))
	case asFile:
		succeeds(w.Load(bytes.NewReader(c.file)))
	case onDisk:
		withFile(func(path string) {
			succeeds(os.WriteFile(path, c.file, 0o600))
			succeeds(w.LoadFile(path, ecs.AllowDataLoss()))
		})
	default:
		succeeds(w.ImportJSON(bytes.NewReader(c.file)))
	}
	expect(!c.hashed || w.Hash() == c.hash, "loading brings back the hash")
}

func (r *library) save(slot int, f format) { r.checkpoints[slot].take(r.World, f) }

func (r *library) load(slot int, damage uint32) {
	c := &r.checkpoints[slot]
	if damage == 0 {
		c.put(r.World)
		return
	}
	file := slices.Clone(c.file)
	if at := int(damage >> 4 % uint32(max(len(file), 1))); damage%2 == 0 && at < len(file) {
		file[at] ^= 1 << (damage >> 1 % 8)
	} else {
		file = file[:at]
	}
	err := r.Load(bytes.NewReader(file))
	expect(slices.ContainsFunc([]error{ecs.ErrCorrupt, ecs.ErrTruncated, ecs.ErrNotCheckpoint, ecs.ErrVersion}, func(cause error) bool { return errors.Is(err, cause) }),
		"a damaged file is refused")
}

// restart goes on in a fresh world that meets the types in another order.
func (r *library) restart(f format, d dice) {
	if r.stays {
		return
	}
	var c realCheckpoint
	c.take(r.World, f)
	old, oldScheduler := r.World, r.scheduler
	defer oldScheduler.Close()
	r.World, r.handleCache = newWorld(r.blockRows, 0), handleCache{}
	for _, k := range rand.New(rand.NewPCG(d.next(), 0)).Perm(int(kinds)) {
		r.component(shape(k))
	}
	for which := range resources {
		r.resource(resources-1-which, 1)
	}
	for channel := range channels {
		r.newInbox(channel, 1) // so that the world has met the events that are on their way
	}
	r.meetNetworks()
	r.install(r.program)
	c.put(r.World)
	differences, err := ecs.Diff(old, r.World, 1)
	expect(err == nil && len(differences) == 0, "Diff finds a loaded world the same")
	if e := r.nth(d.below(r.Len())); r.Alive(e) { // the old world is now free to be spoiled
		ecs.ComponentOf[uint16](old).Set(e, 1) // which no observer watches
		differences, err = ecs.Diff(old, r.World, 1)
		expect(err == nil && len(differences) == 1 && differences[0].Entity == e, "Diff names the entity that differs")
	}
}
