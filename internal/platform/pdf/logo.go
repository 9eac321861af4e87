package pdf

import (
	"bytes"
	"crypto/sha256"
	"image"
	"image/jpeg"
	"image/png"
	"sync"

	"codeberg.org/go-pdf/fpdf"
	"golang.org/x/image/draw"
	_ "golang.org/x/image/webp" // A logo may be a WebP.
)

const (
	logoWidth, logoHeight = 150.0, 34.0
	logoPixelsPerPoint    = 300.0 / 72
	// A small file can declare a huge picture, so these are checked before decoding.
	maxLogoSide, maxLogoPixels = 8192, 5_000_000
	maxCachedLogos             = 64
)

// logo is small and opaque, which fpdf copies into the file without decoding.
type logo struct {
	file          []byte
	format        string
	width, height float64
}

// logos spares a billing run from decoding the same logo for each invoice.
var logos = struct {
	sync.Mutex
	byHash map[[sha256.Size]byte]*logo
}{byHash: map[[sha256.Size]byte]*logo{}}

// preparedLogo returns nil for a file that cannot be used.
func preparedLogo(file []byte) *logo {
	hash := sha256.Sum256(file)
	// Decoding under the lock keeps one full-size picture in memory at a time.
	logos.Lock()
	defer logos.Unlock()
	prepared, ok := logos.byHash[hash]
	if !ok {
		if len(logos.byHash) == maxCachedLogos {
			clear(logos.byHash)
		}
		prepared = shrinkLogo(file)
		logos.byHash[hash] = prepared
	}
	return prepared
}

func shrinkLogo(file []byte) *logo {
	size, _, err := image.DecodeConfig(bytes.NewReader(file))
	if err != nil || min(size.Width, size.Height) < 1 || max(size.Width, size.Height) > maxLogoSide || size.Width*size.Height > maxLogoPixels {
		return nil
	}
	source, _, err := image.Decode(bytes.NewReader(file))
	if err != nil {
		return nil
	}
	width, height := float64(size.Width), float64(size.Height)
	points := min(logoWidth/width, logoHeight/height)
	scale := min(1, points*logoPixelsPerPoint)
	onWhite := image.NewRGBA(image.Rect(0, 0, max(1, int(width*scale)), max(1, int(height*scale))))
	draw.Draw(onWhite, onWhite.Rect, image.White, image.Point{}, draw.Src)
	draw.BiLinear.Scale(onWhite, onWhite.Rect, source, source.Bounds(), draw.Over, nil)

	var lossless, lossy bytes.Buffer
	if png.Encode(&lossless, onWhite) != nil || jpeg.Encode(&lossy, onWhite, &jpeg.Options{Quality: 90}) != nil {
		return nil
	}
	// JPEG blurs edges, so it has to save much.
	if lossless.Len() > 2*lossy.Len() {
		return &logo{lossy.Bytes(), "jpg", width * points, height * points}
	}
	return &logo{lossless.Bytes(), "png", width * points, height * points}
}

func (c *canvas) logo(l *logo) {
	options := fpdf.ImageOptions{ImageType: l.format}
	c.doc.RegisterImageOptionsReader("logo", options, bytes.NewReader(l.file))
	c.doc.ImageOptions("logo", margin, c.y, l.width, l.height, false, options, 0, "")
	c.y += l.height
}
