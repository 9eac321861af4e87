package api_test

import (
	"cmp"
	"encoding/json"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	. "tronco/internal/app/apptest"
	"tronco/internal/platform/dbtest"
	"tronco/internal/ui/api"
)

// This file makes a request for each route from the OpenAPI document alone, so that a new route is walked without being listed.

type schema struct {
	Ref        string `json:"$ref"`
	Type       any
	Enum       []any
	Items      *schema
	Required   []string
	Properties map[string]*schema
}

type parameter struct {
	Name, In string
	Schema   schema
}

type operation struct {
	method, path string
	OperationID  string
	Parameters   []parameter
	RequestBody  struct {
		Content map[string]struct{ Schema *schema }
	}
}

type document struct {
	OpenAPI    string
	Paths      map[string]map[string]*operation
	Components struct{ Schemas map[string]*schema }
}

func readDocument(server *Server) (d document) {
	dbtest.Must(server.Tronco, json.Unmarshal([]byte(server.Get("/openapi.json").Body), &d))
	return d
}

// operations come in an order in which none spoils a later one: reads, then writes, then removals, and logging out last.
func (d document) operations() (all []*operation) {
	for path, methods := range d.Paths {
		for method, op := range methods {
			op.method, op.path = strings.ToUpper(method), strings.TrimPrefix(path, api.Prefix)
			all = append(all, op)
		}
	}
	rank := func(op *operation) int {
		if op.OperationID == "log-out" {
			return 9
		}
		return slices.Index([]string{"GET", "POST", "PUT", "PATCH", "DELETE"}, op.method)
	}
	slices.SortFunc(all, func(a, b *operation) int { return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a.path, b.path)) })
	return all
}

// values says what to send for a parameter or a property, by its name or by operation.name. A property's is JSON.
type values map[string]string

func (v values) with(more values) values {
	all := maps.Clone(v)
	maps.Copy(all, more)
	return all
}

func (v values) of(op *operation, name string) (string, bool) {
	if value, found := v[op.OperationID+"."+name]; found {
		return value, value != ""
	}
	value, found := v[name]
	return value, found
}

var pathParameter = regexp.MustCompile(`\{(\w+)\}`)

// send makes a route's request, with the filters named, and also returns all that the request said.
func (d document) send(c Client, op *operation, params, properties values, filters ...string) (Reply, string) {
	c.Tronco.Helper()
	path := pathParameter.ReplaceAllStringFunc(op.path, func(name string) string {
		value, known := params.of(op, strings.Trim(name, "{}"))
		if !known {
			c.Tronco.Fatalf("%s: give the walk a value for %s", op.path, name)
		}
		return url.PathEscape(value)
	})
	query := url.Values{}
	for _, p := range op.Parameters {
		if value, known := params.of(op, p.Name); p.In == "query" && known && slices.Contains(filters, p.Name) {
			query.Set(p.Name, value)
		} else if p.Name == "limit" {
			query.Set(p.Name, "1000")
		}
	}
	body, given := properties[op.OperationID]
	if content := op.RequestBody.Content["application/json"]; content.Schema != nil && !given {
		body, c = d.sample(op, content.Schema, properties), c.With("Content-Type", "application/json")
	}
	request := op.method + " " + path + "?" + query.Encode()
	reply := c.Do(request, body)
	if reply.Status == 0 || reply.Status >= http.StatusInternalServerError {
		c.Tronco.Errorf("%s %s: status %d: %s", request, body, reply.Status, reply.Body)
	}
	return reply, request + body
}

// sample makes a body with the properties that are required, and those that have a value for this operation.
func (d document) sample(op *operation, s *schema, properties values) string {
	if s.Ref != "" {
		s = d.Components.Schemas[s.Ref[strings.LastIndexByte(s.Ref, '/')+1:]]
	}
	switch {
	case len(s.Enum) > 0:
		first, _ := json.Marshal(s.Enum[0])
		return string(first)
	case s.Items != nil:
		return "[" + d.sample(op, s.Items, properties) + "]"
	case s.Type == "integer":
		return "30"
	case s.Properties == nil:
		return `"text"`
	}
	var pairs []string
	for name, property := range s.Properties {
		value, known := properties.of(op, name)
		switch _, own := properties[op.OperationID+"."+name]; {
		case !own && !slices.Contains(s.Required, name):
			continue
		case !known:
			value = d.sample(op, property, properties)
		}
		pairs = append(pairs, `"`+name+`": `+value)
	}
	return "{" + strings.Join(pairs, ", ") + "}"
}
