package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"tronco/internal/ui/web"
	"tronco/internal/workflow/demo"
)

// timePages times every page of the three portals, with the month loaded and the two before it closed.
func timePages(ctx context.Context, dir string, size demo.Size) error {
	s, err := newService(ctx, dir, size, 2)
	if err != nil {
		return err
	}
	log.Print("opening every page")
	s.copyDatabase(ctx)
	s.loadMonths(ctx)
	err = s.serving(ctx, func() error {
		scene, err := s.newScene(ctx)
		if err != nil {
			return err
		}
		return scene.time(ctx)
	})
	return errors.Join(err, s.server.Close())
}

// timedPage is one request, made several times.
type timedPage struct {
	portal, pattern string
	// form is nil for a GET.
	form       url.Values
	requests   []string
	millis     float64
	statements int
}

// previews are the forms whose answer works something out, and changes nothing.
var previews = []timedPage{
	{portal: "reseller", pattern: "/new-proposal", form: url.Values{"_live": {"yes"}, "lead.name": {"A"}, "plan": {"escritorio"}, "payment": {"postpaid"}, "use.mobile_minutes": {"500"}}},
	{portal: "reseller", pattern: "/new-plan", form: url.Values{"_live": {"yes"}, "name": {"A"}, "kind": {"commitment"}, "tier": {"T1"}, "commitment_cents": {"50"}}},
	{portal: "reseller", pattern: "/subscriptions/{subscription}/channels", form: url.Values{"quantity": {"50"}, "from": {time.Now().Format(time.DateOnly)}}},
	{portal: "reseller", pattern: "/plans/{plan}/move", form: url.Values{"from": {time.Now().AddDate(0, 2, 0).Format(time.DateOnly)}}},
	{portal: "carrier", pattern: "/resellers/{reseller}/subscriptions/{subscription}/adjust", form: url.Values{"direction": {"give"}, "amount_cents": {"5"}, "reason": {"A"}}},
}

// PDFs have a measure of their own, and a note has files only from a provider.
var printed = regexp.MustCompile(`/(pdf|\{format\})$`)

func (s *scene) time(ctx context.Context) error {
	pages := []timedPage{{portal: "visitor", pattern: "/login"}, {portal: "lead", pattern: "/p/{proposal}"}}
	for portal, patterns := range web.Patterns() {
		for _, pattern := range patterns {
			if path, found := strings.CutPrefix(pattern, "GET "); found && !printed.MatchString(path) {
				pages = append(pages, timedPage{portal: portal, pattern: path})
			}
		}
	}
	pages = append(pages, previews...)
	// Each pass takes in every page, so that a busy moment of the machine falls on all alike.
	for range 15 {
		for i := range pages {
			p := &pages[i]
			id, err := s.open(ctx, p.portal, p.pattern, p.form, http.StatusOK)
			if err != nil {
				return err
			}
			p.requests = append(p.requests, id)
		}
	}
	query, err := s.indexedQuery(ctx)
	if err := cmp.Or(err, s.readLog(pages)); err != nil {
		return err
	}
	login, posts := pages[0].millis, pages[len(pages)-len(previews):]
	pages = pages[1 : len(pages)-len(previews)]
	slices.SortFunc(pages, func(a, b timedPage) int { return cmp.Compare(b.millis, a.millis) })
	var text strings.Builder
	list := func(title string, pages []timedPage) {
		fmt.Fprintf(&text, "\n%s\tAs\tServer's ms\tTimes the yardstick\tStatements\t\n", title)
		for _, p := range pages {
			fmt.Fprintf(&text, "%s\t%s\t%.2f\t%.1f\t%d\t\n", p.pattern, p.portal, p.millis, p.millis/(login+query), p.statements)
		}
	}
	list("Pages, slowest first", pages)
	list("Previews", posts)
	fmt.Fprintf(&text, "\nThe yardstick is the login page, %.2f ms, and one indexed query, %.2f ms. All %d pages within ten times it: %s\n",
		login, query, len(pages), verdict(pages[0].millis <= 10*(login+query)))
	return printTable(text.String())
}

// readLog gives each page the median of the times that the server logged for it.
func (s *scene) readLog(pages []timedPage) error {
	type entry struct {
		ID                 string `json:"request_id"`
		Micros, Statements int
	}
	logged, err := os.ReadFile(filepath.Join(s.dir, "serve.log"))
	entries := map[string]entry{}
	for line := range strings.Lines(string(logged)) {
		var e entry
		err = errors.Join(err, json.Unmarshal([]byte(line), &e))
		entries[e.ID] = e
	}
	for i, p := range pages {
		var micros []int
		for _, id := range p.requests {
			micros, pages[i].statements = append(micros, entries[id].Micros), entries[id].Statements
		}
		pages[i].millis = float64(median(micros)) / 1000
	}
	return err
}

var meanLatency = regexp.MustCompile(`latency average = ([\d.]+) ms`)

// indexedQuery returns the milliseconds of pgbench's look-up by primary key, from one client.
func (s *scene) indexedQuery(ctx context.Context) (float64, error) {
	s.client(ctx, &step{}, "pgbench", "-i", "-q", "-s", "10")
	found := meanLatency.FindStringSubmatch(s.client(ctx, &step{}, "pgbench", "-S", "-T", "3"))
	if found == nil {
		return 0, cmp.Or(s.err, errors.New("pgbench gave no latency"))
	}
	return strconv.ParseFloat(found[1], 64)
}
