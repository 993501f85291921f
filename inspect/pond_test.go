package inspect_test

// The world that most tests look at, and the client with which they do.

import (
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"math"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/inspect"
	"github.com/colonnade-ecs/colonnade/inspect/internal/fixture"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

type (
	Position = fixture.Position
	Velocity = fixture.Velocity
	Energy   = fixture.Energy
	Fish     = fixture.Fish
	Reed     = fixture.Reed
	Label    = fixture.Label
	Hungry   = fixture.Hungry
	Likes    = fixture.Likes
	Water    = fixture.Water
	Census   = fixture.Census
	fish     = fixture.FishBundle
	reed     = fixture.ReedBundle
)

const markup, fishes, reeds, patience = fixture.Markup, fixture.Fishes, fixture.Reeds, fixture.Patience

var hashAfter, must, background = fixture.HashAfter, fixture.Must, fixture.Background

type pond struct{ *fixture.Pond }

func newPond(t testing.TB, options ...scheduler.Option) *pond {
	return &pond{fixture.NewPond(t, options...)}
}

// A client calls a handler directly, as the page would from this machine.
type client struct {
	t testing.TB
	http.Handler
}

// idle returns a client of a scheduler that takes only the steps that the test does.
func idle(t testing.TB, s *scheduler.Scheduler, options ...inspect.Option) client {
	c := client{t, inspect.Handler(s, options...)}
	s.Share()
	return c
}

type status struct {
	Step, Watched         string
	Paused, Idle, Timing  bool
	Pending, Back, Behind int
	History               struct {
		On      bool
		Bytes   int64
		Problem string
	}
	NaN struct {
		On    bool
		Found *struct {
			Step, System, Entity, Resource, Field string
			Since                                 int
		}
	}
}

type reply struct {
	Code   int
	Error  string
	Status status
	Data   json.RawMessage
}

// request makes a GET or a POST for the API, from keys and values in turn.
func request(method, name string, pairs ...string) *http.Request {
	query, fields := url.Values{}, map[string]string{}
	for i := 0; i < len(pairs); i += 2 {
		query.Set(pairs[i], pairs[i+1])
		fields[pairs[i]] = pairs[i+1]
	}
	r := httptest.NewRequest(method, "/api/"+name+"?"+query.Encode(), nil)
	if method == http.MethodPost {
		body, _ := json.Marshal(fields)
		r = httptest.NewRequest(method, "/api/"+name, strings.NewReader(string(body)))
		r.Header.Set("Content-Type", "application/json")
	}
	r.Host, r.RemoteAddr = "localhost:8080", "127.0.0.1:50000"
	return r
}

func (c client) send(r *http.Request) (got reply) {
	recorder := httptest.NewRecorder()
	c.ServeHTTP(recorder, r)
	if got.Code = recorder.Code; recorder.Header().Get("Content-Type") == "application/json" {
		must(json.Unmarshal(recorder.Body.Bytes(), &got))
	}
	return got
}

func (c client) try(method, name string, pairs ...string) reply {
	return c.send(request(method, name, pairs...))
}

func (c client) expect(method, name string, pairs ...string) reply {
	c.t.Helper()
	got := c.try(method, name, pairs...)
	if got.Code != http.StatusOK {
		c.t.Fatalf("%s %s %q: %d %s", method, name, pairs, got.Code, got.Error)
	}
	return got
}

func (c client) do(action string, pairs ...string) status {
	c.t.Helper()
	return c.expect(http.MethodPost, action, pairs...).Status
}

// refused checks that a request is a mistake of the client's, with cause in its message.
func (c client) refused(cause, method, name string, pairs ...string) {
	c.t.Helper()
	if got := c.try(method, name, pairs...); got.Code != http.StatusBadRequest || !strings.Contains(got.Error, cause) {
		c.t.Errorf("%s %q: got %d %q, want %q in it", name, pairs, got.Code, got.Error, cause)
	}
}

func view[T any](c client, name string, pairs ...string) (data T) {
	c.t.Helper()
	must(json.Unmarshal(c.expect(http.MethodGet, name, pairs...).Data, &data))
	return data
}

func (c client) status() status {
	c.t.Helper()
	return c.expect(http.MethodGet, "status").Status
}

// until returns the first status of which holds is true.
func (c client) until(holds func(status) bool) status {
	c.t.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(time.Millisecond) {
		if st := c.status(); holds(st) {
			return st
		} else if time.Now().After(deadline) {
			c.t.Fatalf("the status stays at %+v", st)
		}
	}
}

// step takes single steps, and waits for them.
func (c client) step(n string) status {
	c.t.Helper()
	c.do("step", "steps", n)
	return c.until(func(st status) bool { return st.Pending == 0 })
}

type list[T any] struct {
	Items []T
	Total int
}

type row struct {
	Path, Text, Kind, Note string
	Editable               bool
	From                   int
}

type section struct {
	Name, Kind string
	Rows       []row
}

type entityView struct {
	Alive    bool
	Sections list[section]
	Changes  []struct{ Step, System, Field, Old, New string }
}

// rows returns an entity's rows by their full paths. A tag has an empty one under its name.
func (c client) rows(e ecs.Entity) map[string]row {
	c.t.Helper()
	rows := map[string]row{}
	for _, s := range view[entityView](c, "entity", "entity", e.String()).Sections.Items {
		if len(s.Rows) == 0 {
			rows[s.Name] = row{}
		}
		for _, r := range s.Rows {
			rows[s.Name+r.Path] = r
		}
	}
	return rows
}

type floats []float64

func (f *floats) UnmarshalText(text []byte) error {
	raw, err := base64.StdEncoding.DecodeString(string(text))
	for ; len(raw) >= 8; raw = raw[8:] {
		*f = append(*f, math.Float64frombits(binary.LittleEndian.Uint64(raw)))
	}
	return err
}
