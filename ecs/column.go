package ecs

import (
	"reflect"
	"slices"

	"github.com/colonnade-ecs/colonnade/archetype"
	"github.com/colonnade-ecs/colonnade/column"
	"github.com/colonnade-ecs/colonnade/internal/access"
	"github.com/colonnade-ecs/colonnade/internal/base/inline"
	"github.com/colonnade-ecs/colonnade/internal/world"
)

// A binding ties one component to one query.
type binding struct {
	filter *archetype.Filter
	index  *archetype.Component
	query  *Query
}

// bind adds a column to q.
func bind(q *Query, op string, c *world.Component, use access.Use, required bool) *binding {
	q.core().AddColumn(op, c, use, required)
	return &binding{q.filter(), c.Stored, q}
}

func bindType[T any](q *Query, op string, use access.Use, required bool) *binding {
	return bind(q, op, q.core().World().ComponentOf(reflect.TypeFor[T]()), use, required)
}

// first returns the address of the value in c's first row, for a column whose
// values have the given size. If the rows lack an optional one, it returns nil.
// It panics unless c is valid and of the column's query.
func (b *binding) first(c Chunk, size uintptr, optional bool) column.Pointer {
	return inline.Call(func() column.Pointer {
		rows := archetype.Chunk(c)
		if !rows.Valid(b.filter) {
			panic(b.refuse(rows.Filter()))
		}
		if optional && !rows.Has(b.index) {
			return nil
		}
		return rows.First(b.index, size)
	})
}

func (b *binding) refuse(from *archetype.Filter) error {
	if from == b.filter || from == nil {
		return errStaleChunk
	}
	return world.Misuse("the column of %v is used with a chunk of another query or another world: take chunks from the query that made the column", b.index.Type().Reflect())
}

// A Column gives the values of one component in the chunks of one query.
type Column[T any] struct{ *binding }

// Read makes q require T, and returns the column, which the caller promises not
// to write. It panics once q has run.
func Read[T any](q *Query) Column[T] { return Column[T]{bindType[T](q, "Read", access.Use{}, true)} }

// Write is [Read] for a column that the caller may write.
func Write[T any](q *Query) Column[T] {
	return Column[T]{bindType[T](q, "Write", access.Use{Write: true}, true)}
}

// Of returns the values in c's rows. The slice is the table's own memory, valid
// until the next structural change. Of is inlined, and the compiler sees that all
// columns of one chunk have one length, so a loop over them has no bounds check.
func (col Column[T]) Of(c Chunk) []T {
	return column.Rows[T](col.first(c, column.SizeOf[T](), false), c.Len())
}

// An Optional is a column that a matching entity need not have.
type Optional[T any] struct{ *binding }

// ReadOptional is [Read] without requiring T.
func ReadOptional[T any](q *Query) Optional[T] {
	return Optional[T]{bindType[T](q, "ReadOptional", access.Use{}, false)}
}

// WriteOptional is [Write] without requiring T.
func WriteOptional[T any](q *Query) Optional[T] {
	return Optional[T]{bindType[T](q, "WriteOptional", access.Use{Write: true}, false)}
}

// Of is [Column.Of], but returns nil if c's rows lack T. In one chunk all have it or none.
func (col Optional[T]) Of(c Chunk) []T {
	if first := col.first(c, column.SizeOf[T](), true); first != nil {
		return column.Rows[T](first, c.Len())
	}
	return nil
}

// A Defaulted is an optional column that supplies a value where T is absent.
type Defaulted[T any] struct {
	optional Optional[T]
	defaults *[]T
}

// ReadOr is [ReadOptional] with a default. It allocates one block's worth of
// copies of value, so that a loop needs no branch.
func ReadOr[T any](q *Query, value T) Defaulted[T] {
	defaults := slices.Repeat([]T{value}, archetype.MaxBlockRows)
	b := bindType[T](q, "ReadOr", access.Use{Defaults: column.Addr(&defaults[0])}, false)
	return Defaulted[T]{Optional[T]{b}, &defaults}
}

// Of is [Column.Of], but returns the default for every row if c's rows lack T.
// The slice must not be written.
func (col Defaulted[T]) Of(c Chunk) []T {
	if values := col.optional.Of(c); values != nil {
		return values
	}
	return (*col.defaults)[:c.Len():c.Len()]
}
