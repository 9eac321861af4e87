package apply

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"tronco/internal/platform/keys"
)

// Action is what was done to a record.
type Action string

// The actions. Only a dated row is ever removed: when asked, or when its subscription no longer has those days.
const (
	Added   Action = "add"
	Changed Action = "change"
	Removed Action = "remove"
)

// Subject names a record: its kind, such as plan, and which one, such as aurora/flex.
type Subject struct {
	Kind string `json:"kind"`
	Name string `json:"name,omitzero"`
}

func (s Subject) String() string { return strings.TrimSpace(s.Kind + " " + s.Name) }

// Change is one record that a file adds or amends.
type Change struct {
	Action Action `json:"action"`
	Subject
	Details string `json:"details,omitzero"`
}

func (a *applier) note(action Action, subject Subject, details string) {
	a.Changes = append(a.Changes, Change{action, subject, details})
}

// difference lists the keys in which two records differ, as they are written in the file.
func difference(before, after any) string {
	was, now := flatten(before), flatten(after)
	var parts []string
	for _, key := range keys.Union(was, now) {
		if was[key] != now[key] {
			parts = append(parts, fmt.Sprintf("%s: %s → %s", key, cmp.Or(was[key], "none"), cmp.Or(now[key], "none")))
		}
	}
	return strings.Join(parts, "; ")
}

func flatten(record any) map[string]string {
	flat := map[string]string{}
	var walk func(path string, value json.RawMessage)
	walk = func(path string, value json.RawMessage) {
		var fields map[string]json.RawMessage
		if json.Unmarshal(value, &fields) != nil {
			var text string
			if json.Unmarshal(value, &text) != nil {
				text = string(value)
			}
			flat[path[1:]] = text
		}
		for key, inner := range fields {
			walk(path+"."+key, inner)
		}
	}
	if encoded, err := json.Marshal(record); err == nil {
		walk("", encoded)
	}
	return flat
}
