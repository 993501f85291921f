// Package turn lets goroutines take turns with something that one of them owns.
//
// The turn is a token. At first the owner has it all the time, and lends it only
// at points of its own choosing, by Offer, which costs one load while nobody asks.
// After Share the owner has it only between Enter and Leave, so a visitor need not
// wait for an owner that is idle.
//
// The token is the one place in a channel: to have it is to have sent. The
// runtime serves blocked senders in order, so nobody starves.
package turn

import (
	"context"
	"sync/atomic"
)

// A Turn has one owner and any number of visitors. All methods but Visit are the owner's.
type Turn struct {
	asking  atomic.Int32 // visitors that wait
	token   chan struct{}
	sharers int
	depth   int // of Enter
}

// New returns a turn that the owner has.
func New() *Turn {
	t := &Turn{token: make(chan struct{}, 1)}
	t.token <- struct{}{}
	return t
}

// Asked reports whether a visitor is waiting.
func (t *Turn) Asked() bool { return t.asking.Load() != 0 }

// Offer lets each waiting visitor have its turn, and takes it back. The owner must have it.
func (t *Turn) Offer() {
	<-t.token
	t.token <- struct{}{}
}

// Lend lets visitors have their turns for as long as wait takes. The owner must have it.
func (t *Turn) Lend(wait func()) {
	<-t.token
	defer func() { t.token <- struct{}{} }()
	wait()
}

// Shared reports whether the owner must Enter to have the turn.
func (t *Turn) Shared() bool { return t.sharers != 0 }

// Share counts one more or one fewer reason to share. It is called between Enter and Leave.
func (t *Turn) Share(delta int) { t.sharers += delta }

// Enter gives the owner the turn until Leave. The two nest.
func (t *Turn) Enter() {
	if t.depth++; t.depth == 1 && t.Shared() {
		t.token <- struct{}{}
	}
}

// Leave undoes Enter.
func (t *Turn) Leave() {
	if t.depth--; t.depth == 0 && t.Shared() {
		<-t.token
	}
}

// Visit waits for the turn and calls fn. It gives up, and reports false, when ctx is done.
func (t *Turn) Visit(ctx context.Context, fn func()) bool {
	t.asking.Add(1)
	select {
	case t.token <- struct{}{}:
		t.asking.Add(-1)
		defer func() { <-t.token }()
		fn()
		return true
	case <-ctx.Done():
		t.asking.Add(-1)
		return false
	}
}
