package main

import (
	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/trust/driver"
)

type bounded struct {
	Kind  uint8
	Bound int
	List  [5]int
}

//ecs:rows
func boundsPanicInGosWords(p *bounded, table []int) {
	switch p.Kind {
	case 0:
		p.Bound = p.List[uint(p.Bound)]
	case 1:
		p.Bound = len(p.List[:p.Bound])
	case 2:
		p.Bound = cap(p.List[:1:uint(p.Bound)])
	case 3:
		p.Bound = len(table[uint(p.Bound):])
	}
}

func init() {
	driver.Register(driver.Kernel{
		Name: "boundsPanicInGosWords", Plain: boundsPanicInGosWords, Rows: boundsPanicInGosWordsRows,
		Portable: boundsPanicInGosWordsPortable, SIMD: boundsPanicInGosWordsSIMD,
	})
}
