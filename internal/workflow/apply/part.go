package apply

import (
	"bytes"
	"context"
	"encoding/json"
	"slices"

	"go.yaml.in/yaml/v3"

	"tronco/internal/domain/identity"
	"tronco/internal/domain/tenancy"
	"tronco/internal/platform/database"
)

// Part is a place in a setup file, such as one customer of one reseller. The API changes the setup a part at a time.
type Part struct {
	Need identity.Permission
	// Path leads to the part from the top of the file. With none, the part is the whole file.
	Path []Level
}

// Level is a key of the file. Where the key has a list, NameKey and Name pick one entry of it.
type Level struct{ Key, NameKey, Name string }

// Put is Apply for a value whose JSON is the part.
func (p Part) Put(ctx context.Context, db *database.DB, actor identity.Actor, value any, options Options) (*Result, error) {
	encoded, err := json.Marshal(value)
	if err != nil {
		return nil, err
	}
	return p.Apply(ctx, db, actor, bytes.NewReader(encoded), options)
}

// reseller returns the one reseller that must be stored for the part to have a place, or zero.
func (p Part) reseller(ctx context.Context, tx *database.DB, actor identity.Actor) (int32, error) {
	if len(p.Path) > 1 {
		return tenancy.ResellerID(ctx, tx, p.Path[0].Name)
	}
	return actor.ResellerID, nil
}

// wrap puts a part in its place in an otherwise empty file. It also returns the entries on the way there.
func (p Part) wrap(node *yaml.Node) (file *yaml.Node, above map[*yaml.Node]bool) {
	text := func(value string) *yaml.Node { return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: value} }
	above = map[*yaml.Node]bool{}
	for _, level := range slices.Backward(p.Path) {
		if level.NameKey != "" {
			// A body that repeats its name is welcome. One with another name has the key twice, which is a fault.
			if own := child(node, level.NameKey); node.Kind == yaml.MappingNode && (own == nil || own.Value != level.Name) {
				node.Content = append([]*yaml.Node{text(level.NameKey), text(level.Name)}, node.Content...)
			}
			node = &yaml.Node{Kind: yaml.SequenceNode, Content: []*yaml.Node{node}}
		}
		node = &yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{text(level.Key), node}}
		above[node] = true
	}
	return node, above
}
