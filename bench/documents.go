package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"log"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"tronco/internal/connector/storage"
	"tronco/internal/domain/files"
	"tronco/internal/domain/identity"
	"tronco/internal/platform/cluster"
	"tronco/internal/platform/database"
	"tronco/internal/ui/paper"
	"tronco/internal/value/calendar"
	"tronco/internal/workflow/demo"
)

// timeDocuments prints every document of a closed month, each with its reseller's logo and, if it is open, a Pix code.
// No command does that, so it is done here, as the server's jobs do it.
func timeDocuments(ctx context.Context, dir string, size demo.Size) (err error) {
	const limit = 10
	month := calendar.Date(2026, time.September, 1).Month()
	if err := writeMonth(dir, demo.NewCarrier(*seed, size, month), month); err != nil {
		return err
	}
	r, err := newRound(ctx, dir)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, r.server.Close()) }()
	yardstick, printing := &step{}, &step{}
	r.run(ctx, "migrate")
	r.timeYardstick(ctx, dir, yardstick)
	r.run(ctx, "apply", filepath.Join(dir, "setup.yaml"))
	r.run(ctx, "cdr", "import", "--source", "pulse", filepath.Join(dir, "calls.csv"))
	r.run(ctx, "cycle", "close", month.String())
	numbers := strings.Fields(r.psql(ctx, &step{}, "SELECT number FROM billing.documents"))

	db, err := database.Open(ctx, r.server.URL(cluster.Owner))
	if err != nil {
		return err
	}
	defer db.Close()
	store, err := storage.Open(ctx, filepath.Join(r.data, "files"))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, store.Close()) }()
	printer := paper.Printer{DB: db, Files: store, Actor: identity.Operator("bench", "cli"), Now: month.End()}
	if err := r.addKeysAndLogos(ctx, dir, printer); err != nil {
		return err
	}
	for round := range *rounds {
		log.Printf("printing, round %d of %d", round+1, *rounds)
		start := time.Now()
		if err := printAll(ctx, printer, numbers); err != nil {
			return err
		}
		printing.times = append(printing.times, time.Since(start))
	}
	ratio := printing.median().Seconds() / yardstick.median().Seconds()
	return printTable(fmt.Sprintf("\nStep\tSeconds\tFastest to slowest\tY\tIn Y\tAt most\t\n%d PDFs on %d cores\t%.3f\t%.3f to %.3f\t%.3f\t%.2f\t%d Y\t%s\n",
		len(numbers), runtime.NumCPU(), printing.median().Seconds(), slices.Min(printing.times).Seconds(), slices.Max(printing.times).Seconds(),
		yardstick.median().Seconds(), ratio, limit, verdict(ratio <= limit)))
}

func (r *round) addKeysAndLogos(ctx context.Context, dir string, printer paper.Printer) error {
	const pix = "pix: {key: pix@bench.example, name: Bench, city: Recife}"
	setup := "carrier: {" + pix + "}\nresellers:\n"
	for i, slug := range strings.Fields(r.psql(ctx, &step{}, "SELECT slug FROM tenancy.resellers")) {
		setup += fmt.Sprintf("  - {slug: %s, settings: {%s}}\n", slug, pix)
		logo := image.NewRGBA(image.Rect(0, 0, 600, 160))
		for pixel := range 600 * 160 {
			logo.Set(pixel%600, pixel/600, color.RGBA{uint8(i), uint8(pixel % 600 / 3), uint8(pixel / 600), 255})
		}
		var file bytes.Buffer
		r.err = errors.Join(r.err, png.Encode(&file, logo), files.Put(ctx, printer.DB, printer.Files, printer.Actor, slug, files.Logo, files.InMemory("logo.png", file.Bytes())))
	}
	path := filepath.Join(dir, "pix.yaml")
	r.err = errors.Join(r.err, os.WriteFile(path, []byte(setup), 0o600))
	r.run(ctx, "apply", path)
	return r.err
}

func printAll(ctx context.Context, printer paper.Printer, numbers []string) error {
	var printers sync.WaitGroup
	failures := make([]error, runtime.NumCPU())
	for first := range failures {
		printers.Go(func() {
			for i := first; i < len(numbers) && failures[first] == nil; i += len(failures) {
				_, failures[first] = printer.Document(ctx, numbers[i], false)
			}
		})
	}
	printers.Wait()
	return errors.Join(failures...)
}
