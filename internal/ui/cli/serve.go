package cli

import (
	"context"

	"github.com/spf13/cobra"

	"tronco/internal/domain/tenancy"
)

// Listeners are the addresses that a server takes. Metrics is empty for none.
type Listeners struct{ Main, Metrics string }

func (s *session) serveCommand() *cobra.Command {
	var listeners Listeners
	cmd := command("serve", "Serve the portals, the API and switches, and run the jobs, until interrupted", 0, 0, s.connected(func(ctx context.Context, _ []string) error {
		if err := s.DB.CheckSchema(ctx); err != nil {
			return err
		}
		return s.Serve(ctx, s.Environment, s.DB, listeners)
	}))
	cmd.Long = `Serve the portals, the API and switches, and run the jobs, until interrupted. It speaks plain HTTP, so put a TLS proxy
in front of it. Several servers can share one database. The log is JSON, on standard error.

  TRONCO_DOMAIN            the hosts are admin.DOMAIN, SLUG.DOMAIN and cliente.DOMAIN (default localhost)
  TRONCO_SECRET_KEY        seals stored secrets (default: the file secret.key in TRONCO_DATA_DIR)
  TRONCO_FILES             a folder or an s3:// bucket for uploads (default: files in TRONCO_DATA_DIR)
  TRONCO_TRUSTED_PROXIES   networks whose X-Forwarded-For is believed (default loopback)
  TRONCO_SMTP_URL          smtp://user:password@host:587, with TRONCO_MAIL_FROM
  TRONCO_WEBHOOK_NETWORKS  private networks that webhooks may reach (default none)`
	cmd.Flags().StringVar(&listeners.Main, "listen", "127.0.0.1:"+tenancy.LocalPort, "the address to answer on")
	cmd.Flags().StringVar(&listeners.Metrics, "metrics-listen", "", "an address of its own for Prometheus's /metrics (default none)")
	return cmd
}
