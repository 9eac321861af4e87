package apply

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"tronco/internal/domain/identity"
	"tronco/internal/domain/network"
	"tronco/internal/value/calendar"
	"tronco/internal/value/fault"
)

// Network is a reseller's sales organisation.
type Network struct {
	Place        `json:"-"`
	Members      []Member `json:"members,omitzero" jsonschema:"Those who have no login yet are invited."`
	Teams        []Entry  `json:"teams,omitzero"`
	Brokers      []Entry  `json:"brokers,omitzero"`
	Companies    []Entry  `json:"companies,omitzero" jsonschema:"Each code is a CNPJ."`
	Persons      []Entry  `json:"persons,omitzero" jsonschema:"Each code is a CPF."`
	Institutions []Entry  `json:"institutions,omitzero"`
	Accounts     []Entry  `json:"accounts,omitzero" jsonschema:"Companies' accounts at institutions."`
	BankUsers    []Entry  `json:"bank_users,omitzero" jsonschema:"Logins at institutions. Each name is the login."`

	Memberships  []Link `json:"membership_teams,omitzero"`
	Hierarchies  []Link `json:"team_hierarchies,omitzero"`
	Portfolios   []Link `json:"membership_portfolios,omitzero"`
	Profiles     []Link `json:"membership_access_profiles,omitzero"`
	BrokerLogins []Link `json:"membership_brokers,omitzero"`
	Enrolments   []Link `json:"tenant_broker_accounts,omitzero"`
	Affiliations []Link `json:"broker_affiliations,omitzero"`
	Ownerships   []Link `json:"company_ownerships,omitzero"`
	StoreCodes   []Link `json:"broker_store_codes,omitzero"`
	Services     []Link `json:"team_financial_institution_accounts,omitzero"`
	Loans        []Link `json:"bank_user_assignments,omitzero"`

	PortfolioTransfers []Transfer `json:"portfolio_transfers,omitzero"`
	LoanTransfers      []Transfer `json:"bank_user_transfers,omitzero"`
}

// Member is a reseller's user.
type Member struct {
	Place `json:"-"`
	Email string `json:"email"`
	Name  string `json:"name,omitzero"`
	Role  string `json:"role,omitzero" jsonschema:"For the invitation. By default their access profiles in the file, or else reseller_broker for a broker's login and reseller_seller for others."`
}

// Entry is a team, a broker or the like.
type Entry struct {
	Place `json:"-"`
	network.Entry
}

// Link is a dated row of the network.
type Link struct {
	Span
	network.Link
}

// Transfer names what passes, so that applying it again finds it done.
type Transfer struct {
	Place `json:"-"`
	Day   calendar.Day `json:"on"`
	Codes []string     `json:"codes" jsonschema:"The brokers, or the bank users."`
	To    string       `json:"to" jsonschema:"A member's e-mail address, or a broker's code."`
	Team  string       `json:"team,omitzero"`
}

func (a *applier) applyNetworks(ctx context.Context, file *File) {
	for _, reseller := range file.Resellers {
		if n := reseller.Network; n != nil && !a.halted {
			a.applyNetwork(ctx, reseller.Slug, n)
		}
	}
}

// organiser walks one reseller's network.
type organiser struct {
	*applier
	*network.Editor
	slug string
	// places has where the file gives each row that it wrote, by table and ID.
	places map[string]Place
}

func rowName(row network.Row) string { return fmt.Sprint(row.Table, row.ID) }

func (a *applier) applyNetwork(ctx context.Context, slug string, n *Network) {
	o := organiser{applier: a, slug: slug, places: map[string]Place{}}
	changes, err := network.Edit(ctx, a.tx, a.actor, slug, false, func(e *network.Editor) error {
		o.Editor = e
		o.walk(ctx, n)
		return a.outcome()
	})
	if obstacle, ok := errors.AsType[network.Obstacle](err); ok {
		a.refuseField(cmp.Or(o.places[rowName(obstacle.Row)], n.Place), "", "%s", obstacle)
	} else if !a.halted {
		a.write(n.Place, func() error { return err })
	}
	for _, change := range changes {
		details := change.Row.Period().String()
		if change.Was != nil {
			details = difference(*change.Was, change.Row.Fact)
		}
		a.note(Action(change.Action), Subject{string(change.Row.Table), slug + "/" + change.Row.Says()}, details)
	}
}

