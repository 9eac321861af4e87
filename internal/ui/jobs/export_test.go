package jobs

import (
	"context"
	"slices"
)

// Chores returns each chore by its name, for a test that keeps the clock itself.
func (s Services) Chores() map[string]func(context.Context) error {
	named := map[string]func(context.Context) error{}
	for _, c := range slices.Concat(s.chores(), s.providerChores()) {
		named[c.name] = c.run
	}
	return named
}
