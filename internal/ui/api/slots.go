package api

import (
	"context"
	"time"

	"tronco/internal/value/fault"
)

// How many heavy requests one server process runs at once, and how long another waits for its turn.
const (
	maxImports   = 2
	maxExports   = 4
	slotPatience = time.Minute
)

// slots bounds how many requests of a kind run at once. Each has a T to itself, which a later one gets as it was left.
type slots[T any] chan *T

func newSlots[T any](count int) slots[T] {
	s := make(slots[T], count)
	for range count {
		s <- new(T)
	}
	return s
}

// take waits for a slot, which must be given back.
func (s slots[T]) take(ctx context.Context) (*T, error) {
	select {
	case slot := <-s:
		return slot, nil
	case <-time.After(slotPatience):
		return nil, fault.Throttled.New("%d requests like this one are running; try again later", cap(s))
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (s slots[T]) give(slot *T) { s <- slot }
