package api

import (
	"cmp"
	"context"
	"io"

	"tronco/internal/domain/files"
	"tronco/internal/domain/provisioning"
	"tronco/internal/domain/sales"
	"tronco/internal/value/fault"
	"tronco/internal/workflow/selling"
)

// Unlocking names a proposal, and proves the right to it.
type Unlocking struct {
	ProposalPath
	PIN string `header:"X-Proposal-PIN" doc:"The six digits. Ten wrong ones lock the proposal."`
}

type (
	fromLead[T any] struct {
		Unlocking
		Body T
	}
	acceptance struct {
		Revision     int32              `json:"revision" doc:"The one that was read."`
		Registration sales.Registration `json:"registration"`
	}
	leadsCopy struct {
		Unlocking
		CopyPath
	}
)

func (u Unlocking) unlock(ctx context.Context, desk selling.Desk) (sales.Pass, error) {
	return desk.Unlock(ctx, u.Code, u.PIN)
}

type unlocker interface {
	unlock(context.Context, selling.Desk) (sales.Pass, error)
}

// leadStep registers what a lead does with only its PIN. The reply is the proposal as it then stands.
func leadStep[I unlocker](a *api, pattern, id, summary string, step func(context.Context, *request, sales.Pass, I) error) {
	add(a, route{pattern: pattern, id: id, summary: summary, public: true, repeats: byNature}, func(ctx context.Context, c *request, in *I) (sales.Public, error) {
		pass, err := (*in).unlock(ctx, a.desk(c))
		if err == nil && step != nil {
			err = step(ctx, c, pass, *in)
		}
		if err != nil {
			return sales.Public{}, err
		}
		return a.desk(c).View(ctx, pass)
	})
}

func (a *api) leads() {
	const at = "/p/{proposal}"
	leadStep[Unlocking](a, "GET "+at, "view-proposal", "Show a proposal as its lead sees it", nil)
	leadStep(a, "POST "+at+"/acceptance", "accept-proposal", "Accept, with the registration data", func(ctx context.Context, c *request, pass sales.Pass, in fromLead[acceptance]) error {
		return a.desk(c).Accept(ctx, pass, a.printer(c).Contract, in.Body.Revision, in.Body.Registration)
	})
	leadStep(a, "POST "+at+"/refusal", "decline-proposal", "Decline", func(ctx context.Context, c *request, pass sales.Pass, in fromLead[sales.Loss]) error {
		return a.desk(c).Decline(ctx, pass, in.Body)
	})
	leadStep(a, "POST "+at+"/trial", "begin-trial", "Start the free trial", func(ctx context.Context, c *request, pass sales.Pass, _ Unlocking) error {
		return a.desk(c).BeginTrial(ctx, pass)
	})
	leadStep(a, "POST "+at+"/code", "ask-code", "Have a one-time code mailed to the signer", func(ctx context.Context, c *request, pass sales.Pass, _ Unlocking) error {
		return a.desk(c).AskCode(ctx, pass)
	})
	leadStep(a, "POST "+at+"/signature", "sign-contract", "Sign with that code", func(ctx context.Context, c *request, pass sales.Pass, in fromLead[oneTimeCode]) error {
		return a.desk(c).Sign(ctx, pass, in.Body.Code, c.From)
	})
	add(a, route{pattern: "POST " + at + "/trial/password", id: "renew-trial-password", summary: "Give the trial's account a new SIP password", public: true, repeats: byNature},
		func(ctx context.Context, c *request, in *Unlocking) (provisioning.Credentials, error) {
			pass, err := in.unlock(ctx, a.desk(c))
			if err != nil {
				return provisioning.Credentials{}, err
			}
			return a.desk(c).TrialPassword(ctx, pass, a.Switch)
		})
	download(a, route{pattern: "GET " + at + "/contract/{copy}", id: "get-own-contract", summary: "Download one of the contract's files", public: true}, pdfType,
		func(ctx context.Context, c *request, in *leadsCopy) (files.File, io.ReadCloser, error) {
			pass, err := in.unlock(ctx, a.desk(c))
			if err != nil {
				return files.File{}, nil, err
			}
			p, err := a.desk(c).View(ctx, pass)
			if p.Contract == nil {
				return files.File{}, nil, cmp.Or(err, fault.NotFound.New("there is no such file"))
			}
			c.actor = sales.Clerk
			return a.printer(c).ContractCopy(ctx, p.Contract.Number, in.Copy)
		})
}
