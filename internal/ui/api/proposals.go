package api

import (
	"context"
	"io"

	"tronco/internal/domain/files"
	"tronco/internal/domain/identity"
	"tronco/internal/domain/sales"
	"tronco/internal/value/calendar"
	"tronco/internal/value/fault"
	"tronco/internal/workflow/selling"
)

// ProposalPath names a proposal.
type ProposalPath struct {
	Code string `path:"proposal"`
}

// CopyPath names one of a contract's files.
type CopyPath struct {
	Copy sales.Copy `path:"copy" enum:"original,signed,audit,certificate"`
}

// AgreementPath names a contract.
type AgreementPath struct {
	Number string `path:"agreement" doc:"The contract's number."`
}

type (
	toProposal[T any] struct {
		ProposalPath
		Body T
	}
	toReseller[T any] struct {
		ResellerPath
		Body T
	}
	agreementCopy struct {
		AgreementPath
		CopyPath
	}
	pipelineQuery struct {
		Reseller string `query:"reseller" doc:"A reseller's slug. By default, all that the token sees."`
		Since    string `query:"since" doc:"The first day on which those that count were opened."`
	}
	resultsQuery struct {
		ResellerPath
		By   sales.Grouping `query:"by" enum:"brokers,teams,managers,sellers" default:"teams"`
		From string         `query:"from" doc:"The first month. By default, the present one."`
		To   string         `query:"to" doc:"The last month. By default, the present one."`
	}
	timelineNote struct {
		Text string `json:"text"`
	}
	newPIN struct {
		PIN string `json:"pin"`
	}
	oneTimeCode struct {
		Code string `json:"code"`
	}
)

func (a *api) desk(c *request) selling.Desk {
	return selling.Desk{Desk: sales.Desk{DB: c.db, Files: a.Files, Site: a.Site, Now: c.now, Outside: a.Signing, HasMail: a.HasMail}}
}

