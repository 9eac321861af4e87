// Package files keeps private files. The database says whose each is, and a Store has its bytes.
package files

import (
	"bytes"
	"cmp"
	"context"
	"image"
	_ "image/jpeg" // for image.DecodeConfig
	_ "image/png"
	"io"
	"net/http"
	"slices"
	"time"

	"tronco/internal/domain/files/store"
	"tronco/internal/domain/identity"
	"tronco/internal/domain/tenancy"
	"tronco/internal/platform/database"
	"tronco/internal/platform/listing"
	"tronco/internal/value/fault"
)

// Store holds bytes under keys, where nobody else can reach them.
type Store interface {
	Put(ctx context.Context, key string, content io.Reader) error
	Open(ctx context.Context, key string) (io.ReadCloser, error)
	// Delete succeeds if the key is gone already.
	Delete(ctx context.Context, key string) error
}

// Purpose is what a file is for. A reseller has at most one file for each of the first three.
type Purpose string

// The purposes.
const (
	Logo    Purpose = "logo"
	Favicon Purpose = "favicon"
	Licence Purpose = "licence"
	Calls   Purpose = "calls"

	CommissionInvoice Purpose = "commission_invoice"
	FiscalNote        Purpose = "fiscal_note"
	Contract          Purpose = "contract"
	Portability       Purpose = "portability"
)

// The limits of a reseller's files.
const (
	MaxBytes      = 10 << 20
	maxImageBytes = 1 << 20
	maxImageSide  = 4096
)

// Upload is a file as it arrived. Neither its name nor what the sender called it says what type it is.
type Upload struct {
	Name    string
	Content *io.SectionReader
}

// Reader returns the file from its start.
func (u Upload) Reader() io.Reader { return io.NewSectionReader(u.Content, 0, u.Content.Size()) }

// check returns the type that the file's own bytes show. SVG is not taken, since it can carry scripts.
func (u Upload) check(purpose Purpose) (contentType string, faults fault.List) {
	start := make([]byte, 512)
	length, _ := u.Content.ReadAt(start, 0) // a shorter file is all there
	contentType = http.DetectContentType(start[:length])
	is := func(types ...string) bool { return slices.Contains(types, contentType) }
	faults.Text("file", u.Name)
	switch {
	case length == 0:
		faults.Add("file", "the file is empty")
	case purpose == Calls:
	case purpose == FiscalNote:
		if !is("application/pdf") {
			contentType = "application/octet-stream" // XML, which a browser must not be let to run
		}
	case purpose == Licence || purpose == CommissionInvoice || purpose == Contract || purpose == Portability:
		faults.Check(is("application/pdf", "image/png", "image/jpeg"), "file", "must be a PDF, a PNG or a JPEG")
		faults.Check(u.Content.Size() <= MaxBytes, "file", "is over the limit of %d MiB", MaxBytes>>20)
	case u.Content.Size() > maxImageBytes:
		faults.Add("file", "is over the limit of %d MiB", maxImageBytes>>20)
	case is("image/png", "image/jpeg"):
		shape, _, err := image.DecodeConfig(u.Reader())
		faults.Check(err == nil && max(shape.Width, shape.Height) <= maxImageSide, "file", "must be a valid image of at most %d pixels a side", maxImageSide)
	default:
		faults.Check(is("image/webp", "image/x-icon"), "file", "must be a PNG, a JPEG, a WebP or an ICO")
	}
	return contentType, faults
}

// Add checks and stores a file, and returns its id. The carrier is reseller 0.
func Add(ctx context.Context, tx *database.DB, bytes Store, resellerID int32, purpose Purpose, upload Upload) (string, error) {
	contentType, faults := upload.check(purpose)
	if faults != nil {
		return "", faults
	}
	id, err := store.New(tx).Add(ctx, store.AddParams{
		ResellerID: resellerID, Purpose: string(purpose), Name: upload.Name, ContentType: contentType, Size: upload.Content.Size(),
	})
	if err != nil {
		return "", err
	}
	return id, bytes.Put(ctx, id, upload.Reader())
}

func onResellersFile(ctx context.Context, db *database.DB, actor identity.Actor, slug string, purpose Purpose, work func(*database.DB, int32) error) error {
	var faults fault.List
	fault.OneOf(&faults, "purpose", purpose, Logo, Favicon, Licence)
	return actor.Do(ctx, db, identity.ManageSettings, faults, func(tx *database.DB) error {
		resellerID, err := tenancy.ResellerID(ctx, tx, slug)
		if err != nil {
			return err
		}
		return work(tx, resellerID)
	})
}

