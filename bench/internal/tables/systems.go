package tables

import (
	"strconv"
	"time"

	"github.com/colonnade-ecs/colonnade/bench/internal/model"
	"github.com/colonnade-ecs/colonnade/column/vec"
	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

func (s *store) addSystems() {
	cfg := s.config
	if !cfg.Scheduled {
		for i := range cfg.Systems {
			s.loops = append(s.loops, s.loop(&cfg.Systems[i]))
		}
		return
	}
	s.scheduler = scheduler.New(s.world, scheduler.Workers(cfg.Workers), scheduler.Fusion(cfg.Fusion))
	for i := range cfg.Systems {
		s.schedule(s.scheduler, &cfg.Systems[i])
	}
}

func (s *store) schedule(to *scheduler.Scheduler, sys *model.System) {
	switch sys.Rule {
	case model.Flock:
		addFlock(to, float32(s.config.Side), s.compiles(sys))
	case model.Liquid:
		addLiquid(to, s.config.Side, s.compiles(sys))
	default:
		to.Add(sys.Name, func(scope *scheduler.System) scheduler.Job {
			if sys.Search != nil {
				return scheduler.Phases(s.search(scope, sys), scheduler.PerChunk(s.job(scope, sys)))
			}
			return scheduler.PerChunk(s.job(scope, sys))
		})
	}
}

// compiles reports whether sys runs with SIMD.
func (s *store) compiles(sys *model.System) bool { return s.style == simd && !sys.NoSIMD }

func (s *store) Step() {
	if s.scheduler != nil {
		must(s.scheduler.Step())
	}
	for _, loop := range s.loops {
		loop()
	}
}

// A stopwatch is a second scheduler for the same systems. After each it has a Serial one that
// reads the clock, and that no other can be fused with or overlap. So its times are those on
// the wall, as for the other strategies, while Stats would estimate them and sum them over the workers.
type stopwatch struct {
	*scheduler.Scheduler
	last  time.Time
	times []time.Duration
}

func (w *stopwatch) lap(system int) {
	now := time.Now()
	w.times[system] += now.Sub(w.last)
	w.last = now
}

func (s *store) StepTimed(times []time.Duration) {
	w := &s.stopwatch
	if s.scheduler != nil && w.Scheduler == nil {
		w.Scheduler = scheduler.New(s.world, scheduler.Workers(s.config.Workers))
		for i := range s.config.Systems {
			s.schedule(w.Scheduler, &s.config.Systems[i])
			// A user's name never starts with a space.
			w.Add(" lap "+strconv.Itoa(i), func(*scheduler.System) scheduler.Job {
				return scheduler.Serial(func() error { w.lap(i); return nil })
			})
		}
	}
	w.times, w.last = times, time.Now()
	if w.Scheduler != nil {
		must(w.Step())
	}
	for i, loop := range s.loops {
		loop()
		w.lap(i)
	}
}

func (s *store) Close() {
	if s.scheduler != nil {
		s.scheduler.Close()
	}
	if s.stopwatch.Scheduler != nil {
		s.stopwatch.Close()
	}
}

// loop returns a function that runs sys with no scheduler.
func (s *store) loop(sys *model.System) func() {
	if s.config.Typed {
		// The one typed system that runs unscheduled.
		q := ecs.NewQuery(s.world)
		m := &mover{q, ecs.Write[position](q), ecs.Read[velocity](q), vec.ViewOf[position, float64](), vec.ViewOf[velocity, float64]()}
		return [...]func(){rows: m.zip, columns: m.chunks, simd: m.vec}[s.style]
	}
	q, job := s.job(s.world, sys)
	return func() {
		for c := range q.Chunks() {
			job(c)
		}
	}
}

// A mover adds velocity to position, in each of the ways that the manual shows.
type mover struct {
	query   *ecs.Query
	pos     ecs.Column[position]
	vel     ecs.Column[velocity]
	posView vec.View[position, float64]
	velView vec.View[velocity, float64]
}

func (m *mover) zip() {
	for p, v := range ecs.Zip(m.pos, m.vel) {
		p.X += v.X
		p.Y += v.Y
	}
}

func (m *mover) chunks() {
	for c := range m.query.Chunks() {
		ps, vs := m.pos.Of(c), m.vel.Of(c)
		for i := range ps {
			ps[i].X += vs[i].X
			ps[i].Y += vs[i].Y
		}
	}
}

func (m *mover) vec() {
	for c := range m.query.Chunks() {
		vec.Add(m.posView.Floats(m.pos.Of(c)), m.velView.Floats(m.vel.Of(c)))
	}
}

// filter returns the terms that select the entities with all of one set and none of another.
func (s *store) filter(with, without model.Set) (terms []ecs.Term) {
	for c := range with.All() {
		terms = append(terms, s.components[c].dynamic().With())
	}
	for c := range without.All() {
		terms = append(terms, s.components[c].dynamic().Without())
	}
	return terms
}

// job returns the query of sys, and its work on one chunk.
func (s *store) job(scope ecs.Scope, sys *model.System) (*ecs.Query, func(ecs.Chunk)) {
	q := ecs.NewQuery(scope, s.filter(sys.Require&^(sys.Reads|sys.Writes), sys.Exclude)...)
	if sys.Rule != 0 {
		return q, ruleJobs[sys.Rule](q, s.style == simd)
	}
	if !s.config.Typed {
		return q, s.definedJob(q, sys)
	}
	t := sys.Terms[0]
	return q, typedJobs[[2]string{s.config.Components[t.Dst].Name, s.config.Components[t.Src].Name}](q, t.K, s.style)
}

// typedJobs holds the systems of typed models, by the components written and read.
var typedJobs = map[[2]string]func(*ecs.Query, float64, style) func(ecs.Chunk){
	{model.Acceleration, model.Drag}:     typedJob[acceleration, drag],
	{model.Velocity, model.Acceleration}: typedJob[velocity, acceleration],
	{model.Velocity, model.Drag}:         typedJob[velocity, drag],
	{model.Position, model.Velocity}:     typedJob[position, velocity],
	{model.Heat, model.Velocity}:         typedJob[heat, velocity],
	{model.Heat, model.Position}:         typedJob[heat, position],
}

// A closure copied by inlining its maker would have none of its own calls inlined.
//
//go:noinline
func typedJob[D, S model.PairLike](q *ecs.Query, k float64, st style) func(ecs.Chunk) {
	dst, src := ecs.Write[D](q), ecs.Read[S](q)
	if st == simd {
		dstView, srcView := vec.ViewOf[D, float64](), vec.ViewOf[S, float64]()
		return func(c ecs.Chunk) { vec.AddScaled(dstView.Floats(dst.Of(c)), srcView.Floats(src.Of(c)), k) }
	}
	return func(c ecs.Chunk) {
		ds, ss := dst.Of(c), src.Of(c)
		for i := range ds {
			ds[i] = D(model.Pair(ds[i]).Plus(model.Pair(ss[i]), k))
		}
	}
}

func (s *store) definedJob(q *ecs.Query, sys *model.System) func(ecs.Chunk) {
	columns := make([]ecs.DynamicColumn, len(s.components))
	for c := range sys.Writes.All() {
		columns[c] = s.components[c].dynamic().Write(q)
	}
	for c := range sys.Reads.All() {
		columns[c] = s.components[c].dynamic().Read(q)
	}
	if (s.style == rows || sys.NoSIMD) && len(sys.Terms) == 1 {
		if t := &sys.Terms[0]; t.DstLanes == 1 && t.SrcLanes == 1 {
			return oneLaneJob(columns[t.Dst], columns[t.Src], t.K)
		}
	}
	compiled := s.compiles(sys)
	return func(c ecs.Chunk) {
		var tally uint64
		for i := range sys.Terms {
			t := &sys.Terms[i]
			var dst, src []float64
			if t.Dst != model.None {
				dst = model.Lanes(columns[t.Dst].Bytes(c))
			}
			if t.Src != model.None {
				src = model.Lanes(columns[t.Src].Bytes(c))
			}
			switch {
			case compiled && t.Rounds > 0:
				tally += t.GrindCompiled(dst, src)
			case compiled && t.DstLanes == t.SrcLanes:
				vec.AddScaled(dst, src, t.K)
			default:
				tally += t.Packed(dst, src)
			}
		}
		if tally != 0 {
			s.tally.Add(tally)
		}
	}
}

// oneLaneJob is the loop that a programmer would write for dst += k·src on single numbers.
// Where chunks are a row or two long, interpreting the term for each would be most of the time.
//
//go:noinline
func oneLaneJob(dst, src ecs.DynamicColumn, k float64) func(ecs.Chunk) {
	return func(c ecs.Chunk) {
		ds, ss := model.Lanes(dst.Bytes(c)), model.Lanes(src.Bytes(c))
		for i, x := range ss[:len(ds)] {
			ds[i] += float64(k * x)
		}
	}
}
