// Stage 5 shows the dish in a browser.
package main

import (
	"fmt"
	"log"
	"time"

	"github.com/colonnade-ecs/colonnade/inspect"
	"github.com/colonnade-ecs/colonnade/scheduler"

	"github.com/colonnade-ecs/colonnade/examples/tutorial/internal/dish"
)

func main() {
	w := dish.New(60, 0.15, 1)
	s := scheduler.New(w)
	defer s.Close()
	dish.AddCompiled(s)

	server, err := inspect.Serve(s, "localhost:0", inspect.Paused()) // on any free port
	if err != nil {
		log.Fatal(err)
	}
	defer server.Close()
	fmt.Println("open", server.URL)
	for range time.Tick(time.Second / 20) {
		if err := s.Step(); err != nil {
			log.Fatal(err)
		}
	}
}