func (o organiser) walk(ctx context.Context, n *Network) {
	for _, member := range n.Members {
		o.write(member.Place, func() error { return o.invite(ctx, n, member) })
	}
	for i, entries := range [][]Entry{n.Teams, n.Brokers, n.Companies, n.Persons, n.Institutions, n.Accounts, n.BankUsers} {
		for _, entry := range entries {
			o.put(ctx, network.OwnKinds[i], entry)
		}
	}
	for i, links := range [][]Link{n.Memberships, n.Hierarchies, n.Portfolios, n.Profiles, n.BrokerLogins, n.Enrolments, n.Affiliations, n.Ownerships, n.StoreCodes, n.Services, n.Loans} {
		o.link(ctx, network.Tables[i], links)
	}
	for i, transfers := range [][]Transfer{n.PortfolioTransfers, n.LoanTransfers} {
		for _, t := range slices.SortedStableFunc(slices.Values(transfers), func(x, y Transfer) int { return cmp.Compare(x.Day, y.Day) }) {
			o.replace(ctx, t.Place, Subject{"transfer", o.slug}, func() error {
				return o.Transfer(ctx, []network.Table{network.Portfolios, network.Loans}[i], network.Transfer{Day: t.Day, Codes: t.Codes, To: t.To, Team: t.Team})
			})
		}
	}
}

func (o organiser) invite(ctx context.Context, n *Network, m Member) error {
	if _, err := identity.UserID(ctx, o.tx, o.actor, o.slug, m.Email); !errors.Is(err, fault.NotFound) {
		return err
	}
	o.note(Added, Subject{"member", o.slug + "/" + m.Email}, "")
	names := func(link Link) bool { return !link.Remove && link.Tidy().Member == network.Members.Tidy(m.Email) }
	in := identity.Invitation{Email: m.Email, Name: m.Name, Reseller: o.slug}
	switch {
	case m.Role != "":
		in.Roles = []string{m.Role}
	case slices.ContainsFunc(n.Profiles, names):
		in.RolesFollow = true
	case slices.ContainsFunc(n.BrokerLogins, names):
		in.Roles = []string{"reseller_broker"}
	default:
		in.Roles = []string{"reseller_seller"}
	}
	_, err := identity.Invite(ctx, o.tx, o.actor, o.options.Now, in)
	return err
}

func (o organiser) put(ctx context.Context, kind network.Kind, entry Entry) {
	subject := Subject{string(kind), o.slug + "/" + kind.Tidy(entry.Code)}
	if !o.once(entry.Place, "code", subject) {
		return
	}
	o.replace(ctx, entry.Place, subject, func() error {
		action, err := o.Put(ctx, kind, entry.Entry)
		if action != "" {
			o.note(Action(action), subject, entry.Name)
		}
		return err
	})
}

// link takes a row of the file for the stored one that is about the same and starts on the same day. What it leaves out is kept.
func (o organiser) link(ctx context.Context, table network.Table, links []Link) {
	if links == nil {
		return
	}
	stored, byID := map[network.Fact]network.Row{}, map[int32]network.Row{}
	o.write(links[0].Place, func() error {
		rows, err := o.All(ctx, table)
		for _, row := range rows {
			stored[table.Identity(row.Fact)], byID[row.ID] = row, row
		}
		return err
	})
	for _, given := range links {
		fact := network.Fact{Link: given.Tidy(), From: given.From, Until: given.Until}
		row, exists := stored[table.Identity(fact)]
		subject := Subject{string(table), o.slug + "/" + network.Row{Table: table, Fact: fact}.Says() + " from " + fact.From.String()}
		switch {
		case !o.once(given.Place, "from", subject):
		case given.Remove && exists:
			o.replace(ctx, given.Place, subject, func() error { return o.refusing(o.Remove(ctx, table, row.ID)) })
		case given.Remove:
		case exists:
			wanted := overlay(row.Fact, given.Place)
			last := row
			for last.TargetID != 0 {
				last = byID[last.TargetID]
			}
			if wanted.Until == last.Until { // a transfer has cut the row short, and taken its end along
				wanted.Until = row.Until
			}
			if wanted.Link = wanted.Tidy(); wanted != row.Fact {
				o.places[rowName(row)] = given.Place
				o.replace(ctx, given.Place, subject, func() error { return o.refusing(o.Change(ctx, table, row.ID, wanted)) })
			}
		default:
			o.write(given.Place, func() error {
				added, err := o.Add(ctx, table, fact)
				o.places[rowName(added)] = given.Place
				return err
			})
		}
	}
}

// refusing makes an obstacle a fault of the row that is being written.
func (organiser) refusing(err error) error {
	if obstacle, ok := errors.AsType[network.Obstacle](err); ok {
		return fault.New("", "%s", obstacle)
	}
	return err
}
