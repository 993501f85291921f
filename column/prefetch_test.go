package column_test

import (
	"testing"

	"github.com/colonnade-ecs/colonnade/column"
)

func TestPrefetchAcceptsNilAndChangesNothing(t *testing.T) {
	value := 7
	addresses := []column.Pointer{nil, column.Addr(&value)}
	column.Prefetch(nil)
	if column.Prefetch(addresses); value != 7 || addresses[0] != nil || addresses[1] != column.Addr(&value) {
		t.Fatalf("got %d and %v", value, addresses)
	}
}
