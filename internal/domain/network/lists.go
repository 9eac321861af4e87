package network

import (
	"fmt"
	"strings"

	"tronco/internal/domain/identity"
	"tronco/internal/platform/listing"
)

// Reach returns what an actor sees of the network today, as SQL for a list: its members, and its brokers. Both are empty for one who sees all.
func Reach(actor identity.Actor) (members, brokers string) {
	if actor.Can(identity.ReadNetwork) {
		return "", ""
	}
	of := fmt.Sprintf("(%d, %d, TODAY))", actor.ResellerID, actor.UserID)
	return "(SELECT network.at_or_below" + of, "(SELECT network.brokers_of" + of
}

func names[T ~string](all []T) []string {
	texts := make([]string, len(all))
	for i, name := range all {
		texts[i] = string(name)
	}
	return texts
}

// ListedEntry is an entry as lists show it.
type ListedEntry struct {
	Reseller string `json:"reseller" sql:"r.slug"`
	Kind     Kind   `json:"kind" sql:"t.kind" enum:"members,teams,brokers,companies,persons,institutions,accounts,bank_users"`
	Entry
	ID int32 `json:"-" sql:"t.id"`
}

// Entries lists them by code. Those who do not see the whole network see the members and the brokers in their reach.
var Entries = identity.List[ListedEntry]{
	Need: identity.ReadProposals,
	List: listing.List[ListedEntry]{
		From: "network.entries t LEFT JOIN tenancy.resellers r ON r.id = t.reseller_id", Key: []string{"t.reseller_id", "t.kind", "t.code"},
		Filters: []listing.Filter{
			identity.OfReseller, {Name: "kind", Where: "t.kind = ?", Fixes: "t.kind", Choices: append(names(OwnKinds), string(Members))},
			listing.Equal("code", "t.code", "As it is stored: in small letters or, for a CPF or CNPJ, without punctuation.", nil), listing.Search("t.code || ' ' || t.name", "Part of a code or a name."),
		},
	},
	Narrow: func(actor identity.Actor) string {
		members, brokers := Reach(actor)
		if members == "" {
			return ""
		}
		return fmt.Sprintf("t.kind = 'members' AND t.id IN %s OR t.kind = 'brokers' AND t.id IN %s", members, brokers)
	},
}

// Row is a stored fact.
type Row struct {
	Reseller string `json:"reseller" sql:"r.slug"`
	Table    Table  `json:"table" sql:"t.table_name"`
	ID       int32  `json:"id" sql:"t.id" doc:"Unique within its table."`
	Fact
	SourceID int32 `json:"transferred_from,omitzero" sql:"coalesce((SELECT source_id FROM network.transfers WHERE reseller_id = t.reseller_id AND table_name = t.table_name AND target_id = t.id), 0)" doc:"The row that a transfer closed to open this one."`
	TargetID int32 `json:"transferred_to,omitzero" sql:"coalesce((SELECT target_id FROM network.transfers WHERE reseller_id = t.reseller_id AND table_name = t.table_name AND source_id = t.id), 0)"`
}

// about is a filter on the rows that name an entry, in any of their fields.
func about(kind Kind) listing.Filter {
	id := fmt.Sprintf("(SELECT id FROM network.%s WHERE reseller_id = platform.reseller_id() AND code = ?)", kind)
	if kind == Members {
		id = "(SELECT id FROM identity.users WHERE reseller_id = platform.reseller_id() AND email = ?)"
	}
	// No index serves an OR, so an edge, which alone has two fields of a kind, is looked up by each in turn.
	var ends []string
	where := ""
	for _, ref := range new(Link).Refs() {
		if ref.Kind == kind && Hierarchies.Has(ref.Field) {
			ends = append(ends, fmt.Sprintf("SELECT id FROM network.team_hierarchies WHERE reseller_id = platform.reseller_id() AND %s_id = %s", ref.Field, id))
		}
		if ref.Kind == kind && where == "" {
			where = "t." + ref.Field + "_id = " + id
		}
	}
	if ends != nil {
		where = fmt.Sprintf("CASE t.table_name WHEN '%s' THEN t.id = ANY (ARRAY(%s)) ELSE %s END", Hierarchies, strings.Join(ends, " UNION ALL "), where)
	}
	return listing.Filter{
		Name: string(kind), Doc: "The code of one, to list the rows that name it.", Needs: identity.OfReseller.Name, Where: where,
		Parse: func(code string) (any, error) { return kind.Tidy(code), nil },
	}
}

// Rows lists the rows of all eleven tables, the latest to be written first.
var Rows = identity.List[Row]{
	Need: identity.ReadProposals,
	List: listing.List[Row]{
		From: "network.rows t LEFT JOIN tenancy.resellers r ON r.id = t.reseller_id", Key: []string{"t.reseller_id", "t.table_name", "t.id"}, NewestFirst: true,
		Filters: []listing.Filter{
			identity.OfReseller, {Name: "table", Where: "t.table_name = ?", Fixes: "t.table_name", Choices: names(Tables)}, listing.Equal("id", "t.id", "", listing.Int32),
			{Name: "on", Doc: "A day on which the row holds.", Where: "t.valid_from <= ?::date AND coalesce(t.valid_until, 'infinity') > ?::date", Parse: listing.Day},
			{Name: "since", Doc: "A day on or after which the row holds.", Where: "coalesce(t.valid_until, 'infinity') > ?::date", Parse: listing.Day},
			about(Members), about(Teams), about(Brokers), about(Companies), about(Persons), about(Institutions), about(Accounts), about(BankUsers),
		},
	},
	Narrow: func(actor identity.Actor) string {
		members, brokers := Reach(actor)
		if members == "" {
			return ""
		}
		// Of a broker's holders and logins outside the reach only today's are shown, since the others tell of colleagues' careers.
		return fmt.Sprintf("coalesce(t.member_id, t.subordinate_id) IN %s OR t.broker_id IN %s AND (t.member_id IS NULL OR daterange(t.valid_from, t.valid_until) @> TODAY)", members, brokers)
	},
}