func (a *api) proposals() {
	const at, read, write = "/proposals/{proposal}", identity.ReadProposals, identity.ManageProposals
	listAndExport(a, "proposals", "List proposals, newest first", sales.Proposals)
	list(a, "proposal-revisions", "List what was sent", sales.Revisions)
	list(a, "proposal-events", "List proposals' timelines", sales.Timeline)
	listAndExport(a, "trials", "List free trials", sales.Trials)
	add(a, route{pattern: "GET /pipeline", id: "get-pipeline", summary: "Count proposals by column, by step of the funnel and by reason for loss", need: identity.ReadProposals},
		func(ctx context.Context, c *request, in *pipelineQuery) (sales.Pipeline, error) {
			since, err := calendar.ParseDay(in.Since)
			if err != nil && in.Since != "" {
				return sales.Pipeline{}, fault.New("since", "%v", err)
			}
			return sales.PipelineOf(ctx, c.db, c.actor, in.Reseller, since)
		})
	add(a, route{pattern: "POST /resellers/{reseller}/proposal-quotes", id: "quote-offer", summary: "Price an offer, and store nothing", need: write, repeats: byNature},
		func(ctx context.Context, c *request, in *toReseller[sales.Offer]) (sales.Quote, error) {
			return a.desk(c).Quote(ctx, c.actor, in.Reseller, in.Body)
		})
	add(a, route{pattern: "POST /resellers/{reseller}/proposals", id: "open-proposal", summary: "Add a lead, with or without an offer", need: write, created: true},
		func(ctx context.Context, c *request, in *toReseller[sales.Input]) (created[string], error) {
			code, err := a.desk(c).Open(ctx, c.actor, in.Reseller, in.Body)
			return created[string]{code}, err
		})
	add(a, route{pattern: "GET " + at, id: "get-proposal", summary: "Show a proposal", need: read},
		func(ctx context.Context, c *request, in *ProposalPath) (sales.Proposal, error) {
			return sales.Find(ctx, c.db, c.actor, in.Code)
		})
	add(a, route{pattern: "PUT " + at, id: "edit-proposal", summary: "Replace a proposal's lead and offer", need: write},
		func(ctx context.Context, c *request, in *toProposal[sales.Input]) (none, error) {
			return none{}, a.desk(c).Edit(ctx, c.actor, in.Code, in.Body)
		})
	// These three take no idempotency key, since its stored reply would hold their secret.
	add(a, route{pattern: "POST " + at + "/revisions", id: "send-proposal", summary: "Freeze the offer, and send it", need: write, repeats: byNature, created: true},
		func(ctx context.Context, c *request, in *ProposalPath) (sales.Dispatch, error) {
			return a.desk(c).Send(ctx, c.actor, in.Code)
		})
	add(a, route{pattern: "POST " + at + "/pin", id: "renew-pin", summary: "Replace the PIN", need: write, repeats: byNature},
		func(ctx context.Context, c *request, in *ProposalPath) (newPIN, error) {
			pin, err := a.desk(c).NewPIN(ctx, c.actor, in.Code)
			return newPIN{pin}, err
		})
	add(a, route{pattern: "POST " + at + "/code", id: "hand-code", summary: "Make a code to sign with, where there is no mail server", need: write, repeats: byNature},
		func(ctx context.Context, c *request, in *ProposalPath) (oneTimeCode, error) {
			code, err := a.desk(c).HandCode(ctx, c.actor, in.Code)
			return oneTimeCode{code}, err
		})
	add(a, route{pattern: "POST " + at + "/notes", id: "note-proposal", summary: "Add a note to the timeline", need: write},
		func(ctx context.Context, c *request, in *toProposal[timelineNote]) (none, error) {
			return none{}, a.desk(c).Note(ctx, c.actor, in.Code, in.Body.Text)
		})
	add(a, route{pattern: "POST " + at + "/loss", id: "lose-proposal", summary: "Mark a proposal as lost", need: write},
		func(ctx context.Context, c *request, in *toProposal[sales.Loss]) (none, error) {
			return none{}, a.desk(c).Lose(ctx, c.actor, in.Code, in.Body)
		})

	add(a, route{pattern: "PUT " + at + "/assignment", id: "assign-proposal", summary: "Say whose a proposal is, until it is signed", need: write},
		func(ctx context.Context, c *request, in *toProposal[sales.Assignment]) (none, error) {
			return none{}, a.desk(c).Assign(ctx, c.actor, in.Code, in.Body)
		})
	listAndExport(a, "sales-credits", "List whom each sale counts for", sales.Credits)
	add(a, route{pattern: "GET /resellers/{reseller}/sales-results", id: "get-sales-results", summary: "Sum sales and paid margin by broker, team, manager or seller", need: read},
		func(ctx context.Context, c *request, in *resultsQuery) (whole[sales.Result], error) {
			var months [2]calendar.Month
			for i, text := range []string{in.From, in.To} {
				months[i] = calendar.DayOf(c.now).Month()
				if text != "" && months[i].UnmarshalText([]byte(text)) != nil {
					return whole[sales.Result]{}, fault.New([]string{"from", "to"}[i], "%q is not a month such as 2026-09", text)
				}
			}
			results, err := sales.ResultsOf(ctx, c.db, c.actor, in.Reseller, in.By, months[0], months[1])
			return whole[sales.Result]{results}, err
		})

	list(a, "agreements", "List the contracts that proposals have led to", sales.Contracts)
	add(a, route{pattern: "GET /agreements/{agreement}", id: "get-agreement", summary: "Show a contract and its signature"},
		func(ctx context.Context, c *request, in *AgreementPath) (sales.Contract, error) {
			return sales.FindContract(ctx, c.db, c.actor, in.Number)
		})
	download(a, route{pattern: "GET /agreements/{agreement}/{copy}", id: "get-agreement-copy", summary: "Download one of a contract's files"}, pdfType,
		func(ctx context.Context, c *request, in *agreementCopy) (files.File, io.ReadCloser, error) {
			return a.printer(c).ContractCopy(ctx, in.Number, in.Copy)
		})
}
