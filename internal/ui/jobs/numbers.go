package jobs

import (
	"time"

	"tronco/internal/domain/numbers"
)

func (s Services) numberChores() []chore {
	return []chore{
		{"free_numbers", 30 * time.Second, s.inTransaction(numbers.CatchUp)},
		{"purge_attachments", time.Hour, s.inTransaction(numbers.Purge)},
	}
}
