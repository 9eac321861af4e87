package customers

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"tronco/internal/domain/customers/store"
	"tronco/internal/platform/database"
	"tronco/internal/value/fault"
	"tronco/internal/value/taxid"
)

// Ref is the key of a subscription. With no SubscriptionID it stands for the reseller's own account with the carrier.
type Ref struct {
	ResellerID     int32 `json:"reseller_id"`
	SubscriptionID int32 `json:"subscription_id"`
}

// Compare gives the one order in which everyone takes locks.
func (r Ref) Compare(other Ref) int {
	return cmp.Or(cmp.Compare(r.ResellerID, other.ResellerID), cmp.Compare(r.SubscriptionID, other.SubscriptionID))
}

// Distinct returns the refs in order, each once.
func Distinct(refs []Ref) []Ref {
	return slices.Compact(slices.SortedFunc(slices.Values(refs), Ref.Compare))
}

// Columns splits refs into the two arrays that queries take.
func Columns(refs []Ref) (resellers, subscriptions []int32) {
	resellers, subscriptions = make([]int32, len(refs)), make([]int32, len(refs))
	for i, ref := range refs {
		resellers[i], subscriptions[i] = ref.ResellerID, ref.SubscriptionID
	}
	return resellers, subscriptions
}

// Lock makes the transaction the only one that posts calls or money to these accounts, and notes that they change.
func Lock(ctx context.Context, tx *database.DB, refs []Ref) error {
	refs = Distinct(refs)
	var resellersOwn []int32
	for _, ref := range refs {
		if ref.SubscriptionID == 0 {
			resellersOwn = append(resellersOwn, ref.ResellerID)
		}
	}
	if len(resellersOwn) > 0 {
		if err := store.New(tx).LockResellers(ctx, resellersOwn); err != nil {
			return err
		}
	}
	resellers, subscriptions := Columns(refs)
	if err := store.New(tx).LockSubscriptions(ctx, resellers, subscriptions); err != nil {
		return err
	}
	return store.New(tx).NoteChanged(ctx, resellers, subscriptions)
}

// Name is how people call an account: a reseller's slug, and a subscription's code unless it is the reseller's own.
type Name struct {
	Reseller     string `json:"reseller"`
	Subscription string `json:"subscription,omitzero"`
}

// ParseName reads aurora/padaria, or aurora.
func ParseName(text string) Name {
	reseller, subscription, _ := strings.Cut(text, "/")
	return Name{reseller, subscription}
}

func (n Name) String() string {
	if n.Subscription == "" {
		return n.Reseller
	}
	return n.Reseller + "/" + n.Subscription
}

// Compare puts names in alphabetical order.
func (n Name) Compare(other Name) int {
	return cmp.Or(cmp.Compare(n.Reseller, other.Reseller), cmp.Compare(n.Subscription, other.Subscription))
}

func (n Name) folded() Name {
	return Name{strings.ToLower(n.Reseller), strings.ToLower(n.Subscription)}
}

// Payer is whose account it is.
type Payer struct {
	Name
	LegalName string
	Document  taxid.ID
}

// Directory goes between accounts' keys and their names.
type Directory struct {
	payers map[Ref]Payer
	named  map[Name][]Ref // by folded name
}

// LoadDirectory returns the directory of the accounts that the transaction may see.
func LoadDirectory(ctx context.Context, tx *database.DB) (*Directory, error) {
	rows, err := store.New(tx).Directory(ctx)
	directory := &Directory{payers: make(map[Ref]Payer, len(rows)), named: make(map[Name][]Ref, len(rows))}
	for _, row := range rows {
		ref, name := Ref{row.ResellerID, row.SubscriptionID}, Name{row.Slug, row.Code}
		directory.payers[ref] = Payer{Name: name, LegalName: row.LegalName, Document: row.Document}
		if row.Live {
			directory.named[name.folded()] = append(directory.named[name.folded()], ref)
		}
	}
	return directory, err
}

// Payer returns whose account ref is.
func (d *Directory) Payer(ref Ref) Payer { return d.payers[ref] }

// Find returns the account with a name. Letter case matters only between codes that differ in nothing else.
func (d *Directory) Find(name Name) (Ref, error) {
	candidates := d.named[name.folded()]
	for _, ref := range candidates {
		if len(candidates) == 1 || d.payers[ref].Subscription == name.Subscription {
			return ref, nil
		}
	}
	return Ref{}, name.notFound(len(d.named[Name{Reseller: name.Reseller}.folded()]) > 0)
}

// Find is Directory.Find for a single name, without loading the directory. It also returns the name as it is stored.
func Find(ctx context.Context, tx *database.DB, name Name) (Ref, Name, error) {
	rows, err := store.New(tx).AccountsNamed(ctx, name.Subscription, name.Reseller)
	for _, row := range rows {
		if row.Code == name.Subscription || len(rows) == 1 && row.SubscriptionID != 0 {
			return Ref{row.ResellerID, row.SubscriptionID}, Name{strings.ToLower(name.Reseller), row.Code}, nil
		}
	}
	return Ref{}, name, cmp.Or(err, name.notFound(len(rows) > 0))
}

func (n Name) notFound(resellerExists bool) error {
	if !resellerExists {
		return fault.NotFound.New("there is no reseller %q", n.Reseller)
	}
	return fault.NotFound.New("reseller %s has no subscription %q", n.Reseller, n.Subscription)
}
