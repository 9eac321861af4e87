package customers

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"tronco/internal/domain/customers/store"
	"tronco/internal/platform/database"
)

var (
	accents     = regexp.MustCompile(`\pM`)
	notInACode  = regexp.MustCompile(`[^a-z0-9]+`)
	companyForm = regexp.MustCompile(`-(ltda|s-a|me|epp|eireli)$`)
)

// CodeFrom makes a code of a name: Clínica Ipê Ltda. gives clinica-ipe.
func CodeFrom(name string) string {
	plain := notInACode.ReplaceAllString(strings.ToLower(accents.ReplaceAllString(norm.NFD.String(name), "")), "-")
	return cmp.Or(companyForm.ReplaceAllString(strings.Trim(plain, "-"), ""), "1")
}

// FreeCode is CodeFrom for a new subscription, with a number after it if that is taken. The transaction must have locked the books.
func FreeCode(ctx context.Context, tx *database.DB, resellerID int32, name string) (string, error) {
	const longest = 40
	start := CodeFrom(name)
	start = strings.TrimRight(start[:min(longest, len(start))], "-")
	taken, err := store.New(tx).CodesLike(ctx, resellerID, start)
	code := start
	for n := 2; slices.ContainsFunc(taken, func(other string) bool { return strings.EqualFold(other, code) }); n++ {
		code = fmt.Sprint(start, "-", n)
	}
	return code, err
}
