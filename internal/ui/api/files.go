package api

import (
	"context"
	"io"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"tronco/internal/domain/files"
	"tronco/internal/domain/identity"
)

// FilePath names a reseller's file.
type FilePath struct {
	ResellerPath
	Purpose files.Purpose `path:"purpose" enum:"logo,favicon,licence"`
}

type puttingFile struct {
	FilePath
	Name string `query:"name" doc:"What to call it when it is downloaded."`
}

const anyType = "application/octet-stream"

// download registers a route whose result is a file.
func download[I any](a *api, r route, contentType string, open func(context.Context, *request, *I) (files.File, io.ReadCloser, error)) {
	result := &huma.Response{Description: "The file.", Content: map[string]*huma.MediaType{contentType: {Schema: binary}}}
	register(a, r, http.StatusOK, result, func(ctx context.Context, c *request, in *I) error {
		file, content, err := open(ctx, c, in)
		if err == nil {
			c.SendFile(file, content)
		}
		return err
	})
}

func (a *api) files() {
	const at = "/resellers/{reseller}/files/{purpose}"
	list(a, "files", "List resellers' logos, favicons and licence documents", files.List)
	add(a, route{
		pattern: "PUT " + at, id: "put-file", summary: "Store a reseller's file, in place of the one that it had", need: identity.ManageSettings,
		upload: &upload{files.MaxBytes, map[string]*huma.Schema{anyType: binary}},
	}, func(ctx context.Context, c *request, in *puttingFile) (none, error) {
		return none{}, files.Put(ctx, c.db, a.Files, c.actor, in.Reseller, in.Purpose, files.Upload{Name: in.Name, Content: c.file.Bytes()})
	})
	download(a, route{pattern: "GET " + at, id: "get-file", summary: "Download a reseller's file", need: identity.ReadSetup}, anyType,
		func(ctx context.Context, c *request, in *FilePath) (files.File, io.ReadCloser, error) {
			return files.Open(ctx, c.db, a.Files, c.actor, in.Reseller, in.Purpose)
		})
	add(a, route{pattern: "DELETE " + at, id: "remove-file", summary: "Remove a reseller's file", need: identity.ManageSettings},
		func(ctx context.Context, c *request, in *FilePath) (none, error) {
			return none{}, files.Remove(ctx, c.db, c.actor, in.Reseller, in.Purpose)
		})
}
