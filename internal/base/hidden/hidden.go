// Package hidden lets a public type carry something that the other packages of
// this module can reach, and its users cannot.
package hidden

// A Value, embedded under an unexported name, holds a T that only [Of] returns.
type Value[T any] struct{ value T }

func (v *Value[T]) hidden() *T { return &v.value }

// A Holder embeds a Value[T]. No type outside this module can name one.
type Holder[T any] interface{ hidden() *T }

// Of returns the T that h hides.
func Of[T any](h Holder[T]) *T { return h.hidden() }
