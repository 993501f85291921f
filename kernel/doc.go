// Package kernel goes with the command kernelgen, which compiles a plain Go function
// for one entity so that each SIMD lane runs one entity:
//
//	//go:generate go tool kernelgen
//
//	//ecs:rows
//	func fall(p *Position, v *Velocity, dt float32) {
//		v.Y -= 9.8 * dt
//		p.Y += v.Y * dt
//	}
//
// From that, go generate makes fallRows(p []Position, v []Velocity, dt float32).
// The manual's pages on kernels have the whole language.
//
// # For your code
//
// [Exp], [Log], [Pow], [Sin], [Cos] and [Atan2] give the same bits on every
// architecture, inside a kernel and outside, which those of package math do not.
// [Path] names the instructions that kernels use on this machine.
//
// # For generated code
//
// The rest of the package is called by the files that kernelgen writes, and a
// program has no need to.
package kernel
