package inspect

import (
	"fmt"
	"regexp"
)

// An Option configures [Handler] or [Serve].
type Option func(*config)

type config struct {
	editable, paused, keepDrawing bool
	history                       *int64
	token                         string
}

func configure(options []Option) (c config) {
	for _, set := range options {
		set(&c)
	}
	return c
}

// Editable lets the page set the exported numbers, bools, strings and handles of
// components, edges and resources. As with any write through a pointer, trackers see an
// edit and observers do not.
func Editable() Option { return func(c *config) { c.editable = true } }

// Paused holds the first step until the page resumes, so that a short run can be seen
// from its beginning.
func Paused() Option { return func(c *config) { c.paused = true } }

// KeepDrawing is for a game loop that calls [scheduler.Scheduler.Step] itself. During a
// pause Step then returns nil at once, having taken no step, where it would otherwise
// wait. [scheduler.Clock.Advance] never waits, and needs no option.
func KeepDrawing() Option { return func(c *config) { c.keepDrawing = true } }

// History keeps a snapshot of each step from the start, for stepping back, and as many as
// fit in about budget bytes. Without it the budget is 256 MiB, and snapshots are taken
// only of single steps, or once the page asks for them. A budget of 0 forbids stepping
// back. History panics if budget is negative.
func History(budget int64) Option {
	if budget < 0 {
		panic(fmt.Errorf("inspect: History(%d): give a number of bytes, or 0 for none", budget))
	}
	return func(c *config) { c.history = &budget }
}

var goodToken = regexp.MustCompile(`^[A-Za-z0-9._~-]{16,200}$`)

// AllowRemote serves other hosts too, and requires token of every client, also a local
// one. The page takes it from its address, as in http://host:8080/#token=SECRET, and other
// clients send "Authorization: Bearer SECRET". Plain HTTP shows it to the network, so
// prefer an SSH tunnel, which needs no option, or put [Handler] behind TLS.
//
// AllowRemote panics unless the token has 16 to 200 letters, digits or any of "._~-", as
// the result of [crypto/rand.Text] does.
func AllowRemote(token string) Option {
	if !goodToken.MatchString(token) {
		panic(fmt.Errorf("inspect: AllowRemote with a token of %d bytes: give 16 to 200 letters, digits or any of ._~- such as crypto/rand.Text returns", len(token)))
	}
	return func(c *config) { c.token = token }
}
