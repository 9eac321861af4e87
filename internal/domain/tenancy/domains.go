package tenancy

import (
	"cmp"
	"context"
	"crypto/rand"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/idna"

	"tronco/internal/domain/identity"
	"tronco/internal/domain/tenancy/store"
	"tronco/internal/platform/database"
	"tronco/internal/platform/listing"
	"tronco/internal/value/fault"
)

// Domain is a host of a reseller's own.
type Domain struct {
	Reseller string `json:"reseller" sql:"r.slug"`
	Host     string `json:"host" sql:"t.host"`
	Verified bool   `json:"verified" sql:"t.verified"`
	TXTName  string `json:"txt_name" sql:"'_tronco.' || t.host" doc:"Where to put a TXT record, to show that the host is yours."`
	TXTValue string `json:"txt_value" sql:"t.challenge"`
}

// Domains lists resellers' own hosts.
var Domains = identity.List[Domain]{Need: identity.ReadSetup, List: listing.List[Domain]{
	From: "tenancy.reseller_domains t LEFT JOIN tenancy.resellers r ON r.id = t.reseller_id", Key: []string{"t.reseller_id", "t.host"},
	Filters: []listing.Filter{identity.OfReseller, listing.Equal("host", "t.host", "", nil)},
}}

// Resolver looks names up in the DNS.
type Resolver interface {
	LookupTXT(ctx context.Context, name string) ([]string, error)
}

const (
	maxDomains    = 20
	lookupTimeout = 5 * time.Second
)

var hostNames = idna.New(idna.MapForLookup(), idna.VerifyDNSLength(true))

func parseHost(text string) (string, error) {
	host, err := hostNames.ToASCII(strings.TrimSuffix(text, "."))
	if dot := strings.LastIndexByte(host, '.'); err != nil || dot < 0 || strings.Trim(host[dot+1:], "0123456789") == "" {
		return "", fault.New("host", "%q is not a host name such as portal.example.com.br", text)
	}
	return host, nil
}

// onDomain is the frame of an operation on one of a reseller's hosts.
func onDomain(ctx context.Context, db *database.DB, actor identity.Actor, slug, text string, work func(tx *database.DB, resellerID int32, host string) error) error {
	return actor.Do(ctx, db, identity.ManageSettings, nil, func(tx *database.DB) error {
		resellerID, err := ResellerID(ctx, tx, slug)
		if err != nil {
			return err
		}
		host, err := parseHost(text)
		if err != nil {
			return err
		}
		return work(tx, resellerID, host)
	})
}

// findDomain is for an actor who may manage the domain, whether or not they may list it.
func findDomain(ctx context.Context, tx *database.DB, actor identity.Actor, slug, host string) (Domain, error) {
	managed := Domains
	managed.Need = identity.ManageSettings
	return managed.One(ctx, tx, actor, "domain", map[string]string{"reseller": slug, "host": host})
}

// ClaimDomain gives a reseller the challenge for a host. The host does nothing until it is verified.
func (s Site) ClaimDomain(ctx context.Context, db *database.DB, actor identity.Actor, slug, host string) (domain Domain, err error) {
	err = onDomain(ctx, db, actor, slug, host, func(tx *database.DB, resellerID int32, host string) error {
		if strings.HasSuffix("."+host, "."+hostName(string(s))) {
			return fault.New("host", "%s is under the carrier's own domain", host)
		}
		if err := store.New(tx).AddDomain(ctx, resellerID, host, "tronco-"+strings.ToLower(rand.Text())); err != nil {
			return err
		}
		if count, err := store.New(tx).CountDomains(ctx, resellerID); err != nil || count > maxDomains {
			return cmp.Or(err, fault.Conflict.New("a reseller can have at most %d domains", maxDomains))
		}
		domain, err = findDomain(ctx, tx, actor, slug, host)
		return err
	})
	return domain, err
}

// VerifyDomain makes a host the reseller's if its DNS shows the challenge. With no resolver, the carrier vouches for it.
func VerifyDomain(ctx context.Context, db *database.DB, actor identity.Actor, dns Resolver, slug, host string) (domain Domain, err error) {
	err = onDomain(ctx, db, actor, slug, host, func(tx *database.DB, resellerID int32, host string) error {
		if domain, err = findDomain(ctx, tx, actor, slug, host); err != nil || domain.Verified {
			return err
		}
		if err := domain.prove(ctx, actor, dns); err != nil {
			return err
		}
		domain.Verified = true
		return tx.AsCarrier(ctx, func(tx *database.DB) error {
			if changed, err := store.New(tx).VerifyDomain(ctx, resellerID, host); changed == 0 {
				return cmp.Or(err, fault.Conflict.New("%s is already in use here", host))
			}
			return nil
		})
	})
	return domain, err
}

func (d Domain) prove(ctx context.Context, actor identity.Actor, dns Resolver) error {
	if dns == nil {
		return actor.Require(identity.ManageResellers)
	}
	ctx, cancel := context.WithTimeout(ctx, lookupTimeout)
	defer cancel()
	// The cause of a failed look-up would name the carrier's own DNS server.
	if records, _ := dns.LookupTXT(ctx, d.TXTName+"."); !slices.Contains(records, d.TXTValue) {
		return fault.Conflict.New("the DNS does not show a TXT record %s with the value %s yet", d.TXTName, d.TXTValue)
	}
	return nil
}

// RemoveDomain takes a host away from a reseller.
func RemoveDomain(ctx context.Context, db *database.DB, actor identity.Actor, slug, host string) error {
	return onDomain(ctx, db, actor, slug, host, func(tx *database.DB, resellerID int32, host string) error {
		if removed, err := store.New(tx).RemoveDomain(ctx, resellerID, host); removed == 0 {
			return cmp.Or(err, fault.NotFound.New("there is no such domain"))
		}
		return nil
	})
}
