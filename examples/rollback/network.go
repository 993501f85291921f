package main

import (
	"fmt"
	"math/rand/v2"
)

// A link carries packets one way, in order and late, as a stream socket would.
type link struct {
	delay, jitter int // a packet takes delay ticks, and up to jitter more
	random        *rand.Rand
	flying        []flyingPacket
}

type flyingPacket struct {
	packet
	due int
}

func (l *link) send(now int, p packet) {
	l.flying = append(l.flying, flyingPacket{p, now + l.delay + l.random.IntN(l.jitter+1)})
}

func (l *link) receive(now int) (arrived []packet) {
	for len(l.flying) > 0 && l.flying[0].due <= now {
		arrived, l.flying = append(arrived, l.flying[0].packet), l.flying[1:]
	}
	return arrived
}

// script stands in for a person, who holds some buttons for a while and then others.
func script(steps int, seed uint64, player int) []Input {
	r := rand.New(rand.NewPCG(seed, uint64(player)))
	var inputs []Input
	for len(inputs) < steps {
		held := Input{X: int8(r.IntN(3) - 1), Y: int8(r.IntN(3) - 1), Fire: r.IntN(2) == 0}
		for range 10 + r.IntN(30) {
			inputs = append(inputs, held)
		}
	}
	return inputs[:steps]
}

// A match is the settings of one duel.
type match struct {
	steps, delay, jitter int
	seed                 uint64
}

// play connects the games, and goes on until both peers have checked every hash.
func (m match) play(games [2]*game) ([2]*peer, error) {
	var (
		peers   [2]*peer
		scripts [2][]Input
		links   [2]link // to each peer
	)
	for i, g := range games {
		peers[i], scripts[i] = newPeer(g, i, m.delay+m.jitter), script(m.steps, m.seed, i)
		links[i] = link{delay: m.delay, jitter: m.jitter, random: rand.New(rand.NewPCG(m.seed, uint64(2+i)))}
	}
	for now := 0; min(peers[0].agreed, peers[1].agreed) < m.steps; now++ {
		for i, p := range peers {
			var local []Input
			if now < m.steps {
				local = scripts[i][now : now+1]
			}
			out, err := p.tick(links[i].receive(now), local)
			if err != nil {
				return peers, fmt.Errorf("peer %s: %w", names[i], err)
			}
			links[1-i].send(now, out)
		}
	}
	return peers, nil
}
