package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"maps"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"
)

type timedList struct {
	path, who   string
	rows        int
	first, last time.Duration
}

// timeLists times the first and the last page of every list in the OpenAPI document, and the month's export.
func (s *service) timeLists(ctx context.Context) error {
	log.Print("paging through every list")
	busiest := strings.Fields(s.sql(ctx, `SELECT r.slug || ' ' || c.document FROM rating.usage_records u
		JOIN customers.subscriptions s ON s.id = u.subscription_id JOIN customers.customers c ON c.id = s.customer_id JOIN tenancy.resellers r ON r.id = 1
		WHERE u.reseller_id = 1 AND c.kind = 'end_customer' GROUP BY 1 ORDER BY count(DISTINCT s.id) DESC, sum(u.calls) DESC LIMIT 1`))
	if s.err != nil {
		return s.err
	}
	tokens := map[string]string{}
	for who, flags := range map[string][]string{"carrier": nil, "reseller": {"--reseller", busiest[0]}, "customer": {"--reseller", busiest[0], "--customer", busiest[1]}} {
		s.run(ctx, append([]string{"user", "create", who + "@example.com"}, flags...)...)
		tokens[who] = s.run(ctx, append([]string{"token", "create", "--user", who + "@example.com"}, flags[:min(2, len(flags))]...)...)
	}
	return s.serving(ctx, func() error {
		paths, err := s.listPaths(ctx)
		if err != nil {
			return err
		}
		var timed []timedList
		for _, path := range paths {
			for who, token := range tokens {
				list := timedList{path: strings.Replace(path, "{reseller}", busiest[0], 1), who: who}
				if err := s.timeList(ctx, token, &list); err == nil {
					timed = append(timed, list)
				} else if !errors.Is(err, errForbidden) {
					return err
				}
			}
		}
		slices.SortFunc(timed, func(a, b timedList) int { return cmp.Compare(max(b.first, b.last), max(a.first, a.last)) })
		var text strings.Builder
		text.WriteString("\nA page of 100, slowest first\tAs\tRows\tFirst, ms\tLast, ms\t\n")
		for _, l := range timed {
			fmt.Fprintf(&text, "%s\t%s\t%d\t%.1f\t%.1f\t\n", l.path, l.who, l.rows, milliseconds(l.first), milliseconds(l.last))
		}
		if err := printTable(text.String()); err != nil {
			return err
		}
		return s.timeExports(ctx, tokens["carrier"])
	})
}

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }

func (s *service) sql(ctx context.Context, statement string) string {
	return s.client(ctx, &step{}, "psql", "-XAtq", "-v", "ON_ERROR_STOP=1", "-d", "copy", "-c", statement)
}

func (s *service) get(ctx context.Context, path, token string, into any) (time.Duration, error) {
	var content []byte
	took, err := s.request(ctx, http.MethodGet, path, token, "", nil, func(reply io.Reader) (err error) {
		content, err = io.ReadAll(reply)
		return err
	})
	if err != nil {
		return 0, err
	}
	return took, json.Unmarshal(content, into)
}

func (s *service) listPaths(ctx context.Context) ([]string, error) {
	var document struct {
		Paths map[string]struct{ Get struct{ OperationID string } }
	}
	_, err := s.get(ctx, "/api/v1/openapi.json", "", &document)
	return slices.DeleteFunc(slices.Sorted(maps.Keys(document.Paths)), func(path string) bool {
		return !strings.HasPrefix(document.Paths[path].Get.OperationID, "list-")
	}), err
}

type page struct {
	Items []struct{}
	Next  string `json:"next_cursor"`
}

// walk pages from a cursor to the end. It returns the cursor of the last page that is full, or else the one it was given.
func (s *service) walk(ctx context.Context, path, token, cursor string, limit int) (lastFull string, rows int, err error) {
	for lastFull = cursor; ; {
		var p page
		if _, err := s.get(ctx, fmt.Sprintf("%s?limit=%d&cursor=%s", path, limit, cursor), token, &p); err != nil {
			return "", 0, err
		}
		if rows += len(p.Items); len(p.Items) == limit {
			lastFull = cursor
		}
		if cursor = p.Next; cursor == "" {
			return lastFull, rows, nil
		}
	}
}

func (s *service) timeList(ctx context.Context, token string, list *timedList) error {
	var whole page
	if _, err := s.get(ctx, list.path, token, &whole); err != nil {
		return err
	}
	last := list.path
	if list.rows = len(whole.Items); whole.Next != "" {
		cursor, rows, err := s.walk(ctx, list.path, token, "", 1000)
		if err != nil {
			return err
		}
		if cursor, _, err = s.walk(ctx, list.path, token, cursor, 100); err != nil {
			return err
		}
		list.rows, last = rows, list.path+"?cursor="+cursor
	}
	var firsts, lasts []time.Duration
	for range 15 {
		first, firstErr := s.get(ctx, list.path, token, &page{})
		took, err := s.get(ctx, last, token, &page{})
		if err := cmp.Or(firstErr, err); err != nil {
			return err
		}
		firsts, lasts = append(firsts, first), append(lasts, took)
	}
	list.first, list.last = median(firsts), median(lasts)
	return nil
}

var peakMemory = regexp.MustCompile(`VmHWM:\s*(\d+)`)

func (s *service) timeExports(ctx context.Context, token string) error {
	var text strings.Builder
	text.WriteString("\nThe month's calls exported as\tSeconds\tServer's peak kB\t\n")
	for _, format := range []string{"csv", "xlsx"} {
		took, err := s.request(ctx, http.MethodGet, "/api/v1/exports/calls?month="+s.month.String()+"&format="+format, token, "", nil, discard)
		if err != nil {
			return err
		}
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", s.pid)) // only Linux says
		fmt.Fprintf(&text, "%s\t%.1f\t%s\t\n", format, took.Seconds(), peakMemory.ReplaceAll(peakMemory.Find(status), []byte("$1")))
	}
	return printTable(text.String())
}
