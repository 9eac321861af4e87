package legacyimport

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"tronco/internal/domain/customers"
	"tronco/internal/domain/numbers"
	"tronco/internal/platform/database"
	"tronco/internal/value/fault"
	"tronco/internal/value/phone"
)

// portSteps has how the ERP's words for each step start, without their accents.
var portSteps = map[numbers.Step]string{
	numbers.Requested: "solicitad pendente abert aguardando",
	numbers.Submitted: "enviad em-andamento em-analise",
	numbers.Scheduled: "agendad",
	numbers.Completed: "concluid finalizad portad",
	numbers.Rejected:  "recusad rejeitad negad",
	numbers.Cancelled: "cancelad",
}

func portStep(status string) numbers.Step {
	for step, words := range portSteps {
		for word := range strings.FieldsSeq(words) {
			if strings.HasPrefix(customers.CodeFrom(status), word) {
				return step
			}
		}
	}
	return ""
}

// portNote is on the steps that the import records.
const portNote = "Importado do ERP"

// draftPorts brings only the requests. The numbers that have arrived are rows of their own table.
func (d *draft) draftPorts() {
	for _, r := range d.underTrunks(ports) {
		r.Name = r.cells["number"]
		number, err := didKind.read(r.cells)
		switch step := portStep(r.cells["status"]); {
		case r.cells.isDeleted() && r.Record == "":
			r.leaveOutDeleted()
		case r.cells.isDeleted():
			d.writePort(r, func(ctx context.Context) error { return d.movePort(ctx, r, numbers.Cancelled) })
		case err != nil:
			r.leaveOutFor(err.Error())
		case step == "":
			r.warn("the status %q is not one that the import knows", r.cells["status"])
			r.leaveOut()
		case r.Record != "":
			if number != r.agreed["number"] {
				r.differs = true
				r.warn("the ERP's number is now %s, and the request stays for %s", number, r.agreed["number"])
			}
			d.writePort(r, func(ctx context.Context) error { return d.movePort(ctx, r, step) })
		default:
			if t := d.parent(r); t != nil {
				d.writePort(r, func(ctx context.Context) error { return d.recordPort(ctx, r, t, phone.DID(number), step) })
			}
		}
	}
}

// writePort leaves out a row whose request is refused. Such a refusal comes before anything is written.
func (d *draft) writePort(r *row, write func(context.Context) error) {
	d.afterwards = append(d.afterwards, func(ctx context.Context) error {
		err := write(ctx)
		if _, refused := errors.AsType[fault.List](err); !refused && !errors.Is(err, fault.Conflict) {
			return err
		}
		r.leaveOutFor(err.Error())
		r.Changes, r.agreed["state"] = nil, r.was.Agreed["state"]
		return nil
	})
}

func (d *draft) recordPort(ctx context.Context, r *row, t *trunk, number phone.DID, step numbers.Step) error {
	ref, _, err := customers.Find(ctx, d.tx, customers.Name{Reseller: d.Reseller, Subscription: t.Record})
	if err != nil {
		return err
	}
	ported := r.cells.day("ported")
	past := numbers.Past{
		PortRequest: numbers.PortRequest{Numbers: []phone.DID{number}, Donor: r.cells["donor"]}, State: step, Note: portNote,
		RequestedOn: min(r.since, cmp.Or(ported, r.since)), EndedOn: min(cmp.Or(ported, d.today), d.today),
	}
	if step == numbers.Scheduled {
		past.ScheduledOn = ported
	}
	if r.Record, err = numbers.Record(ctx, d.tx, ref, past); err == nil {
		r.Outcome, r.agreed["number"] = Made, string(number)
		r.takes("state", string(step), "")
	}
	return err
}

func (d *draft) movePort(ctx context.Context, r *row, step numbers.Step) error {
	port, err := numbers.FindPort(ctx, d.tx, d.actor, numbers.Ports.Need, r.Record)
	if err != nil || !r.takes("state", string(step), string(port.State)) {
		return err
	}
	move := numbers.Move{To: step, Note: portNote}
	if step == numbers.Scheduled || step == numbers.Completed {
		move.Day = cmp.Or(r.cells.day("ported"), d.today)
	}
	return numbers.Advance(ctx, d.tx, d.actor, d.now, r.Record, move, func(*database.DB, numbers.Arrival) error { return nil })
}
