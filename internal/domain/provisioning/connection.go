package provisioning

import (
	"cmp"
	"context"
	"regexp"
	"strings"

	"tronco/internal/domain/identity"
	"tronco/internal/domain/provisioning/store"
	"tronco/internal/domain/telco"
	"tronco/internal/domain/tenancy"
	"tronco/internal/platform/database"
	"tronco/internal/value/fault"
	"tronco/internal/value/phone"
)

var itself = database.Scope{Role: database.Carrier, Name: "tronco", Via: "switch"}

type connection = store.ProvisioningConnection

// changeConnection is the one way in which the connection's row is written.
func changeConnection(ctx context.Context, tx *database.DB, change func(q *store.Queries, c *connection) error) error {
	q := store.New(tx)
	was, err := q.LockConnection(ctx)
	if err != nil {
		return err
	}
	c := was
	if err := change(q, &c); err != nil || c == was {
		return err
	}
	return q.SaveConnection(ctx, store.SaveConnectionParams{
		Address: c.Address, Connected: c.Connected, Live: c.Live, Domain: c.Domain, Profile: c.Profile, AreaCode: c.AreaCode,
		RatePlan: c.RatePlan, BlockedRatePlan: c.BlockedRatePlan, ConfirmedBy: c.ConfirmedBy,
	})
}

// Connect records the switch that a server starts with, and returns it guarded. With no driver there is none.
// At a new address nothing that was allowed, confirmed or adopted holds. The guard keeps a connection of db during each write.
func Connect(ctx context.Context, db *database.DB, driver Driver, address string) (Switch, error) {
	err := db.Transact(ctx, itself, func(tx *database.DB) error {
		return changeConnection(ctx, tx, func(q *store.Queries, c *connection) error {
			wasConnected := c.Connected
			switch c.Connected = driver != nil; {
			case c.Connected && c.Address != address:
				c.Address, c.Live, c.ConfirmedBy = address, false, ""
				return cmp.Or(q.SaveAllowlist(ctx, []string{}), q.ForgetSwitch(ctx), q.DoubtAll(ctx))
			case c.Connected && !wasConnected:
				return q.DoubtAll(ctx) // people have done the work meanwhile
			}
			return nil
		})
	})
	if err != nil || driver == nil {
		return nil, err
	}
	return guard{driver, db, address}, nil
}

// Settings is what subscribers are made with.
type Settings struct {
	Domain          string `json:"sip_domain" doc:"The SIP domain of resellers that have none of their own."`
	Profile         string `json:"profile" required:"false" doc:"The name of new subscribers' profile."`
	AreaCode        int32  `json:"area_code" doc:"For a new subscriber that has no number to take it from."`
	RatePlan        int32  `json:"rate_plan" required:"false" doc:"The id of every subscriber's rate plan."`
	BlockedRatePlan int32  `json:"blocked_rate_plan" required:"false" doc:"The id of a rate plan with only emergency numbers, to which a block moves a subscriber. With none, the switch's own block of outgoing calls is used."`
	Confirmed       bool   `json:"confirmed" required:"false" doc:"That the rate plan bars paid destinations other than Brazilian landlines and mobiles, and that emergency numbers pass, also during a block. Nothing is provisioned without it."`
}

var domainShape = regexp.MustCompile(`^[a-z0-9]([a-z0-9.-]{0,126}[a-z0-9])?$`)

func checkDomain(faults *fault.List, domain string) {
	faults.Check(domainShape.MatchString(domain), "sip_domain", "%q is not a SIP domain such as sip.example.com.br", domain)
}

func (s Settings) check() (faults fault.List) {
	checkDomain(&faults, s.Domain)
	faults.Text("profile", s.Profile)
	fault.Between(&faults, "area_code", s.AreaCode, 11, 99)
	faults.Check(s.RatePlan >= 0, "rate_plan", "must not be negative")
	faults.Check(s.BlockedRatePlan >= 0, "blocked_rate_plan", "must not be negative")
	faults.Check(s.BlockedRatePlan == 0 || s.BlockedRatePlan != s.RatePlan, "blocked_rate_plan", "must differ from the usual rate plan, or a block would stop nothing")
	faults.Require(!s.Confirmed || s.Profile != "", "profile")
	faults.Require(!s.Confirmed || s.RatePlan != 0, "rate_plan")
	return faults
}

// SaveSettings replaces the settings. Other rate plans are then given to every subscriber.
func SaveSettings(ctx context.Context, db *database.DB, actor identity.Actor, s Settings) error {
	s.Domain = strings.ToLower(s.Domain)
	return actor.Do(ctx, db, identity.ManageCalls, s.check(), func(tx *database.DB) error {
		return changeConnection(ctx, tx, func(q *store.Queries, c *connection) error {
			otherPlans := c.RatePlan != s.RatePlan || c.BlockedRatePlan != s.BlockedRatePlan
			c.Domain, c.Profile, c.AreaCode, c.RatePlan, c.BlockedRatePlan = s.Domain, s.Profile, s.AreaCode, s.RatePlan, s.BlockedRatePlan
			if !s.Confirmed {
				c.ConfirmedBy = ""
			} else if otherPlans || c.ConfirmedBy == "" {
				c.ConfirmedBy = actor.Name
			}
			if otherPlans && c.Connected {
				return q.DoubtAll(ctx)
			}
			return nil
		})
	})
}

