package hidden

import (
	"reflect"
	"testing"
)

func TestHiddenValueIsReachedOnlyThroughOf(t *testing.T) {
	type state = Value[int]
	var a, b struct{ state }
	*Of(&a) = 1
	if *Of(&a) != 1 || *Of(&b) != 0 || reflect.TypeOf(&a).NumMethod() != 0 {
		t.Fatal("the value is shared, lost, or has an exported method")
	}
}
