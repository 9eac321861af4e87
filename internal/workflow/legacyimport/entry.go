package legacyimport

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
)

// entry is an entry of a setup file, with the row that it comes from.
type entry struct {
	row    *row
	values map[string]any
	lists  map[string][]*entry
}

type values = map[string]any

func (e *entry) add(list string, r *row, v values) *entry {
	child := &entry{r, v, map[string][]*entry{}}
	e.lists[list] = append(e.lists[list], child)
	return child
}

// setupFile is JSON with a line for each entry, so that the line of a fault says whose it is.
type setupFile struct {
	bytes.Buffer
	// rows has the row of each line.
	rows []*row
}

func (f *setupFile) write(e *entry) {
	own, _ := json.Marshal(e.values) // texts, numbers and days
	f.Write(bytes.TrimSuffix(own, []byte("}")))
	f.rows = append(f.rows, e.row)
	for i, list := range slices.Sorted(maps.Keys(e.lists)) {
		if i > 0 || len(e.values) > 0 {
			f.WriteString(",")
		}
		f.WriteString(`"` + list + `":[`)
		for i, child := range e.lists[list] {
			if i > 0 {
				f.WriteString(",")
			}
			f.WriteString("\n")
			f.write(child)
		}
		f.WriteString("]")
	}
	f.WriteString("}")
}
