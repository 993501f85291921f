package checkpoint

import (
	"errors"
	"strings"
	"testing"

	"github.com/colonnade-ecs/colonnade/archetype"
	"github.com/colonnade-ecs/colonnade/internal/checkpoint/wire"
)

// A file with this many entities takes 16 GiB, so the builder is given only their number.
func TestSlotsPastTheLimitOnEntitiesAreRefused(t *testing.T) {
	one := []entity{entityOf(1, 1)}
	full := archetype.TableImage{Rows: archetype.MaxEntities}
	for name, c := range map[string]struct {
		more                    int
		free, reserved, retired []entity
	}{
		"alive": {more: 1}, "free": {free: one}, "reserved": {reserved: one}, "retired": {retired: one},
		"a sum past 32 bits": {more: archetype.MaxEntities, free: one, reserved: one, retired: append(one, one...)},
	} {
		var s Builder
		s.Image.Tables = []archetype.TableImage{full, {Rows: c.more}}
		if err := s.placeSlots(c.free, c.reserved, c.retired); !errors.Is(err, wire.ErrCorrupt) || !strings.Contains(err.Error(), "limit of 2147483646 entities") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
