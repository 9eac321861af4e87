package apply

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"tronco/internal/value/fault"
)

// Place is where an entry is in the file.
type Place struct{ node *yaml.Node }

func (p *Place) setPlace(node *yaml.Node) { p.node = node }

// has reports whether the entry has a key, even with null for its value.
func (p Place) has(key string) bool { return child(p.node, key) != nil }

// within returns the place of a key's value, or of the entry if it has no such key.
func (p Place) within(key string) Place { return Place{cmp.Or(child(p.node, key), p.node)} }

// child returns the value of a key or, in a list, of a position.
func child(node *yaml.Node, name string) *yaml.Node {
	if node == nil {
		return nil
	}
	if at, err := strconv.Atoi(name); err == nil && node.Kind == yaml.SequenceNode && at < len(node.Content) {
		return resolve(node.Content[at])
	}
	for _, pair := range pairs(node, 0) {
		if pair.key == name {
			return pair.value
		}
	}
	return nil
}

// faults keeps one fault for each key, so that a value that cannot be read is not also called missing.
type faults struct {
	list fault.List
	seen map[faultKey]bool
}

type faultKey struct {
	entry *yaml.Node
	key   string
}

// add notes a fault in a field of an entry. The field may be a path such as tiers.0.code.
func (f *faults) add(at Place, field, format string, args ...any) {
	entry, line := at.node, 0
	path := strings.Split(field, ".")
	for len(path) > 1 && child(entry, path[0]) != nil {
		entry, path = child(entry, path[0]), path[1:]
	}
	if node := cmp.Or(child(entry, path[0]), entry); node != nil {
		line = node.Line
	}
	f.addAt(faultKey{entry, strings.Join(path, ".")}, line, fmt.Sprintf(format, args...))
}

func (f *faults) addAt(key faultKey, line int, message string) {
	if f.seen == nil {
		f.seen = map[faultKey]bool{}
	}
	if !f.seen[key] {
		f.seen[key] = key.key != ""
		f.list = append(f.list, fault.Fault{Line: line, Field: key.key, Message: message})
	}
}

func (f *faults) addAll(at Place, list fault.List) {
	for _, one := range list {
		f.add(at, one.Field, "%s", one.Message)
	}
}

func (f *faults) err() error { return f.list.ByLine().Err() }
