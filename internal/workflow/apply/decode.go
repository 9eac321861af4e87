package apply

import (
	"bytes"
	"encoding"
	"errors"
	"fmt"
	"io"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/unicode/norm"

	"tronco/internal/value/fault"
	"tronco/internal/value/money"
)

// MaxFileBytes bounds a setup file. Fifty thousand subscriptions take about a third of it.
const MaxFileBytes = 64 << 20

// parse reads YAML, of which JSON is a part. An error means that not even the syntax could be read.
func parse(input io.Reader) (root *yaml.Node, size int, err error) {
	content, err := io.ReadAll(io.LimitReader(input, MaxFileBytes+1))
	if err != nil {
		return nil, 0, err
	}
	if len(content) > MaxFileBytes {
		return nil, 0, fault.New("", "the file is over the limit of %d MiB; apply it in parts", MaxFileBytes>>20)
	}
	var document, second yaml.Node
	parser := yaml.NewDecoder(bytes.NewReader(content))
	switch err := parser.Decode(&document); {
	case errors.Is(err, io.EOF):
		return nil, 0, fault.New("", "the file is empty")
	case err != nil && !utf8.Valid(content):
		before, _, _ := bytes.Cut(bytes.ToValidUTF8(content, []byte{0}), []byte{0})
		return nil, 0, fault.List{{Line: 1 + bytes.Count(before, []byte("\n")), Message: "this is not UTF-8 text; save the file as UTF-8"}}
	case err != nil:
		return nil, 0, fault.New("", "%s (the file must be YAML or JSON, indented with spaces)", strings.TrimPrefix(err.Error(), "yaml: "))
	}
	if err := parser.Decode(&second); !errors.Is(err, io.EOF) && (err != nil || !isNull(second.Content[0])) {
		return nil, 0, fault.List{{Line: second.Line, Message: "the file goes on after its first document; remove the --- between them"}}
	}
	return document.Content[0], len(content), nil
}

func decodeFile(root *yaml.Node, size int, found *faults) (*File, error) {
	// Aliases repeat what they name. This leaves room for that, and none for a few lines that expand without end.
	d := decoder{faults: found, budget: 1_000_000 + 2*size}
	file := &File{}
	d.decode(faultKey{}, root, reflect.ValueOf(file).Elem())
	if d.budget < 0 {
		return nil, fault.New("", "the file's aliases expand to too many values")
	}
	return file, nil
}

// overlay sets the fields of record for which the entry has a key. The others keep their values.
func overlay[T any](record T, entry Place) T {
	d := decoder{faults: &faults{}, budget: MaxFileBytes} // parse has already reported the entry's faults
	d.decode(faultKey{}, entry.node, reflect.ValueOf(&record).Elem())
	return record
}

// decoder fills values from nodes. Unlike the YAML library's, it goes on after a fault, words it for
// the person who wrote the file, and lets each entry remember its place for the faults found later.
type decoder struct {
	*faults
	budget int
}

func (d *decoder) decode(at faultKey, node *yaml.Node, into reflect.Value) {
	if d.budget--; d.budget < 0 || node == nil {
		return
	}
	node = resolve(node)
	expect := func(kind yaml.Kind, what string) bool {
		if node.Kind != kind {
			d.addAt(at, node.Line, "must be "+what)
		}
		return node.Kind == kind
	}
	_, isText := into.Addr().Interface().(encoding.TextUnmarshaler)
	switch kind := into.Kind(); {
	case isNull(node):
		into.SetZero()
	case kind == reflect.Pointer:
		into.Set(reflect.New(into.Type().Elem()))
		d.decode(at, node, into.Elem())
	case isText || kind != reflect.Struct && kind != reflect.Slice && kind != reflect.Map:
		if expect(yaml.ScalarNode, "a single value") {
			if err := setScalar(into, plainText(node.Value)); err != nil {
				d.addAt(at, node.Line, err.Error())
			}
		}
	case kind == reflect.Slice:
		if into.SetZero(); expect(yaml.SequenceNode, "a list") {
			d.decodeList(at, node, into)
		}
	case !expect(yaml.MappingNode, "a set of keys and values"):
	case kind == reflect.Map:
		d.decodeMap(node, into)
	default:
		d.decodeEntry(node, into)
	}
}

func (d *decoder) decodeList(at faultKey, node *yaml.Node, into reflect.Value) {
	for _, item := range node.Content {
		value := reflect.New(into.Type().Elem()).Elem()
		if isNull(resolve(item)) {
			d.addAt(faultKey{item, at.key}, item.Line, "has an empty item")
			continue
		}
		if d.decode(faultKey{item, at.key}, item, value); d.budget < 0 {
			return
		}
		if value.Kind() != reflect.Struct || resolve(item).Kind == yaml.MappingNode {
			into.Set(reflect.Append(into, value))
		}
	}
}