// SetDomain gives a reseller a SIP domain of its own or, with none, takes it away. Subscribers that tronco already keeps stay kept.
func SetDomain(ctx context.Context, db *database.DB, actor identity.Actor, slug, domain string) error {
	var faults fault.List
	if domain = strings.ToLower(domain); domain != "" {
		checkDomain(&faults, domain)
	}
	return actor.Do(ctx, db, identity.ManageCalls, faults, func(tx *database.DB) error {
		id, err := tenancy.ResellerID(ctx, tx, slug)
		switch {
		case err != nil:
			return err
		case domain == "":
			return store.New(tx).RemoveDomain(ctx, id)
		}
		return store.New(tx).SaveDomain(ctx, id, domain)
	})
}

// SetAllowlist replaces the account codes and numbers that may be written in LAB mode.
func SetAllowlist(ctx context.Context, db *database.DB, actor identity.Actor, entries []string) error {
	var faults fault.List
	names := []string{}
	for _, entry := range entries {
		var number phone.DID
		entry = strings.TrimSpace(entry)
		if account := accountOf(telco.AccountCode(entry)); account.Username != "" && domainShape.MatchString(account.Domain) {
			faults.Text("allowlist", entry)
			names = append(names, account.String())
		} else if entry != "" {
			faults.Check(number.UnmarshalText([]byte(entry)) == nil, "allowlist", "%q is neither an account code such as 7500001@sip.example.com.br nor a number with its area code", entry)
			names = append(names, string(number))
		}
	}
	return actor.Do(ctx, db, identity.ManageCalls, faults, func(tx *database.DB) error {
		return changeConnection(ctx, tx, func(q *store.Queries, _ *connection) error {
			return cmp.Or(q.SaveAllowlist(ctx, names), q.ReleaseFromLab(ctx))
		})
	})
}

var errNoSwitch = fault.Conflict.New("no switch is connected")

// SetLive takes the connection out of LAB mode, or puts it back.
func SetLive(ctx context.Context, db *database.DB, actor identity.Actor, live bool) error {
	return actor.Do(ctx, db, identity.ManageResellers, nil, func(tx *database.DB) error {
		return changeConnection(ctx, tx, func(q *store.Queries, c *connection) error {
			switch c.Live = live; {
			case !live:
				return nil
			case !c.Connected:
				return errNoSwitch
			case c.ConfirmedBy == "":
				return fault.Conflict.New("the rate plan must be confirmed first")
			}
			return q.ReleaseFromLab(ctx)
		})
	})
}

// Mode says who brings the switch to the wanted state.
type Mode string

// The modes.
const (
	Manual Mode = "manual"
	Lab    Mode = "lab"
	Live   Mode = "live"
)

func modeOf(c connection) Mode {
	switch {
	case !c.Connected:
		return Manual
	case c.Live:
		return Live
	}
	return Lab
}

// ResellerDomain is a reseller's own SIP domain.
type ResellerDomain struct {
	Reseller string `json:"reseller"`
	Domain   string `json:"sip_domain"`
}

// Connection is the switch as the carrier has set it up.
type Connection struct {
	Mode    Mode   `json:"mode" enum:"manual,lab,live"`
	Address string `json:"address,omitzero"`
	Settings
	ConfirmedBy string           `json:"confirmed_by,omitzero"`
	Domains     []ResellerDomain `json:"reseller_domains" nullable:"false"`
	Allowlist   []string         `json:"allowlist" nullable:"false"`
}

// TheConnection returns the connection.
func TheConnection(ctx context.Context, db *database.DB, actor identity.Actor) (Connection, error) {
	return identity.Read(ctx, db, actor, identity.ReadCarrier, func(ctx context.Context, tx *database.DB) (Connection, error) {
		c, err := store.New(tx).Connection(ctx)
		domains, domainsErr := store.New(tx).Domains(ctx)
		allowlist, listErr := store.New(tx).Allowlist(ctx)
		shown := Connection{
			Mode: modeOf(c), ConfirmedBy: c.ConfirmedBy, Domains: []ResellerDomain{}, Allowlist: append([]string{}, allowlist...),
			Settings: Settings{c.Domain, c.Profile, c.AreaCode, c.RatePlan, c.BlockedRatePlan, c.ConfirmedBy != ""},
		}
		if c.Connected {
			shown.Address = c.Address
		}
		for _, domain := range domains {
			shown.Domains = append(shown.Domains, ResellerDomain(domain))
		}
		return shown, cmp.Or(err, domainsErr, listErr)
	})
}
