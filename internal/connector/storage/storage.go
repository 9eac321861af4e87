// Package storage keeps files' bytes in a private folder, or in an S3-compatible bucket.
package storage

import (
	"context"
	"fmt"
	"io"
	"strings"

	"gocloud.dev/blob"
	"gocloud.dev/blob/fileblob"
	_ "gocloud.dev/blob/s3blob" // for s3:// addresses
	"gocloud.dev/gcerrors"
)

// Bucket is a files.Store.
type Bucket struct{ bucket *blob.Bucket }

// Open takes a folder's path, or an address such as s3://name?region=sa-east-1.
func Open(ctx context.Context, place string) (_ *Bucket, err error) {
	var b Bucket
	switch {
	case strings.HasPrefix(place, "s3://"):
		b.bucket, err = blob.OpenBucket(ctx, place)
	case strings.HasPrefix(place, "/"):
		b.bucket, err = fileblob.OpenBucket(place, &fileblob.Options{CreateDir: true, DirFileMode: 0o700, NoTempDir: true, Metadata: fileblob.MetadataDontWrite})
	default:
		err = fmt.Errorf("%q is neither a folder's whole path nor an s3:// address", place)
	}
	return &b, err
}

// Put stores content. Until it has all been written, the key has nothing.
func (b *Bucket) Put(ctx context.Context, key string, content io.Reader) error {
	return b.bucket.Upload(ctx, key, content, &blob.WriterOptions{ContentType: "application/octet-stream"})
}

// Open returns what is stored under a key.
func (b *Bucket) Open(ctx context.Context, key string) (io.ReadCloser, error) {
	return b.bucket.NewReader(ctx, key, nil)
}

// Delete removes a key, if it is there.
func (b *Bucket) Delete(ctx context.Context, key string) error {
	if err := b.bucket.Delete(ctx, key); gcerrors.Code(err) != gcerrors.NotFound {
		return err
	}
	return nil
}

// Close frees the bucket's connections.
func (b *Bucket) Close() error { return b.bucket.Close() }
