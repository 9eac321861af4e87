package network

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"tronco/internal/domain/network/store"
	"tronco/internal/value/fault"
	"tronco/internal/value/taxid"
)

// Kind is a sort of entry: who or what the dated rows are about.
type Kind string

// The kinds. Members are the reseller's users, and are named by their e-mail addresses.
const (
	Members      Kind = "members"
	Teams        Kind = "teams"
	Brokers      Kind = "brokers"
	Companies    Kind = "companies"
	Persons      Kind = "persons"
	Institutions Kind = "institutions"
	Accounts     Kind = "accounts"
	BankUsers    Kind = "bank_users"
)

// OwnKinds are all but Members, each after those that it depends on.
var OwnKinds = []Kind{Teams, Brokers, Companies, Persons, Institutions, Accounts, BankUsers}

// Entry is a team, a broker or the like.
type Entry struct {
	Code        string `json:"code" sql:"t.code" doc:"A company's is its CNPJ, and a person's their CPF."`
	Name        string `json:"name" sql:"t.name" doc:"A bank user's is its login."`
	Company     string `json:"company,omitzero" sql:"coalesce((SELECT code FROM network.companies WHERE reseller_id = t.reseller_id AND id = t.company_id), '')" doc:"Of an account."`
	Institution string `json:"institution,omitzero" sql:"coalesce((SELECT code FROM network.institutions WHERE reseller_id = t.reseller_id AND id = t.institution_id), '')" doc:"Of an account or a bank user."`
}

// Tidy returns a code as it is stored.
func (k Kind) Tidy(code string) string {
	var document taxid.ID
	if (k == Companies || k == Persons) && document.UnmarshalText([]byte(code)) == nil {
		return string(document)
	}
	return strings.ToLower(strings.TrimSpace(code))
}

var codeShape = regexp.MustCompile(`^[a-z0-9][a-z0-9_.-]*$`)

func (k Kind) check(e Entry) (faults fault.List) {
	const cpfLength, cnpjLength = 11, 14
	fault.OneOf(&faults, "kind", k, OwnKinds...)
	faults.Text("code", e.Code)
	switch valid := taxid.ID(e.Code).Valid(); k {
	case Companies:
		faults.Check(valid && len(e.Code) == cnpjLength, "code", "must be a company's CNPJ")
	case Persons:
		faults.Check(valid && len(e.Code) == cpfLength, "code", "must be a person's CPF")
	default:
		faults.Check(codeShape.MatchString(e.Code), "code", "must be letters without accents, digits, dots and hyphens")
	}
	faults.RequireText("name", e.Name)
	faults.Check((e.Company != "") == (k == Accounts), "company", "is required of an account, and only of that")
	faults.Check((e.Institution != "") == (k == Accounts || k == BankUsers), "institution", "is required of an account or a bank user, and only of those")
	return faults
}

type named struct {
	kind Kind
	code string
}

// id returns zero for no code.
func (e *Editor) id(ctx context.Context, field string, kind Kind, code string) (int32, error) {
	if id, known := e.ids[named{kind, code}]; known || code == "" {
		return id, nil
	}
	found, err := store.New(e.tx).EntryID(ctx, e.resellerID, string(kind), code)
	if len(found) == 0 {
		return 0, cmp.Or(err, fault.New(field, "%s is not among the reseller's %s", code, kind))
	}
	e.ids[named{kind, code}] = found[0]
	return found[0], nil
}

// Put adds an entry or changes one, and says which: add, change, or nothing.
func (e *Editor) Put(ctx context.Context, kind Kind, entry Entry) (action string, err error) {
	entry.Code, entry.Company, entry.Institution = kind.Tidy(entry.Code), Companies.Tidy(entry.Company), Institutions.Tidy(entry.Institution)
	if faults := kind.check(entry); faults != nil {
		return "", faults
	}
	company, companyErr := e.id(ctx, "company", Companies, entry.Company)
	institution, err := e.id(ctx, "institution", Institutions, entry.Institution)
	if err := cmp.Or(companyErr, err); err != nil {
		return "", err
	}
	names, values := "name", []any{e.resellerID, entry.Code, entry.Name}
	if institution != 0 {
		names, values = names+", institution_id", append(values, institution)
	}
	if company != 0 {
		names, values = names+", company_id", append(values, company)
	}
	of := func(table string) string {
		return "ROW(" + table + "." + strings.ReplaceAll(names, ", ", ", "+table+".") + ")"
	}
	err = e.tx.QueryRow(ctx, fmt.Sprintf(`WITH put AS (
			INSERT INTO network.%s AS t (reseller_id, code, %s) VALUES (%s) ON CONFLICT (reseller_id, code) DO UPDATE SET (%[2]s) = %[4]s WHERE %[4]s <> %s RETURNING id)
		SELECT CASE WHEN NOT EXISTS (SELECT FROM put) THEN '' WHEN EXISTS (SELECT FROM network.%[1]s WHERE reseller_id = $1 AND code = $2) THEN 'change' ELSE 'add' END`,
		kind, names, strings.Join([]string{"$1", "$2", "$3", "$4", "$5"}[:len(values)], ", "), of("excluded"), of("t")), values...).Scan(&action)
	return action, err
}

// Drop removes an entry that was made by mistake. The database refuses one that any row or sale names.
func (e *Editor) Drop(ctx context.Context, kind Kind, code string) error {
	var faults fault.List
	if fault.OneOf(&faults, "kind", kind, OwnKinds...); faults != nil {
		return faults
	}
	id, err := e.id(ctx, "code", kind, kind.Tidy(code))
	if errors.As(err, new(fault.List)) {
		return fault.NotFound.New("there is no such record")
	}
	if err != nil {
		return err
	}
	if rows, err := e.rows(ctx, 1, string(kind), kind.Tidy(code)); err != nil {
		return err
	} else if len(rows) > 0 {
		return fault.Conflict.New("it is in use by %s", rows[0].named())
	}
	_, err = e.tx.Exec(ctx, fmt.Sprintf("DELETE FROM network.%s WHERE reseller_id = $1 AND id = $2", kind), e.resellerID, id)
	return err
}
