package inspect

import (
	"cmp"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"path"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/colonnade-ecs/colonnade/scheduler"
)

// The limits of a request and its reply. docs/limits.md lists them.
const (
	maxURL         = 4 << 10
	maxHeader      = 32 << 10
	maxBody        = 16 << 10
	maxReply       = 16 << 20
	maxWaiting     = 32
	longestWait    = 30 * time.Second // for a moment between steps
	slowestRequest = 2 * time.Minute
)

//go:embed page
var page embed.FS

// fileTypes is fixed, since the system's own list can be wrong, and a browser runs no
// module of another type.
var fileTypes = map[string]string{
	".html": "text/html; charset=utf-8", ".css": "text/css; charset=utf-8",
	".js": "text/javascript; charset=utf-8", ".svg": "image/svg+xml",
}

// Handler returns the inspector of s: a page at "/", and what that asks for beneath. To
// serve it under a prefix that ends in a slash, use [http.StripPrefix]. Unless given
// [AllowRemote], it refuses clients on other machines, and any Host but a local one.
//
// A request waits for the next step, for a frame of [scheduler.Clock.Advance], or for
// [Wait]. After [scheduler.Scheduler.Share] it need not wait. One request at a time has the
// world, and its reply is encoded and sent after the world has been given back. Until a page
// pauses, watches or records, the inspector costs a step nothing that can be measured.
//
// Several handlers of one scheduler share its pause and its history. Handler panics during a step.
func Handler(s *scheduler.Scheduler, options ...Option) http.Handler {
	return newHandler(s, configure(options))
}

type handler struct {
	config
	session *session
	closed  atomic.Bool // by Server.Close
}

func newHandler(s *scheduler.Scheduler, c config) *handler {
	h := &handler{config: c, session: sessionOf("Handler", s)}
	h.session.apply(c)
	return h
}

// A view answers a GET, and an action a POST. Both run between steps. What a view returns
// is encoded afterwards, so it must share no memory with the world or the session.
type (
	view   func(*session, params) (any, error)
	action func(*session, params) error
)

var views = map[string]view{
	"status":   func(*session, params) (any, error) { return nil, nil },
	"world":    (*session).viewWorld,
	"entities": (*session).viewEntities,
	"entity":   (*session).viewEntity,
	"resource": (*session).viewResource,
	"more":     (*session).viewMore,
	"fields":   (*session).viewFields,
	"points":   (*session).viewPoints,
	"grid":     (*session).viewGrid,
	"curves":   (*session).viewCurves,
	"systems":  (*session).viewSystems,
}

var actions = map[string]action{
	"pause":   (*session).doPause,
	"step":    (*session).doStep,
	"back":    (*session).doBack,
	"history": (*session).doHistory,
	"watch":   (*session).doWatch,
	"nan":     (*session).doStopAtNaN,
	"curve":   (*session).doCurve,
	"timing":  (*session).doTiming,
	"edit":    (*session).doEdit,
}

func (h *handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	setSafeHeaders(w.Header())
	if err := h.serve(w, r); err != nil {
		failure := &refusal{status: http.StatusBadRequest}
		errors.As(err, &failure)
		_ = writeJSON(w, failure.status, map[string]string{"error": err.Error()}) // a short text always encodes
	}
}

func (h *handler) serve(w http.ResponseWriter, r *http.Request) error {
	name, isAPI := strings.CutPrefix(strings.TrimPrefix(r.URL.Path, "/"), "api/")
	if err := h.admit(r, !isAPI); err != nil {
		return err
	}
	method := http.MethodGet
	if isAPI && (actions[name] != nil || name == "profile") {
		method = http.MethodPost
	}
	switch {
	case r.Method != method && (r.Method != http.MethodHead || method != http.MethodGet):
		w.Header().Set("Allow", method)
		return refuse(http.StatusMethodNotAllowed, "this address takes %s, not %s", method, r.Method)
	case !isAPI:
		return serveFile(w, cmp.Or(name, "index.html"))
	case method == http.MethodGet && views[name] == nil:
		return refuse(http.StatusNotFound, "the inspector has no view %q", name)
	case name == "edit" && !h.editable:
		return refuse(http.StatusForbidden, "editing is off: the program must pass inspect.Editable()")
	}
	p, err := readParams(w, r)
	if err != nil {
		return err
	}
	if name == "profile" {
		return serveProfile(w, r, p)
	}
	return h.answer(w, r, name, p)
}

