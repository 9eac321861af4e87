// Package keys helps to compare two maps in a fixed order.
package keys

import (
	"cmp"
	"maps"
	"slices"
)

// Union returns the keys that are in either map, in order and each once.
func Union[K cmp.Ordered, A, B any](a map[K]A, b map[K]B) []K {
	all := slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))
	slices.Sort(all)
	return slices.Compact(all)
}
