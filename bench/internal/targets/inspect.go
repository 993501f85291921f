package main

import (
	"fmt"
	"net/http"

	"github.com/colonnade-ecs/colonnade/inspect"
)

func inspectTargets() []target {
	return []target{
		{"inspect/idle", "20 systems over 100 entities with an inspector that nobody watches, time against none", atMost(1.01, "x"), idleInspector},
	}
}

// idleInspector takes a very short step, in which any fixed cost would show. Both schedulers
// have the same world, so that where its columns lie favours neither.
func idleInspector(l *lab) reading {
	w := movers(100)
	inspected, plain := withSystems(w, 20), withSystems(w, 20)
	defer inspected.Close()
	defer plain.Close()
	server, err := inspect.Serve(inspected, "localhost:0")
	if err != nil {
		return reading{err: err}
	}
	defer server.Close()

	// A page has been there, and has gone.
	answered := make(chan error, 1)
	go func() {
		response, err := http.Get(server.URL + "api/world")
		if err == nil {
			if _ = response.Body.Close(); response.StatusCode != http.StatusOK {
				err = fmt.Errorf("the inspector answered %s", response.Status)
			}
		}
		answered <- err
	}()
	for len(answered) == 0 {
		must(inspected.Step())
	}
	if err := <-answered; err != nil {
		return reading{err: err}
	}
	return l.ratio(stepping(inspected, 1), stepping(plain, 1))
}