// answer runs a view or an action, and sends the result with the status of that same moment.
func (h *handler) answer(w http.ResponseWriter, r *http.Request, name string, p params) error {
	var reply struct {
		Status status `json:"status"`
		Data   any    `json:"data,omitempty"`
	}
	err := h.session.visit(r.Context(), func() (err error) {
		if h.closed.Load() { // while the request waited: nobody could end what it would begin
			return refuse(http.StatusGone, "the program has closed its inspector")
		}
		if act := actions[name]; act != nil {
			err = act(h.session, p)
			h.session.engage()
			h.session.wake()
		} else {
			reply.Data, err = views[name](h.session, p)
		}
		reply.Status = h.session.status(h.editable)
		return err
	})
	if err != nil {
		return err
	}
	return writeJSON(w, http.StatusOK, reply)
}

func serveFile(w http.ResponseWriter, name string) error {
	data, err := page.ReadFile("page/" + name)
	if err != nil {
		return refuse(http.StatusNotFound, "the inspector has no file %q", name)
	}
	w.Header().Set("Content-Type", fileTypes[path.Ext(name)])
	_, _ = w.Write(data) // nothing can be done for a client that has gone
	return nil
}

// writeJSON sends nothing if it returns an error.
func writeJSON(w http.ResponseWriter, code int, reply any) error {
	data, err := json.Marshal(reply)
	if err != nil {
		return refuse(http.StatusInternalServerError, "encoding the reply: %v", err)
	}
	if len(data) > maxReply {
		return refuse(http.StatusInternalServerError, "the reply would take %d bytes, and the limit is %d", len(data), maxReply)
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(code)
	_, _ = w.Write(data) // as in serveFile
	return nil
}

// A refusal is an error with its own HTTP status. Any other error is the client's mistake.
type refusal struct {
	status int
	text   string
}

func (r *refusal) Error() string { return r.text }

func refuse(status int, format string, args ...any) error {
	return &refusal{status, fmt.Sprintf(format, args...)}
}

// params are those of a GET's address, or of a POST's body, which is a JSON object of
// strings. A form on another site cannot send that type.
type params map[string]string

func readParams(w http.ResponseWriter, r *http.Request) (params, error) {
	p := params{}
	if r.Method != http.MethodPost {
		query, err := url.ParseQuery(r.URL.RawQuery)
		for key := range query {
			p[key] = query.Get(key)
		}
		return p, err
	}
	if kind, _, _ := strings.Cut(r.Header.Get("Content-Type"), ";"); kind != "application/json" {
		return nil, refuse(http.StatusUnsupportedMediaType, "the body must be application/json")
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBody))
	if _, tooLong := errors.AsType[*http.MaxBytesError](err); tooLong {
		return nil, refuse(http.StatusRequestEntityTooLarge, "the body is over the limit of %d bytes", maxBody)
	}
	if err = cmp.Or(err, json.Unmarshal(body, &p)); err != nil {
		return nil, fmt.Errorf("the body must be a JSON object of strings: %w", err)
	}
	return p, nil
}

// number returns a parameter from least to most, which is least if absent.
func (p params) number(key string, least, most int) (int, error) {
	if p[key] == "" {
		return least, nil
	}
	n, err := strconv.Atoi(p[key])
	if err != nil || n < least || n > most {
		return 0, fmt.Errorf("%s is %q: give a whole number from %d to %d", key, p[key], least, most)
	}
	return n, nil
}

// on returns the parameter that turns something on or off.
func (p params) on() (bool, error) {
	if p["on"] != "true" && p["on"] != "false" {
		return false, fmt.Errorf("on is %q: give true or false", p["on"])
	}
	return p["on"] == "true", nil
}
