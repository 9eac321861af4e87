package tenancy

import (
	"cmp"
	"context"
	"net"
	"strings"

	"tronco/internal/domain/identity"
	"tronco/internal/domain/tenancy/store"
	"tronco/internal/platform/database"
	"tronco/internal/value/brand"
	"tronco/internal/value/fault"
)

// Site is the carrier's domain, under which each tenant has a host. A port, if it has one, is for links.
type Site string

// The labels of the carrier's own hosts.
const (
	carrierLabel = "admin"
	// GatewayLabel is where any reseller's customers can log in.
	GatewayLabel = "cliente"
)

// LocalPort is where a server listens unless it is told otherwise.
const LocalPort = "8080"

// hostName returns a Host header without its port, in the one spelling that is stored.
func hostName(host string) string {
	if name, _, err := net.SplitHostPort(host); err == nil {
		host = name
	}
	return strings.TrimSuffix(strings.ToLower(host), ".")
}

// IsLocal reports whether the site is only this machine's, and so has no certificate.
func (s Site) IsLocal() bool { return strings.HasSuffix("."+hostName(string(s)), ".localhost") }

// Address returns the start of a tenant's addresses. The slug is empty for the carrier.
func (s Site) Address(slug string) string {
	host := cmp.Or(slug, carrierLabel) + "." + string(s)
	switch {
	case !s.IsLocal():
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
	Slug       string
	// Brand always has a name.
	Brand brand.Brand
	// Logo and Favicon are the ids of files, or empty.
	Logo, Favicon string
}

// IsGateway reports whether a Host header names the host at which any reseller's customers can log in.
func (s Site) IsGateway(host string) bool {
	return hostName(host) == GatewayLabel+"."+hostName(string(s))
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
			tenant.Brand.Name = cmp.Or(carrier.LegalName, "tronco")
			return err
		}
		found, err := store.New(tx).ResellerOfHost(ctx, slug, host)
		if len(found) == 0 {
			return cmp.Or(err, fault.NotFound.New("there is nothing at this host"))
		}
		r := found[0]
		r.Brand.Name = cmp.Or(r.Brand.Name, r.LegalName)
		tenant = Tenant{r.ID, r.Slug, r.Brand, r.Logo, r.Favicon}
		return nil
	})
	return tenant, err
}
