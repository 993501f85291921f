package machine

import (
	"fmt"
	"strings"
	"testing"
)

func listed(b *Builder) string {
	var texts []string
	for _, in := range b.Finish() {
		texts = append(texts, in.Text)
	}
	return strings.Join(texts, " ")
}

func TestWeaveStartsEachStrandAfterItsLag(t *testing.T) {
	b := NewBuilder()
	b.Weave(2, 0.5, func(strand int) {
		for i := range 4 {
			b.Do(fmt.Sprintf("%c%d", 'a'+strand, i))
		}
	})
	const want = "a0 a1 a2 b0 a3 b1 b2 b3"
	if got := listed(b); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

// Random kernels seldom share a result that comes later than the lag.
func TestWeaveWaitsForAResultOfAnEarlierStrand(t *testing.T) {
	b := NewBuilder()
	b.Weave(2, 0, func(strand int) {
		if strand == 0 {
			b.Do("first")
			b.Do("second")
		}
		b.Do(fmt.Sprint("use", strand), b.Def(Vector, 0, "shared"))
	})
	const want = "first second shared use1 use0"
	if got := listed(b); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
