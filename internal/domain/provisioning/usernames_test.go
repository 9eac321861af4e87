package provisioning

import "testing"

func TestUsernamesGoThroughTheRangesAndThenTheirGaps(t *testing.T) {
	var all []int32
	for _, base := range ranges {
		for n := range int32(rangeSize) {
			all = append(all, base+1+n)
		}
	}
	for want, used := range map[int32][]int32{
		7500001: {8500004}, 7500008: {7500007, 7500002}, 8500001: {7509999}, 9500003: {7509999, 8509999, 9500002}, 7500002: {7500001, 7509999, 8509999, 9509999}, 0: all,
	} {
		if got, free := nextUsername(used); got != want || free != (want != 0) {
			t.Errorf("want %d, got %d", want, got)
		}
	}
}
