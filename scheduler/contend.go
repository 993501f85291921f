package scheduler

import (
	"errors"
	"math"
	"slices"

	"github.com/colonnade-ecs/colonnade/ecs"
)

// Contend returns a job in which each entity of q may ask for one prize, and a fair
// draw gives each prize to one of those that asked. A prize is an entity, or a number
// from 0 up, such as the index of a cell.
//
// want gets a chunk, and sets prizes[i] to what the entity in row i asks for. Once all
// have asked, award gets each chunk with prizes[i] as it was for the winners. For all
// others it is none, as it is before want: the zero Entity, or -1. Both are bound as the
// function of [PerChunk] is, and the draw runs on all workers too. To ask for a dead
// entity wins nothing, and is counted in [Stats] as skipped.
//
// The winner depends only on the system's random streams (see [System.Rand]), the
// prize and the entities that asked: not on their rows, nor on the workers.
// For a second round, give [Phases] another Contend, which draws anew. Contend panics
// after the system's set-up.
func Contend[P ecs.Entity | int](sys *System, q *ecs.Query, want, award func(c ecs.Chunk, prizes []P)) Job {
	if sys.mayScatter("Contend", want != nil && award != nil); q == nil {
		panic(errors.New("scheduler: Contend needs a query, and got nil"))
	}
	sys.contests++
	// Keys are hashes, and so cover the whole range.
	claims := newPost[claim](sys.scheduler.workers, func() int { return math.MaxInt32 })
	k := &contest[P]{sys: sys, round: sys.contests, want: want, award: award, claims: claims, tables: make([][]claim, claims.buckets)}
	if none, isNumber := any(&k.none).(*int); isNumber {
		*none = -1
	}
	return Phases(
		Job{[]recipe{{work: &asking[P]{contest: k}, split: byRow, query: q, owner: sys, mail: claims}}},
		PerRange(k.allot, k.draw),
		Job{[]recipe{{work: &awarding[P]{contest: k}, split: byRow, query: q}}},
	)
}

// A contest gives each claim a ticket, which is a hash of the prize and the claimant.
// The highest ticket wins, so the order of the claims does not matter.
type contest[P ecs.Entity | int] struct {
	sys         *System
	round       uint64 // counts the system's contests, from 1
	want, award func(ecs.Chunk, []P)
	none        P
	prizes      []P   // by row, counted over all spans
	offsets     []int // by span: its first row there
	claims      *post[claim]
	tables      [][]claim // by bucket: a hash table of the best claim to each prize
	memory      []claim   // of all tables
}

type claim struct {
	prize, ticket uint64 // each is a one-to-one hash, so neither has collisions
	row           int    // an index of prizes plus one; 0 marks a free place in a table
}

// A lottery is the key of one contest in one step.
type lottery uint64

// newLottery hashes the system's key once more, to part tickets from its random numbers.
func newLottery(sys *System, round uint64) lottery { return lottery(mix(sys.Streams().key + round)) }

// enter returns the hashes for a claim of e to the prize with the given number.
func (l lottery) enter(number uint64, e ecs.Entity) (prize, ticket uint64) {
	prize = mix(uint64(l) ^ number)
	return prize, mix(prize ^ e.Bits())
}

func (k *contest[P]) prizesOf(span, from, to int) []P {
	return slices.Clip(k.prizes[k.offsets[span]+from : k.offsets[span]+to])
}

type asking[P ecs.Entity | int] struct {
	plain
	*contest[P]
}

func (a *asking[P]) fresh() work { return a }

func (a *asking[P]) begin(spans []span) {
	rows := 0
	a.offsets = a.offsets[:0]
	for _, sp := range spans {
		a.offsets, rows = append(a.offsets, rows), rows+sp.rows
	}
	a.prizes = slices.Grow(a.prizes[:0], rows)[:rows]
	a.claims.reset()
}

func (a *asking[P]) run(c ecs.Chunk, span, from, to int) error {
	prizes := a.prizesOf(span, from, to)
	for i := range prizes {
		prizes[i] = a.none
	}
	a.want(c, prizes)
	lottery, lane, dead := newLottery(a.sys, a.round), laneOf(a.sys, a.claims, c), 0
	store := a.sys.scheduler.world.Store()
	for i, e := range c.Entities() {
		if prizes[i] == a.none {
			continue
		}
		number, valid := uint64(0), false
		switch prize := any(&prizes[i]).(type) {
		case *int:
			number, valid = uint64(*prize), *prize >= 0
		case *ecs.Entity:
			if number, valid = prize.Bits(), store.Alive(*prize); !valid {
				dead++
			}
		}
		if prize, ticket := lottery.enter(number, e); valid {
			*lane.add(uint32(prize >> 32)) = claim{prize, ticket, a.offsets[span] + from + i + 1}
		} else {
			prizes[i] = a.none
		}
	}
	if dead > 0 {
		a.sys.undelivered.Add(int64(dead))
	}
	return nil
}

// allot gives each bucket a table half as long again as its claims, and returns the
// number of buckets.
func (k *contest[P]) allot() int {
	most := len(k.prizes) + len(k.prizes)/2 + len(k.tables)
	k.memory = slices.Grow(k.memory[:0], most)[:most]
	free := k.memory
	for bucket := range k.tables {
		n := 0
		for claims := range k.claims.read(bucket) {
			n += len(claims)
		}
		k.tables[bucket], free = free[:n+n/2+1], free[n+n/2+1:]
	}
	return len(k.tables)
}

// draw takes from every loser in some buckets its prize.
func (k *contest[P]) draw(from, to int) {
	for bucket := from; bucket < to; bucket++ {
		table := k.tables[bucket]
		clear(table)
		for claims := range k.claims.read(bucket) {
			for _, c := range claims {
				// The hash's high half chose the bucket, and its low half is scaled to the table.
				at := int(uint64(uint32(c.prize)) * uint64(len(table)) >> 32)
				for table[at].row != 0 && table[at].prize != c.prize {
					if at++; at == len(table) {
						at = 0
					}
				}
				if table[at].row == 0 || c.ticket > table[at].ticket {
					table[at], c = c, table[at]
				}
				if c.row != 0 {
					k.prizes[c.row-1] = k.none
				}
			}
		}
	}
}

type awarding[P ecs.Entity | int] struct {
	plain
	*contest[P]
}

func (a *awarding[P]) fresh() work { return a }

func (a *awarding[P]) run(c ecs.Chunk, span, from, to int) error {
	a.award(c, a.prizesOf(span, from, to))
	return nil
}
