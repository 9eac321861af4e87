package api

import (
	"context"
	"errors"
	"fmt"
	"mime"

	"github.com/danielgtaylor/huma/v2"

	"tronco/internal/connector/cdrfile"
	"tronco/internal/domain/files"
	"tronco/internal/domain/identity"
	"tronco/internal/domain/rating"
	"tronco/internal/value/fault"
	"tronco/internal/workflow/switchboard"
)

const linesType = "application/x-ndjson"

// Ended is the reply to the end of a call.
type Ended struct {
	Repeated bool `json:"repeated" doc:"The call had been ended already, or its record imported."`
}

func (a *api) callControl() {
	add(a, route{
		pattern: "POST /calls/authorize", id: "authorize-call", summary: "Ask whether a call may start, or go on", need: identity.ControlCalls, repeats: byNature, lean: true,
		description: "A refusal is a 200 with allowed false. Asking again with the same call_id is safe and, once half of its time has passed, extends the call.",
	}, func(ctx context.Context, c *request, in *body[switchboard.Request]) (switchboard.Answer, error) {
		answer, err := a.Switchboard.Authorise(ctx, c.actor, in.Body)
		if err == nil {
			a.answers.WithLabelValues(string(answer.Reason)).Inc()
		}
		return answer, err
	})
	add(a, route{pattern: "POST /calls/end", id: "end-call", summary: "Rate a call, and free the rest of its reservation", need: identity.ControlCalls, repeats: byNature},
		func(ctx context.Context, c *request, in *body[switchboard.End]) (Ended, error) {
			repeated, err := a.Switchboard.End(ctx, c.actor, in.Body)
			return Ended{repeated}, err
		})
	list(a, "live-calls", "List the calls in progress", rating.OpenReservations)
	list(a, "unended-calls", "List the authorised calls that were neither ended nor recorded in time", rating.LapsedReservations)
}

// Imported says how a batch's rows ended.
type Imported struct {
	rating.Counts
	Rejections fault.List `json:"rejections,omitzero" doc:"The first thousand rows that could not be read."`
}

type sending struct {
	Source string `query:"source" doc:"The source's name. Its own token need not give it."`
	Name   string `query:"name" maxLength:"200" default:"sent to the API" doc:"What to call the batch in the list of imports."`
}

// Settled counts conflicts.
type Settled struct {
	Settled int `json:"settled"`
}

func (a *api) calls() {
	add(a, route{
		pattern: "POST /cdrs", id: "import-calls", summary: "Rate and store a batch of call records", need: identity.SendCalls, repeats: inBatches,
		description: "The body is JSON records or, with any other content type, a file in the source's format. Sending a record again changes nothing.",
		upload: &upload{rating.MaxUploadBytes, map[string]*huma.Schema{
			jsonType: schemaOf[[]cdrfile.Record](a), linesType: schemaOf[cdrfile.Record](a), csvType: binary, xlsxType: binary, "application/gzip": binary,
		}},
	}, a.importCalls)
	listAndExport(a, "calls", "List rated calls, a subscription at a time and oldest first", rating.CallList)
	listAndExport(a, "usage", "List each subscription's daily totals", rating.UsageList)
	add(a, route{
		pattern: "POST /uploads", id: "upload-calls", summary: "Store a file of calls, for a job to import", need: identity.ManageCalls, created: true,
		upload: &upload{rating.MaxUploadBytes, map[string]*huma.Schema{csvType: binary, xlsxType: binary, "application/gzip": binary}},
	}, func(ctx context.Context, c *request, in *sending) (created[int32], error) {
		id, err := rating.StartUpload(ctx, c.db, a.Files, c.actor, in.Source, files.Upload{Name: in.Name, Content: c.file.Bytes()})
		return created[int32]{id}, err
	})
	list(a, "uploads", "List uploaded files of calls, with how far each has been read", rating.Uploads)
	list(a, "imports", "List imports", rating.ImportList)
	listAndExport(a, "rejected-rows", "List the rows that imports could not read", rating.RejectedList)
	list(a, "watched-files", "List the files of watched folders", rating.FileList)
	listAndExport(a, "held-calls", "List the calls that are not rated", rating.HeldList)
	add(a, route{pattern: "GET /held-calls/summary", id: "summarise-held-calls", summary: "Group the held calls by what would release them", need: identity.ReadCarrier},
		func(ctx context.Context, c *request, _ *none) (whole[rating.HeldGroup], error) {
			held, err := rating.ListHeld(ctx, c.db, c.actor, "", 0)
			return whole[rating.HeldGroup]{held.Groups}, err
		})
	add(a, route{pattern: "POST /held-calls/resolutions", id: "resolve-conflicts", summary: "Settle conflicts between two versions of a call", need: identity.ManageCalls},
		func(ctx context.Context, c *request, in *body[rating.Resolution]) (Settled, error) {
			settled, err := rating.Resolve(ctx, c.db, c.actor, in.Body)
			return Settled{settled}, err
		})
}

func (a *api) importCalls(ctx context.Context, c *request, in *sending) (result Imported, err error) {
	source, err := rating.FindSource(ctx, c.db, c.actor, in.Source)
	if err != nil {
		return result, err
	}
	memory, err := a.imports.Take(ctx)
	if err != nil {
		return result, err
	}
	defer a.imports.Give(memory)
	input := rating.Input{Source: source, FileName: in.Name, Now: c.now, Memory: memory, Stored: func(rejected []rating.Rejection) {
		for _, row := range rejected[:min(len(rejected), maxListedFaults-len(result.Rejections))] {
			result.Rejections = append(result.Rejections, fault.Fault{Line: int(row.Line), Message: row.Cause})
		}
	}}
	var file *cdrfile.Reader
	if contentType, _, _ := mime.ParseMediaType(c.Request.Header.Get("Content-Type")); contentType == jsonType || contentType == linesType {
		input.Calls, err = cdrfile.OpenJSON(c.file.Bytes(), source)
	} else if file, err = cdrfile.Open(c.file, source); err == nil {
		input.Calls = file
		defer func() { c.Failure = file.Close() }()
	}
	if err != nil {
		return result, fault.New("", "%s; for JSON, send Content-Type: %s", err, jsonType)
	}
	result.Counts, err = rating.Import(ctx, c.db, c.actor, input)
	if faults, ok := errors.AsType[fault.List](err); ok && result.Read > 0 {
		faults[0].Message += fmt.Sprintf("; the first %d rows were stored, and sending them again does no harm", result.Read)
	}
	return result, err
}
