package inspect_test

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/google/pprof/profile"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/inspect"
	"github.com/colonnade-ecs/colonnade/internal/world"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

const token = "0123456789abcdef"

// everyView lists a request for each view, as its name and parameters.
func (p *pond) everyView() [][]string {
	return [][]string{
		{"status"}, {"world"}, {"fields"}, {"curves"}, {"systems"},
		{"entities", "filter", "Position.X > 3, !Reed, !Disabled"}, {"entities", "filter", "ChildOf, Reed, Position, only"},
		{"entity", "entity", p.Fish[0].String()}, {"entity", "entity", p.Reeds[0].String()}, {"resource", "name", "Census"},
		{"more", "kind", "edges", "name", "Likes", "entity", p.Fish[0].String(), "path", ".to", "from", "25"},
		{"points", "x", "Position.X", "y", "Velocity.X"}, {"grid", "field", "Grid[Water].Warmth"},
	}
}

// state returns all that looking must leave alone: the checkpoint, which has the order of
// tables and what trackers have seen, and the types that the world has met.
func (p *pond) state() string {
	var state bytes.Buffer
	must(p.World.Save(&state))
	for _, c := range (*world.World)(p.World).Components() {
		state.WriteString(c.Name)
	}
	return state.String() + p.World.Stats().String()
}

func TestBusyClientsChangeNoResult(t *testing.T) {
	p := newPond(t, scheduler.Workers(2))
	c := client{t, inspect.Handler(p.Scheduler)}
	var clients sync.WaitGroup
	var busy atomic.Int32
	start := func(work func()) {
		busy.Add(1)
		clients.Go(func() {
			defer busy.Add(-1)
			work()
		})
	}
	check := func(method string, request ...string) {
		if got := c.try(method, request[0], request[1:]...); got.Code != http.StatusOK {
			t.Errorf("%q: %+v", request, got)
		}
	}
	for range 2 {
		start(func() {
			for _, v := range slices.Repeat(p.everyView(), 2) {
				check(get, v...)
			}
		})
	}
	start(func() {
		for _, on := range []string{"true", "false", "true", "false"} {
			for _, action := range []string{"history", "nan", "timing", "curve", "watch", "step", "pause"} {
				check(post, action, "on", on, "field", "Census.Births", "entity", p.Fish[0].String())
				c.try(post, "back") // there may be nothing to undo
			}
			check(post, "pause", "on", "false")
		}
	})
	must(p.Scheduler.RunUntil(t.Context(), func() bool {
		runtime.Gosched() // for a machine with one core
		return busy.Load() == 0
	}))
	clients.Wait()

	alone := newPond(t, scheduler.Workers(1))
	must(alone.Scheduler.Run(t.Context(), int(p.World.Steps())))
	if p.World.Hash() != alone.World.Hash() {
		t.Errorf("after %d steps the hash is %x, and %x without clients", p.World.Steps(), p.World.Hash(), alone.World.Hash())
	}
}

func TestNoGETChangesAnything(t *testing.T) {
	p := newPond(t)
	ecs.NewQuery(p.World, ecs.With[struct{}]()) // a type that is not yet known to be a component or a relation
	outside := ecs.NewTracker[Position](p.World)
	c := idle(t, p.Scheduler, inspect.Editable())
	must(p.Scheduler.Run(t.Context(), 3))
	for range outside.Changes() {
		continue
	}
	state, before := p.state(), c.status()
	for _, v := range append(p.everyView(), []string{"entities", "filter", "struct {}"}) {
		c.expect(get, v[0], v[1:]...)
	}
	for _, action := range []string{"pause", "step", "back", "history", "watch", "nan", "curve", "timing", "edit", "profile"} {
		got := c.try(get, action, "on", "true", "entity", p.Fish[0].String(), "name", "Energy", "value", "1")
		if got.Code != http.StatusMethodNotAllowed {
			t.Errorf("GET %s: %+v", action, got)
		}
	}
	if p.state() != state || c.status() != before {
		t.Error("the world or the status has changed")
	}
	for change := range outside.Changes() {
		t.Errorf("a tracker sees %+v", change)
	}
}

func TestAnEmptyWorldStaysWithoutTypes(t *testing.T) {
	w := ecs.NewWorld()
	w.Spawn()
	c := idle(t, scheduler.New(w))
	for _, name := range []string{"world", "entities", "fields", "systems"} {
		c.expect(get, name)
	}
	if met := (*world.World)(w).Components(); len(met) != 0 || c.count("only") != 1 {
		t.Errorf("the world has met %d types", len(met))
	}
}

// stuck is a client that never reads its reply.
type stuck struct {
	*httptest.ResponseRecorder
	writing, release chan struct{}
}

func (s stuck) Write(p []byte) (int, error) {
	close(s.writing)
	<-s.release
	return len(p), nil
}

func TestASlowClientHoldsUpNoStepAndNoOtherClient(t *testing.T) {
	p := newPond(t)
	c := idle(t, p.Scheduler)
	reader := stuck{httptest.NewRecorder(), make(chan struct{}), make(chan struct{})}
	defer close(reader.release)
	go c.ServeHTTP(reader, request(get, "world"))
	<-reader.writing

	body, unsent := io.Pipe()
	defer unsent.Close()
	writer := request(post, "pause")
	writer.Body = body
	go c.send(writer)
	_, _ = unsent.Write([]byte("{"))

	if must(p.Scheduler.Run(t.Context(), 3)); c.status().Step != "3" {
		t.Errorf("got %+v", c.status())
	}
}

