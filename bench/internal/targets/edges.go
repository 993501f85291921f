package main

// An epidemic on a fixed network of contacts, written three times: with edges, with
// adjacency slices in a component, and with adjacency slices in plain Go. An agent is ill
// for a few days, immune for a few more, and then susceptible again, so the work of a day
// stays steady. On each day each ill agent passes the illness to each of its susceptible
// contacts, with the chance that the contact's weight gives.

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"

	"github.com/colonnade-ecs/colonnade/ecs"
)

const (
	agents, contactsEach = 300_000, 10
	illDays, immuneDays  = 5, 10
	settlingDays         = 60
)

func edgeTargets() []target {
	against := func(baseline func(network) epidemic) func(*lab) reading {
		return func(l *lab) reading {
			n := newNetwork(l.size(agents))
			ours, theirs := withEdges(n), baseline(n)
			for day := range uint64(settlingDays) {
				if ours(day) != theirs(day) {
					return reading{err: errors.New("the numbers of new cases differ")}
				}
			}
			return l.ratio(ours.side(len(n)), theirs.side(len(n)))
		}
	}
	return []target{
		{"edges/epidemic", "a day of an epidemic on 300,000 agents with 10 edges each, time against adjacency slices in a component", atMost(1.5, "x"), against(withSliceComponent)},
		{"edges/epidemic-plain", "the same against adjacency slices and an array of states, with no world", atMost(1.5, "x"), against(inPlainGo)},
		{"edges/memory", "the same, live heap with both directions against plain slices with one and no spare room", atMost(2, "x"), func(l *lab) reading {
			n := newNetwork(l.size(agents))
			ours, theirs := heapOf(func() epidemic { return withEdges(n) }), heapOf(func() epidemic { return inPlainGo(n) })
			runtime.KeepAlive(n)
			return reading{value: ours / theirs, detail: fmt.Sprintf("%.0f B against %.0f B an agent", ours/float64(len(n)), theirs/float64(len(n)))}
		}},
	}
}

type (
	// A network lists each agent's contacts, which are distinct.
	network [][]indexedContact

	indexedContact struct {
		To     int32
		Weight float32
	}
	// A condition is the days until an agent is susceptible again.
	condition uint8
	// An epidemic simulates one day, and returns the new cases.
	epidemic func(day uint64) int
)

// caught is the condition of an agent on the day of its infection, when it cannot yet pass it on.
const caught condition = illDays + immuneDays + 1

func (c condition) ill() bool { return c > immuneDays && c < caught }

func firstCondition(agent int) condition { return condition(agent%40) % caught * condition(agent%2) }

func convalesce(conditions []condition) {
	for i, c := range conditions {
		conditions[i] = max(c, 1) - 1
	}
}

func newNetwork(size int) network {
	r, n := rand.New(rand.NewPCG(3, 4)), make(network, size)
	for i := range n {
		n[i] = make([]indexedContact, 0, contactsEach)
		for len(n[i]) < min(contactsEach, size) {
			to := int32(r.IntN(size))
			if !slices.ContainsFunc(n[i], func(c indexedContact) bool { return c.To == to }) {
				n[i] = append(n[i], indexedContact{to, 0.1 * r.Float32()})
			}
		}
	}
	return n
}

// luck is a cheap stream of random numbers, so that little time is common to the contenders.
type luck uint64

func (l *luck) below(chance float32) bool {
	*l = *l*6364136223846793005 + 1442695040888963407
	return float32(int32(*l>>40)) < chance*(1<<24)
}

func (e epidemic) side(units int) side {
	day := uint64(settlingDays)
	return side{units: units, op: func() {
		e(day)
		day++
	}}
}

func inPlainGo(n network) epidemic {
	conditions, contacts := make([]condition, len(n)), make(network, len(n))
	for i := range n {
		conditions[i], contacts[i] = firstCondition(i), slices.Clone(n[i])
	}
	return func(day uint64) (cases int) {
		dice := luck(day)
		for i, c := range conditions {
			if !c.ill() {
				continue
			}
			for _, contact := range contacts[i] {
				if dice.below(contact.Weight) && conditions[contact.To] == 0 {
					conditions[contact.To] = caught
					cases++
				}
			}
		}
		convalesce(conditions)
		return cases
	}
}

// spawnAgents spawns agents with the bundle B, whose condition conditionIn finds.
func spawnAgents[B any](size int, conditionIn func(*B) *condition) (*ecs.World, []ecs.Entity) {
	w, entities := ecs.NewWorld(), make([]ecs.Entity, size)
	ecs.BundleOf[B](w).SpawnFunc(size, func(i int, e ecs.Entity, b *B) { entities[i], *conditionIn(b) = e, firstCondition(i) })
	return w, entities
}

type (
	contactList []listedContact

	listedContact struct {
		To     ecs.Entity
		Weight float32
	}
	listingAgent struct {
		Condition condition
		Contacts  contactList
	}
)

func withSliceComponent(n network) epidemic {
	w, entities := spawnAgents(len(n), func(a *listingAgent) *condition { return &a.Condition })
	for i, e := range entities {
		list := make(contactList, len(n[i]))
		for k, c := range n[i] {
			list[k] = listedContact{entities[c.To], c.Weight}
		}
		ecs.ComponentOf[contactList](w).Set(e, list)
	}
	q, lookup := ecs.NewQuery(w), ecs.WriteLookup[condition](w)
	conditions, contacts := ecs.Write[condition](q), ecs.Read[contactList](q)
	return func(day uint64) (cases int) {
		dice := luck(day)
		for chunk := range q.Chunks() {
			lists := contacts.Of(chunk)
			for i, c := range conditions.Of(chunk) {
				if !c.ill() {
					continue
				}
				for _, contact := range lists[i] {
					if dice.below(contact.Weight) {
						cases += infect(lookup.Get(contact.To))
					}
				}
			}
		}
		for chunk := range q.Chunks() {
			convalesce(conditions.Of(chunk))
		}
		return cases
	}
}

func infect(c *condition) (cases int) {
	if *c != 0 {
		return 0
	}
	*c = caught
	return 1
}

type (
	weight float32
	agent  struct{ Condition condition }
)

func withEdges(n network) epidemic {
	w, entities := spawnAgents(len(n), func(a *agent) *condition { return &a.Condition })
	contacts := ecs.EdgesOf[weight](w)
	for i, e := range entities {
		for _, c := range n[i] {
			must(contacts.Set(e, entities[c.To], weight(c.Weight)))
		}
	}
	q, lookup := ecs.NewQuery(w), ecs.WriteLookup[condition](w)
	conditions := ecs.Write[condition](q)
	return func(day uint64) (cases int) {
		dice := luck(day)
		for chunk := range q.Chunks() {
			entities := chunk.Entities()
			for i, c := range conditions.Of(chunk) {
				if !c.ill() {
					continue
				}
				for other, chance := range contacts.From(entities[i]) {
					if dice.below(float32(*chance)) {
						cases += infect(lookup.Get(other))
					}
				}
			}
		}
		for chunk := range q.Chunks() {
			convalesce(conditions.Of(chunk))
		}
		return cases
	}
}
