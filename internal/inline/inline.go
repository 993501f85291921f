// Package inline lets a hot accessor be inlined although it is larger than the
// compiler's usual budget.
package inline

// Call returns f(). The compiler gives a function literal that is called once
// ten times the budget of a named function, and does not charge its body to
// the function that holds it. So a function whose whole body is one Call is
// inlined, literal and all. Should a compiler stop doing so, only speed is lost,
// and the inlining test of package ecs says so.
func Call[T any](f func() T) T { return f() }

// Do is [Call] for no result. Neither is inlined within the literal of itself.
func Do(f func()) { f() }
