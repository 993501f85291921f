module github.com/colonnade-ecs/colonnade

go 1.26.0

require (
	github.com/bits-and-blooms/bitset v1.30.1 // indirect
	github.com/dgryski/go-farm v0.0.0-20240924180020-3414d57e47da // indirect
	golang.org/x/sys v0.51.0 // indirect
	pgregory.net/rapid v1.3.0 // indirect
)