func (d *decoder) decodeMap(node *yaml.Node, into reflect.Value) {
	into.SetZero()
	for _, pair := range pairs(node, 0) {
		if into.IsNil() {
			into.Set(reflect.MakeMap(into.Type()))
		}
		value := reflect.New(into.Type().Elem()).Elem()
		d.decode(faultKey{node, pair.key}, pair.value, value)
		into.SetMapIndex(reflect.ValueOf(pair.key), value)
	}
}

func (d *decoder) decodeEntry(node *yaml.Node, into reflect.Value) {
	if entry, ok := into.Addr().Interface().(interface{ setPlace(*yaml.Node) }); ok {
		entry.setPlace(node)
	}
	fields := fieldsOf(into.Type())
	given := map[string]*yaml.Node{}
	for _, pair := range pairs(node, 0) {
		at := faultKey{node, pair.key}
		field, known := fields[pair.key]
		switch d.budget--; {
		case given[pair.key] != nil && pair.merged:
		case given[pair.key] != nil:
			d.addAt(at, pair.line, "is given twice")
		case !known:
			d.addAt(at, pair.line, "is not a known key; here the keys are "+strings.Join(slices.Sorted(maps.Keys(fields)), ", "))
		default:
			given[pair.key] = pair.value
			d.decode(at, pair.value, into.FieldByIndex(field.index))
		}
	}
	var missing []string
	for key, field := range fields {
		if field.required && (given[key] == nil || isNull(given[key])) {
			missing = append(missing, key)
		}
	}
	for _, key := range slices.Sorted(slices.Values(missing)) {
		d.addAt(faultKey{node, key}, node.Line, "is required")
	}
}

func setScalar(into reflect.Value, text string) (err error) {
	switch value := into.Addr().Interface().(type) {
	case encoding.TextUnmarshaler:
		return value.UnmarshalText([]byte(text))
	case *money.Cents:
		*value, err = money.ParseCents(text)
		return err
	case *string:
		*value = text
	case *bool:
		if *value, err = strconv.ParseBool(text); err != nil {
			return fmt.Errorf("%q is neither true nor false", text)
		}
	case *int32:
		number, err := strconv.ParseInt(text, 10, 32)
		if err != nil {
			return fmt.Errorf("%q is not a whole number of a sensible size", text)
		}
		*value = int32(number)
	default: // one of a fixed set of words
		into.SetString(strings.ToLower(text))
	}
	return nil
}

func plainText(text string) string {
	return norm.NFC.String(strings.TrimSpace(strings.ReplaceAll(text, "\u00a0", " ")))
}

func isNull(node *yaml.Node) bool { return node.Kind == yaml.ScalarNode && node.ShortTag() == "!!null" }

func resolve(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

type pair struct {
	key    string
	line   int
	value  *yaml.Node
	merged bool
}

// How deep merges go, and how many mappings one may merge. Past these, << is an unknown key.
const (
	maxMergeDepth = 3
	maxMerged     = 8
)

// pairs returns a mapping's own keys, and then those that it merges with <<.
func pairs(node *yaml.Node, depth int) (own []pair) {
	if node.Kind != yaml.MappingNode {
		return nil
	}
	var merged []*yaml.Node
	for i := 0; i+1 < len(node.Content); i += 2 {
		key, value := node.Content[i], resolve(node.Content[i+1])
		sources := []*yaml.Node{value}
		if value.Kind == yaml.SequenceNode {
			sources = value.Content
		}
		if key.Value == "<<" && depth < maxMergeDepth && len(merged)+len(sources) <= maxMerged {
			merged = append(merged, sources...)
			continue
		}
		own = append(own, pair{key: plainText(key.Value), line: key.Line, value: value, merged: depth > 0})
	}
	for _, source := range merged {
		own = append(own, pairs(resolve(source), depth+1)...)
	}
	return own
}

type field struct {
	index    []int
	required bool
}

var knownFields sync.Map // of reflect.Type to map[string]field

// fieldsOf returns a struct's fields by their JSON names, with those of the structs that it embeds.
func fieldsOf(entry reflect.Type) map[string]field {
	cached, _ := knownFields.Load(entry)
	if fields, ok := cached.(map[string]field); ok {
		return fields
	}
	fields := map[string]field{}
	for i := range entry.NumField() {
		switch name, options, _ := strings.Cut(entry.Field(i).Tag.Get("json"), ","); {
		case name == "-":
		case entry.Field(i).Anonymous:
			for key, inner := range fieldsOf(entry.Field(i).Type) {
				fields[key] = field{index: append([]int{i}, inner.index...), required: inner.required}
			}
		default:
			fields[name] = field{index: []int{i}, required: options != "omitzero"}
		}
	}
	knownFields.Store(entry, fields)
	return fields
}