func TestForeignRequestsAreRefused(t *testing.T) {
	s := newPond(t).Scheduler
	local, remote := idle(t, s), client{t, inspect.Handler(s, inspect.AllowRemote(token))}
	const bearer, elsewhere = "Authorization: Bearer " + token, "From: 192.0.2.1:4000"
	for _, test := range []struct {
		c       client
		changes []string
		want    int
	}{
		{local, []string{"Host: 127.0.0.1:8080", "Origin: http://127.0.0.1:8080", "Sec-Fetch-Site: same-origin"}, 200},
		{local, []string{"Host: [::1]", "From: [::1]:4000"}, 200},
		{local, []string{"Host: foreign.example:8080"}, 403},
		{local, []string{"Host: localhost.foreign.example", "Origin: http://localhost.foreign.example"}, 403},
		{local, []string{"Host: "}, 403},
		{local, []string{"Origin: http://foreign.example"}, 403},
		{local, []string{"Origin: http://localhost:9999"}, 403},
		{local, []string{"Origin: null"}, 403},
		{local, []string{"Sec-Fetch-Site: cross-site"}, 403},
		{local, []string{"Sec-Fetch-Site: same-site"}, 403},
		{local, []string{elsewhere}, 403},
		{local, []string{elsewhere, bearer}, 403},
		{remote, []string{elsewhere, bearer, "Host: lab.example", "Origin: https://lab.example"}, 200},
		{remote, []string{elsewhere, bearer, "Origin: http://foreign.example"}, 403},
		{remote, []string{elsewhere, bearer + "0"}, 401},
		{remote, nil, 401},
	} {
		for _, r := range []*http.Request{request(get, "world"), request(post, "timing", "on", "false")} {
			for _, change := range test.changes {
				switch key, value, _ := strings.Cut(change, ": "); key {
				case "Host":
					r.Host = value
				case "From":
					r.RemoteAddr = value
				default:
					r.Header.Set(key, value)
				}
			}
			if got := test.c.send(r); got.Code != test.want || got.Code != 200 && (got.Data != nil || got.Status.Step != "") {
				t.Errorf("%s with %q: got %d %s, want %d", r.Method, test.changes, got.Code, got.Error, test.want)
			}
		}
	}
}

func TestMalformedRequestsAreRefusedWithTheirCause(t *testing.T) {
	c := idle(t, newPond(t).Scheduler)
	with := func(r *http.Request, change func(*http.Request)) *http.Request { change(r); return r }
	for cause, r := range map[string]*http.Request{
		"the limit is 4096":        request(get, "entities", "filter", strings.Repeat("x", 5000)),
		"over the limit of 16384":  request(post, "watch", "entity", strings.Repeat("x", 20_000)),
		"must be application/json": with(request(post, "step"), func(r *http.Request) { r.Header.Set("Content-Type", "text/plain") }),
		"a JSON object of strings": with(request(post, "step"), func(r *http.Request) { r.Body = io.NopCloser(strings.NewReader(`{"steps":1}`)) }),
		"invalid URL escape":       with(request(get, "world"), func(r *http.Request) { r.URL.RawQuery = "a=%zz" }),
		`no file "../doc.go"`:      with(request(get, ""), func(r *http.Request) { r.URL.Path = "/../doc.go" }),
		`no view "secrets"`:        request(get, "secrets"),
		"takes GET, not DELETE":    request(http.MethodDelete, "world"),
		"give true or false":       request(post, "pause"),
		"from 1 to 100000":         request(post, "step", "steps", "0"),
		"from 1 to 60":             request(post, "profile", "seconds", "61"),
		"is not a handle":          request(post, "watch", "entity", "fish"),
	} {
		if got := c.send(r); got.Code/100 != 4 || !strings.Contains(got.Error, cause) {
			t.Errorf("got %d %q, want %q in it", got.Code, got.Error, cause)
		}
	}
	if st := c.status(); st.Paused {
		t.Errorf("a refused request has had its effect: %+v", st)
	}
}

func TestClosingTheServerEndsAPause(t *testing.T) {
	p := newPond(t)
	server, err := inspect.Serve(p.Scheduler, ":0", inspect.Paused(), inspect.AllowRemote(token))
	must(err)
	address, given, _ := strings.Cut(server.URL, "#token=")
	wait := background(t, func(ctx context.Context) error { return p.Scheduler.Run(ctx, 5) })
	page, err := http.Get(address)
	must(err)
	defer page.Body.Close()
	if policy := page.Header.Get("Content-Security-Policy"); page.StatusCode != http.StatusOK || !strings.HasPrefix(policy, "default-src 'none'") ||
		!strings.HasPrefix(address, "http://127.0.0.1:") || given != token {
		t.Errorf("%s answers %s, with the policy %q", server.URL, page.Status, policy)
	}
	must(server.Close())
	if must(wait()); p.World.Steps() != 5 || server.Close() != nil {
		t.Errorf("the run ended at step %d", p.World.Steps())
	}
}

func TestAProfileIsOneThatPprofReads(t *testing.T) {
	if testing.Short() {
		t.Skip("records for a second")
	}
	c := client{t, inspect.Handler(newPond(t).Scheduler)} // it needs no step
	recorder := httptest.NewRecorder()
	if c.ServeHTTP(recorder, request(post, "profile")); recorder.Code == http.StatusConflict {
		t.Skip("the test is itself being profiled")
	}
	if got, err := profile.Parse(recorder.Body); err != nil || got.PeriodType.Type != "cpu" || got.DurationNanos < 9e8 {
		t.Errorf("got %v, %v", got, err)
	}
}
