// Package inline lets a hot accessor be inlined although it is larger than the
// compiler's usual budget.
package inline

// Call returns f(). The compiler gives a function literal that is called once
// ten times the budget of a named function, and does not charge its body to
// the function that holds it. So a function whose whole body is one Call is
// inlined, literal and all. Should a compiler stop doing so, only speed is lost,
// and the inlining test of package ecs says so.
func Call[T any](f func() T) T { return f() }

// Do is [Call] for no result.
func Do(f func()) { f() }

// Inner is [Do] for a function that is itself used within a Do: the compiler
// takes a function inside its own literal for recursion, and does not inline it.
func Inner(f func()) { f() }
