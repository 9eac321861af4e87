package api

import (
	"context"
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

func (a *api) files() {
	const at, anyType = "/resellers/{reseller}/files/{purpose}", "application/octet-stream"
	list(a, "files", "List resellers' logos, favicons and licence documents", files.List)
	add(a, route{
		pattern: "PUT " + at, id: "put-file", summary: "Store a reseller's file, in place of the one that it had", need: identity.ManageSettings,
		upload: &upload{files.MaxBytes, map[string]*huma.Schema{anyType: binary}},
	}, func(ctx context.Context, c *request, in *puttingFile) (none, error) {
		return none{}, files.Put(ctx, c.db, a.Files, c.actor, in.Reseller, in.Purpose, files.Upload{Name: in.Name, Content: c.file.Bytes()})
	})
	register(a, route{pattern: "GET " + at, id: "get-file", summary: "Download a reseller's file", need: identity.ReadSetup},
		http.StatusOK, &huma.Response{Description: "The file.", Content: map[string]*huma.MediaType{anyType: {Schema: binary}}},
		func(ctx context.Context, c *request, in *FilePath) error {
			file, content, err := files.Open(ctx, c.db, a.Files, c.actor, in.Reseller, in.Purpose)
			if err == nil {
				c.SendFile(file, content)
			}
			return err
		})
	add(a, route{pattern: "DELETE " + at, id: "remove-file", summary: "Remove a reseller's file", need: identity.ManageSettings},
		func(ctx context.Context, c *request, in *FilePath) (none, error) {
			return none{}, files.Remove(ctx, c.db, c.actor, in.Reseller, in.Purpose)
		})
}
