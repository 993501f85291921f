// Core imports the packages that promise to link no module but bitset, go-farm and x/sys.
package main

import (
	_ "github.com/colonnade-ecs/colonnade/ecs"
	_ "github.com/colonnade-ecs/colonnade/kernel"
	_ "github.com/colonnade-ecs/colonnade/scheduler"
	_ "github.com/colonnade-ecs/colonnade/space"
)

func main() {}