// Put gives a reseller a file, in place of any that it had for the purpose.
func Put(ctx context.Context, db *database.DB, bytes Store, actor identity.Actor, slug string, purpose Purpose, upload Upload) error {
	return onResellersFile(ctx, db, actor, slug, purpose, func(tx *database.DB, resellerID int32) error {
		if _, err := store.New(tx).RemoveOfReseller(ctx, resellerID, string(purpose)); err != nil {
			return err
		}
		_, err := Add(ctx, tx, bytes, resellerID, purpose, upload)
		return err
	})
}

// Remove takes a reseller's file away.
func Remove(ctx context.Context, db *database.DB, actor identity.Actor, slug string, purpose Purpose) error {
	return onResellersFile(ctx, db, actor, slug, purpose, func(tx *database.DB, resellerID int32) error {
		if removed, err := store.New(tx).RemoveOfReseller(ctx, resellerID, string(purpose)); removed == 0 {
			return cmp.Or(err, fault.NotFound.New("there is no such file"))
		}
		return nil
	})
}

// Discard is Remove for a file that has served its purpose.
func Discard(ctx context.Context, tx *database.DB, id string) error {
	return store.New(tx).Remove(ctx, id)
}

// Sweep deletes the bytes of files that were removed.
func Sweep(ctx context.Context, tx *database.DB, bytes Store) error {
	ids, err := store.New(tx).Removed(ctx)
	for _, id := range ids {
		if err := bytes.Delete(ctx, id); err != nil {
			return err
		}
		if err := store.New(tx).Forget(ctx, id); err != nil {
			return err
		}
	}
	return err
}

// File is a reseller's file.
type File struct {
	ID          string    `json:"id" sql:"t.public_id::text"`
	Reseller    string    `json:"reseller" sql:"r.slug"`
	Purpose     Purpose   `json:"purpose" sql:"t.purpose" enum:"logo,favicon,licence"`
	Name        string    `json:"name" sql:"t.name"`
	ContentType string    `json:"content_type" sql:"t.content_type"`
	Size        int64     `json:"size" sql:"t.size"`
	CreatedAt   time.Time `json:"created_at" sql:"t.created_at"`
}

// List lists resellers' files.
var List = identity.List[File]{Need: identity.ReadSetup, List: listing.List[File]{
	From: "files.objects t LEFT JOIN tenancy.resellers r ON r.id = t.reseller_id", Where: "NOT t.removed AND t.purpose IN ('logo', 'favicon', 'licence')", Key: []string{"t.reseller_id", "t.id"},
	Filters: []listing.Filter{identity.OfReseller, listing.OneOf("purpose", "t.purpose", string(Logo), string(Favicon), string(Licence))},
}}

// Open returns a reseller's file, to an actor who may list it.
func Open(ctx context.Context, db *database.DB, bytes Store, actor identity.Actor, slug string, purpose Purpose) (File, io.ReadCloser, error) {
	file, err := List.One(ctx, db, actor, "file", map[string]string{"reseller": slug, "purpose": string(purpose)})
	if err != nil {
		return file, nil, err
	}
	content, err := bytes.Open(ctx, file.ID)
	return file, content, err
}

// OpenFound returns a file whose id the caller has read from a record that the actor may see.
func OpenFound(ctx context.Context, db *database.DB, bytes Store, id string) (File, io.ReadCloser, error) {
	if id == "" {
		return File{}, nil, fault.NotFound.New("there is no such file")
	}
	var row store.FileRow
	if err := db.Snapshot(ctx, database.Scope{Role: database.Carrier}, func(tx *database.DB) (err error) {
		row, err = store.New(tx).File(ctx, id)
		return err
	}); err != nil {
		return File{}, nil, err
	}
	content, err := bytes.Open(ctx, id)
	return File{ID: id, Purpose: Purpose(row.Purpose), Name: row.Name, ContentType: row.ContentType, Size: row.Size}, content, err
}

// InMemory returns bytes as an upload.
func InMemory(name string, content []byte) Upload {
	return Upload{name, io.NewSectionReader(bytes.NewReader(content), 0, int64(len(content)))}
}

// OpenBrand returns a tenant's logo or favicon, which anyone who comes to its host may see.
func OpenBrand(ctx context.Context, db *database.DB, bytes Store, tenant tenancy.Tenant, purpose Purpose) (File, io.ReadCloser, error) {
	if tenant.ResellerID == 0 || purpose != Logo && purpose != Favicon {
		return File{}, nil, fault.NotFound.New("there is no such file")
	}
	visitor := identity.Actor{Scope: database.Scope{Role: database.Reseller, ResellerID: tenant.ResellerID}, Permissions: []identity.Permission{identity.ReadSetup}}
	return Open(ctx, db, bytes, visitor, tenant.Slug, purpose)
}
