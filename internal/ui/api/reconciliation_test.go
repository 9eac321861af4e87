package api_test

import (
	"fmt"

	. "tronco/internal/app/apptest"
)

// The scene's source has no database, since a pull each minute would change rows under the walks. So nothing can be pulled.
func (s *scene) reconciliationRecords(_, _ Client) records {
	run := JSON[struct{ ID any }](s.Tronco, "cdr", "reconcile", "--source", "pulse", "--from", "2026-09-15")
	s.Eventually("the nightly run", func() bool {
		return s.SQL("SELECT bool_and(status = 'done') FROM rating.reconciliation_runs WHERE nightly") == "t"
	})
	return records{
		pageNames: values{"run": fmt.Sprint(run.ID), "date": "2026-09-15"},
		bodies:    values{"reconcile-calls.source": `"pulse"`, "pull-calls.source": `"pulse"`},
		unmet:     []string{"pull-calls", "POST /sources/{source}/pull"},
	}
}
