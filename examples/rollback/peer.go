package main

import (
	"errors"
	"fmt"

	"github.com/colonnade-ecs/colonnade/ecs"
)

var errDesync = errors.New("the peers disagree")

// A packet holds what its sender has not yet told the other peer.
type packet struct {
	inputs []Input  // of the sender's player
	hashes []uint64 // of steps that the sender has played with both true inputs
}

// A peer plays the game without waiting for the other player. It guesses that they
// still hold what they last held. When their true input arrives and differs, it
// rewinds to that step and plays the steps since then again.
type peer struct {
	*game
	me int

	inputs    [2][]Input     // the true ones of each player, as far as known
	played    []record       // the latest playing of each step
	snapshots []ecs.Snapshot // a ring: the world before step i is at i % len

	confirmed int // steps that were played with true inputs, and so are final
	agreed    int // confirmed steps whose hash the other peer has matched
	theirs    []uint64

	// For the report.
	shown   []record // the first playing of each step, which its player saw
	rewinds []rewind
}

// A record is one playing of one step.
type record struct {
	inputs Inputs
	hash   uint64
	ships  [2]Position
}

// A rewind went back by depth steps, when the peer had played at of them.
type rewind struct{ at, depth int }

// newPeer returns the peer of player me, whose packets are at most maxDelay steps late.
func newPeer(g *game, me, maxDelay int) *peer {
	return &peer{game: g, me: me, snapshots: make([]ecs.Snapshot, maxDelay+1)}
}

// tick takes in the packets that have arrived, plays a step for each new local
// input, and returns the packet to send.
func (p *peer) tick(arrived []packet, local []Input) (packet, error) {
	for _, in := range arrived {
		p.inputs[1-p.me] = append(p.inputs[1-p.me], in.inputs...)
		p.theirs = append(p.theirs, in.hashes...)
	}
	if err := p.rewind(); err != nil {
		return packet{}, err
	}

	p.inputs[p.me] = append(p.inputs[p.me], local...)
	for len(p.played) < len(p.inputs[p.me]) {
		if err := p.play(); err != nil {
			return packet{}, err
		}
	}

	out := packet{inputs: local}
	for ; p.confirmed < min(len(p.played), len(p.inputs[1-p.me])); p.confirmed++ {
		out.hashes = append(out.hashes, p.played[p.confirmed].hash)
	}
	for ; p.agreed < min(p.confirmed, len(p.theirs)); p.agreed++ {
		if mine, theirs := p.played[p.agreed].hash, p.theirs[p.agreed]; mine != theirs {
			return packet{}, fmt.Errorf("%w after step %d: hash %016x against %016x", errDesync, p.agreed+1, mine, theirs)
		}
	}
	return out, nil
}

// rewind goes back to the first step that was played on a wrong guess, if there is one.
func (p *peer) rewind() error {
	for step := p.confirmed; step < len(p.played); step++ {
		if p.played[step].inputs != p.guess(step) {
			p.rewinds = append(p.rewinds, rewind{at: len(p.played), depth: len(p.played) - step})
			p.played = p.played[:step]
			return p.world.Restore(&p.snapshots[step%len(p.snapshots)])
		}
	}
	return nil
}

// guess returns each player's input for a step if it is known, and else their latest.
func (p *peer) guess(step int) (inputs Inputs) {
	for player, known := range p.inputs {
		if len(known) > 0 {
			inputs[player] = known[min(step, len(known)-1)]
		}
	}
	return inputs
}

// play keeps a snapshot to come back to, and takes the next step.
func (p *peer) play() error {
	step := len(p.played)
	if err := p.world.Snapshot(&p.snapshots[step%len(p.snapshots)]); err != nil {
		return err
	}
	inputs := p.guess(step)
	if err := p.step(inputs); err != nil {
		return err
	}
	positions := ecs.ComponentOf[Position](p.world)
	now := record{inputs, p.world.Hash(), [2]Position{*positions.Get(p.ships[0]), *positions.Get(p.ships[1])}}
	p.played = append(p.played, now)
	if step == len(p.shown) {
		p.shown = append(p.shown, now)
	}
	return nil
}
