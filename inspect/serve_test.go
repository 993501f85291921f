package inspect

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

// No address here is listened on.
func TestOnlyLoopbackIsListenedOnUnlessAllowed(t *testing.T) {
	for address, want := range map[string]string{
		":80": "127.0.0.1:80", "localhost:0": "127.0.0.1:0", "127.0.0.2:80": "127.0.0.2:80", "[::1]:80": "[::1]:80",
		"0.0.0.0:80": "AllowRemote", "[::]:80": "AllowRemote", "192.0.2.1:80": "AllowRemote", "lab.example:80": "AllowRemote",
		"8080": "as in localhost:8080", "": "as in localhost:8080",
	} {
		got, err := listenAddress(address, false)
		if err == nil && got != want || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %q, %v, want %s", address, got, err, want)
		}
		if got, _ := listenAddress(address, true); want == "AllowRemote" && got != address {
			t.Errorf("%q with AllowRemote: got %q", address, got)
		}
	}
}

// The request is given to the handler itself, as one that was already past the connection is.
func TestAClosedServerNeitherBeginsAPauseNorEndsThatOfAnother(t *testing.T) {
	s := scheduler.New(ecs.NewWorld())
	defer s.Close()
	first, err := Serve(s, "localhost:0")
	if err != nil {
		t.Fatal(err)
	}
	s.Share()
	_ = first.Close()
	r := httptest.NewRequest(http.MethodPost, first.URL+"api/pause", nil)
	if err := first.handler.answer(httptest.NewRecorder(), r, "pause", params{"on": "true"}); err == nil || first.handler.session.paused {
		t.Errorf("a late request has paused the program, or got no error: %v", err)
	}

	second := newHandler(s, config{paused: true})
	_ = first.Close()
	if second.session.lapse(); !second.session.paused {
		t.Error("closing the first server again has ended the pause of the second")
	}
}
