package exchange

import (
	"context"
	"time"

	"tronco/internal/value/fault"
)

// A heavy request waits this long for its turn.
const slotPatience = time.Minute

// Slots bounds how many requests of a kind run at once. Each has a T to itself, which a later one gets as it was left.
type Slots[T any] chan *T

// NewSlots returns so many free slots.
func NewSlots[T any](count int) Slots[T] {
	s := make(Slots[T], count)
	for range count {
		s <- new(T)
	}
	return s
}

// Take waits for a slot, which must be given back.
func (s Slots[T]) Take(ctx context.Context) (*T, error) {
	select {
	case slot := <-s:
		return slot, nil
	case <-time.After(slotPatience):
		return nil, fault.Throttled.New("%d requests like this one are running; try again later", cap(s))
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// Give frees a slot.
func (s Slots[T]) Give(slot *T) { s <- slot }
