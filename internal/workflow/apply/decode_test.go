package apply

import (
	"strings"
	"testing"
)

func read(content string, found *faults) (*File, error) {
	root, size, err := parse(strings.NewReader(content))
	if err != nil {
		return nil, err
	}
	return decodeFile(root, size, found)
}

func TestAnchorsAndMergesAreFollowed(t *testing.T) {
	var found faults
	file, err := read("sources:\n  - &base {name: a, format: Asterisk, time_zone: UTC}\n  - {<<: *base, name: 0123}", &found)
	if err != nil || found.err() != nil {
		t.Fatal(err, found.err())
	}
	if second := file.Sources[1]; second.Name != "0123" || second.Format != "asterisk" || second.node.Line != 3 {
		t.Errorf("got %+v", second)
	}
}

func FuzzParse(f *testing.F) {
	f.Add("resellers: [{slug: a, contracts: [{from: 2026-09-01}], tier_table: {markup_pct: '1,5', overrides: [{tier: T1, did_cents: null}]}}]")
	f.Add("sources: [&a {name: a, service_types: {x: other}}, {<<: [*a, *a]}]\n---\n")
	f.Fuzz(func(t *testing.T, content string) {
		var found faults
		if _, err := read(content, &found); err != nil {
			return
		}
		for _, fault := range found.list {
			if fault.Line == 0 {
				t.Errorf("a fault has no line: %s", fault)
			}
		}
	})
}
