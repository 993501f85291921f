package parquet

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"reflect"
	"testing"

	"github.com/colonnade-ecs/colonnade/internal/tabular"
)

func TestSplitGivesEachColumnItsValuesOfEveryLength(t *testing.T) {
	type row struct {
		Step int64
		Name string
		Mass float32
		Flag bool
	}
	columns, err := tabular.Columns(reflect.TypeFor[row](), "")
	ok(t, err)
	random := rand.NewChaCha8([32]byte{})
	var s scratch
	for _, rows := range []int{1, 255, 256, 257, 1000, 3} {
		packed, want := []byte(nil), make([][]byte, len(columns))
		for n := range rows {
			for i, size := range []int{8, 4 + n%30, 4, 1} {
				value := make([]byte, size)
				_, _ = random.Read(value) // it never fails
				if columns[i].Kind == tabular.String {
					binary.LittleEndian.PutUint32(value, uint32(size-4))
				}
				packed, want[i] = append(packed, value...), append(want[i], value...)
			}
		}
		if got := s.split(packed, columns); got != rows {
			t.Fatalf("split %d rows of %d", got, rows)
		}
		for i, c := range columns {
			if !bytes.Equal(s.values[i], want[i]) {
				t.Errorf("%d rows: column %s has other values", rows, c.Name)
			}
		}
	}
}
