package world

import (
	"reflect"
	"slices"

	"github.com/colonnade-ecs/colonnade/column"
	"github.com/colonnade-ecs/colonnade/internal/checkpoint/codec"
)

type loadHook struct {
	typ  reflect.Type
	call func(column.Pointer) error
}

// OnLoad has fn called with each value of type t that is read for w, until cancel is called.
func (w *World) OnLoad(t reflect.Type, fn func(column.Pointer) error) (cancel func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	hook := &loadHook{t, func(value column.Pointer) error {
		defer func(outer lock) { w.lock = outer }(w.lock)
		w.Lock("an OnLoad function is running")
		return fn(value)
	}}
	w.onLoad = append(w.onLoad, hook)
	return func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.onLoad = slices.DeleteFunc(w.onLoad, func(h *loadHook) bool { return h == hook })
	}
}

// loadHooks returns the hooks as they are now, those of one type in the order registered.
func (w *World) loadHooks() codec.Hooks {
	w.mu.Lock()
	defer w.mu.Unlock()
	hooks := codec.Hooks{}
	for _, h := range w.onLoad {
		hooks[h.typ] = append(hooks[h.typ], h.call)
	}
	return hooks
}
