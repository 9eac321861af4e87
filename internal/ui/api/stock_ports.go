package api

import (
	"context"
	"io"

	"github.com/danielgtaylor/huma/v2"

	"tronco/internal/domain/files"
	"tronco/internal/domain/identity"
	"tronco/internal/domain/numbers"
	"tronco/internal/workflow/porting"
)

// PortPath names a port-in request.
type PortPath struct {
	Port string `path:"port" doc:"The request's id."`
}

type (
	onPort[T any] struct {
		PortPath
		Body T
	}
	attaching struct {
		PortPath
		Name string `query:"name" doc:"What to call the file when it is downloaded."`
	}
	attachmentPath struct {
		PortPath
		Attachment string `path:"attachment" doc:"The attachment's id."`
	}
)

func (a *api) ports() {
	const at = "/ports/{port}"
	listAndExport(a, "ports", "List port-in requests, newest first", numbers.Ports)
	list(a, "port-events", "List the history of port-in requests", numbers.Events)
	list(a, "port-attachments", "List the attachments of port-in requests", numbers.Attachments)
	add(a, route{pattern: "POST " + atSubscription + "/ports", id: "ask-port", summary: "Ask to bring numbers from another carrier", need: identity.RequestPorts, created: true},
		func(ctx context.Context, c *request, in *onSubscription[numbers.PortRequest]) (created[string], error) {
			id, err := numbers.Ask(ctx, c.db, c.actor, c.now, in.name(), in.Body)
			return created[string]{id}, err
		})
	add(a, route{pattern: "GET " + at, id: "get-port", summary: "Show a port-in request", need: identity.ReadCustomers},
		func(ctx context.Context, c *request, in *PortPath) (numbers.Port, error) {
			return numbers.FindPort(ctx, c.db, c.actor, identity.ReadCustomers, in.Port)
		})
	add(a, route{pattern: "PUT " + at, id: "amend-port", summary: "Correct a request that was not submitted yet, or ask again for one that was rejected", need: identity.RequestPorts},
		func(ctx context.Context, c *request, in *onPort[numbers.PortRequest]) (none, error) {
			return none{}, numbers.Amend(ctx, c.db, c.actor, c.now, in.Port, in.Body)
		})
	add(a, route{
		pattern: "POST " + at + "/steps", id: "advance-port", summary: "Move a request a step", need: identity.RequestPorts,
		description: "Whoever may ask can cancel one that is not with the donor. Any other step also needs `numbers.manage`. Completing gives the subscription the numbers from that day.",
	}, func(ctx context.Context, c *request, in *onPort[numbers.Move]) (none, error) {
		_, err := porting.Advance(ctx, c.db, c.actor, c.now, in.Port, in.Body)
		return none{}, err
	})
	add(a, route{
		pattern: "POST " + at + "/attachments", id: "attach-to-port", summary: "Attach a PDF, a PNG or a JPEG to a request", need: identity.RequestPorts, created: true,
		upload: &upload{files.MaxBytes, map[string]*huma.Schema{anyType: binary}},
	}, func(ctx context.Context, c *request, in *attaching) (created[string], error) {
		id, err := numbers.Attach(ctx, c.db, a.Files, c.actor, c.now, in.Port, files.Upload{Name: in.Name, Content: c.file.Bytes()})
		return created[string]{id}, err
	})
	download(a, route{pattern: "GET " + at + "/attachments/{attachment}", id: "get-attachment", summary: "Download an attachment", need: identity.RequestPorts}, anyType,
		func(ctx context.Context, c *request, in *attachmentPath) (files.File, io.ReadCloser, error) {
			return numbers.Open(ctx, c.db, a.Files, c.actor, in.Port, in.Attachment)
		})
	add(a, route{pattern: "DELETE " + at + "/attachments/{attachment}", id: "remove-attachment", summary: "Delete an attachment", need: identity.RequestPorts},
		func(ctx context.Context, c *request, in *attachmentPath) (none, error) {
			return none{}, numbers.Detach(ctx, c.db, c.actor, in.Port, in.Attachment)
		})
}
