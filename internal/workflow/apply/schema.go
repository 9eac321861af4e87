package apply

import (
	"encoding/json"
	"reflect"

	"github.com/google/jsonschema-go/jsonschema"

	"tronco/internal/domain/customers"
	"tronco/internal/domain/rating"
	"tronco/internal/tariff"
	"tronco/internal/value/brand"
	"tronco/internal/value/calendar"
	"tronco/internal/value/money"
	"tronco/internal/value/phone"
	"tronco/internal/value/taxid"
)

// Schema returns the JSON Schema of the setup file.
func Schema() ([]byte, error) {
	schema, err := SchemaOf[File]()
	if err != nil {
		return nil, err
	}
	schema.Schema, schema.Title = "https://json-schema.org/draft/2020-12/schema", "tronco setup file"
	return json.MarshalIndent(schema, "", "  ")
}

// SchemaOf returns the JSON Schema of a part of the file.
func SchemaOf[T any]() (*jsonschema.Schema, error) {
	decimal := &jsonschema.Schema{Types: []string{"string", "number"}, Pattern: `^-?\d+([.,]\d{1,4})?%?$`}
	return jsonschema.For[T](&jsonschema.ForOptions{TypeSchemas: map[reflect.Type]*jsonschema.Schema{
		reflect.TypeFor[calendar.Day]():       {Types: []string{"string", "null"}, Format: "date"},
		reflect.TypeFor[calendar.Month]():     {Type: "string", Pattern: `^\d{4}-\d\d$`},
		reflect.TypeFor[Instant]():            {Type: "string", Pattern: `^\d{4}-\d\d-\d\d`},
		reflect.TypeFor[money.Cents]():        {Type: "integer", Minimum: jsonschema.Ptr(0.0), Maximum: jsonschema.Ptr(float64(money.MaxCents))},
		reflect.TypeFor[money.Rate]():         decimal,
		reflect.TypeFor[money.Percent]():      decimal,
		reflect.TypeFor[taxid.ID]():           {Type: "string", Description: "A CPF or a CNPJ, with or without punctuation."},
		reflect.TypeFor[brand.Colour]():       {Type: "string", Pattern: `^#?[0-9a-fA-F]{6}$`},
		reflect.TypeFor[phone.DID]():          {Type: "string", Description: "A Brazilian number with its area code."},
		reflect.TypeFor[tariff.Mode]():        oneOf(tariff.CarrierInvoices, tariff.ResellerInvoices),
		reflect.TypeFor[tariff.PlanKind]():    oneOf(tariff.Package, tariff.Commitment),
		reflect.TypeFor[tariff.Overage]():     oneOf(tariff.ChargeOverage, tariff.BlockOverage),
		reflect.TypeFor[tariff.Destination](): oneOf(tariff.Landline.String(), tariff.Mobile.String(), tariff.Other.String(), tariff.Free.String()),
		reflect.TypeFor[customers.Payment]():  oneOf(customers.Postpaid, customers.Prepaid),
		reflect.TypeFor[rating.Format]():      oneOf(rating.SipPulse, rating.Asterisk, rating.FreeSWITCH, rating.CSV),
		reflect.TypeFor[rating.DateOrder]():   oneOf(rating.DayFirst, rating.MonthFirst),
		reflect.TypeFor[customers.Ref]():      {Type: "object"}, // no key of the file
		// YAML makes a number of a code such as 1500, and the reader takes it as it was typed.
		reflect.TypeFor[string](): {Types: []string{"string", "number"}},
	}})
}

func oneOf[T ~string](choices ...T) *jsonschema.Schema {
	schema := &jsonschema.Schema{Type: "string"}
	for _, choice := range choices {
		schema.Enum = append(schema.Enum, string(choice))
	}
	return schema
}
