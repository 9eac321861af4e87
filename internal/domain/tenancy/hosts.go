package tenancy

import (
	"cmp"
	"context"
	"net"
	"strings"

	"tronco/internal/domain/identity"
	"tronco/internal/domain/tenancy/store"
	"tronco/internal/platform/database"
	"tronco/internal/value/fault"
)

// Site is the carrier's domain, under which each tenant has a host. A port, if it has one, is for links.
type Site string

const carrierLabel = "admin"

// LocalPort is where a server listens unless it is told otherwise.
const LocalPort = "8080"

// hostName returns a Host header without its port, in the one spelling that is stored.
func hostName(host string) string {
	if name, _, err := net.SplitHostPort(host); err == nil {
		host = name
	}
	return strings.TrimSuffix(strings.ToLower(host), ".")
}

// isLocal reports whether the site is only this machine's, and so has no certificate.
func (s Site) isLocal() bool { return strings.HasSuffix("."+hostName(string(s)), ".localhost") }

// Address returns the start of a tenant's addresses. The slug is empty for the carrier.
func (s Site) Address(slug string) string {
	host := cmp.Or(slug, carrierLabel) + "." + string(s)
	switch {
	case !s.isLocal():
		return "https://" + host
	case !strings.Contains(host, ":"):
		host += ":" + LocalPort
	}
	return "http://" + host
}

// LinkAddress returns the page at which a link sets a password. The code is in the fragment, which no server or proxy is sent.
// It is never on a reseller's own domain, since whoever adds one could point it at a server of theirs.
func (s Site) LinkAddress(link identity.Link) string {
	return s.Address(link.Slug) + "/password#" + link.Code
}

// Tenant is whose host a request came to. The carrier has no ResellerID.
type Tenant struct {
	ResellerID int32
	LegalName  string
}

// TenantAt returns the tenant that a Host header names.
func (s Site) TenantAt(ctx context.Context, db *database.DB, host string) (tenant Tenant, err error) {
	host = hostName(host)
	slug, isOurs := strings.CutSuffix(host, "."+hostName(string(s)))
	if !isOurs {
		slug = ""
	}
	err = db.Transact(ctx, database.Scope{Role: database.Carrier}, func(tx *database.DB) error {
		if slug == carrierLabel {
			carrier, err := LoadCarrier(ctx, tx)
			tenant.LegalName = cmp.Or(carrier.LegalName, "tronco")
			return err
		}
		found, err := store.New(tx).ResellerOfHost(ctx, slug, host)
		if len(found) == 0 {
			return cmp.Or(err, fault.NotFound.New("there is nothing at this host"))
		}
		tenant = Tenant{found[0].ID, found[0].LegalName}
		return nil
	})
	return tenant, err
}
