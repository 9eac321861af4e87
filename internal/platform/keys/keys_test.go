package keys

import (
	"slices"
	"testing"
)

func TestUnionHasEachKeyOnceAndInOrder(t *testing.T) {
	got := Union(map[string]int{"c": 1, "b": 2}, map[string]bool{"b": true, "a": false})
	if want := []string{"a", "b", "c"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
