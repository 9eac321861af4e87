package sippulsetest

import (
	"encoding/xml"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

const (
	envelopeSpace = "http://schemas.xmlsoap.org/soap/envelope/"
	serviceSpace  = "http://service.ws.sippulse.voffice.com.br/"
)

// A shape is names in their order. After a colon is the type, if it is no string, and ! marks one that is required.
var shapes = map[string]string{
	"subscriber": `accountCode activeIncomingCalls:b! activeOutgoingCalls:b! addServiceHeader:b! address areaCode:i blockAnonymousCalls:b! blockCollectCalls:b
		blockEntry0303:b! callFwd callLimit:i callsOnlyByIp:b! city cityCode complement contractNumber copyPassertedRpid:b! countryCode:i document domain
		emailAddress firstName fwdBusy id:i lastName localArea lowCreditLimit:d! lowCreditNotification:b! mobile:i noAnswer number password passwordPortal phone:i
		profile quarter ratePlanId:i resellerBillingType:i! resellerId:i resellerMarkup:d! resellerRatePlanId:i rings:i rpid softphoneAllowed:b! state username
		validateSource0303:b! voiceMailPassword:i voicemail:b! zip`,
	"did":       "accountCode aliasUsername didHeader didToRuri:b! domain gwid id:i localArea monthlySubscription:d reverseBilling:b! username",
	"principal": "login! password!",
}

type slot struct {
	name, kind string
	required   bool
}

func slotsOf(shape string) (slots []slot) {
	for word := range strings.FieldsSeq(shape) {
		word, required := strings.CutSuffix(word, "!")
		name, kind, _ := strings.Cut(word, ":")
		slots = append(slots, slot{name, kind, required})
	}
	return slots
}

type node struct {
	XMLName xml.Name
	Text    string `xml:",chardata"`
	Nodes   []node `xml:",any"`
}

// Record is the fields of a subscriber, a number or a request.
type Record map[string]string

// fields holds a node's children to a shape, and returns them with those of its children's children. The principal's have that as a prefix.
func (n node) fields(shape string) (Record, error) {
	record, left := Record{}, n.Nodes
	for _, s := range slotsOf(shape) {
		if len(left) == 0 || left[0].XMLName != (xml.Name{Local: s.name}) {
			if s.required {
				return nil, fmt.Errorf("%s lacks %s, or has it out of order or in a namespace", n.XMLName.Local, s.name)
			}
			continue
		}
		if err := record.take(s, left[0]); err != nil {
			return nil, err
		}
		left = left[1:]
	}
	if len(left) > 0 {
		return nil, fmt.Errorf("%s has %v, which is unknown, out of order or in a namespace", n.XMLName.Local, left[0].XMLName)
	}
	return record, nil
}

func (r Record) take(s slot, n node) (err error) {
	if shape, nested := shapes[s.name]; nested {
		inner, err := n.fields(shape)
		for name, value := range inner {
			r[map[string]string{"principal": "principal."}[s.name]+name] = value
		}
		return err
	}
	switch r[s.name] = n.Text; s.kind {
	case "i":
		_, err = strconv.ParseInt(n.Text, 10, 64)
	case "d":
		_, err = strconv.ParseFloat(n.Text, 64)
	case "b":
		if !slices.Contains([]string{"true", "false", "1", "0"}, n.Text) {
			err = fmt.Errorf("%s is no boolean", s.name)
		}
	}
	return err
}

func tag(name, text string) string {
	var escaped strings.Builder
	_ = xml.EscapeText(&escaped, []byte(text)) // memory takes any write
	return fmt.Sprintf("<%s>%s</%[1]s>", name, escaped.String())
}

func (r Record) spell(name, shape string) string {
	text := "<" + name + ">"
	for _, s := range slotsOf(shapes[shape]) {
		if value, has := r[s.name]; has {
			text += "\n  " + tag(s.name, value)
		}
	}
	return text + "\n</" + name + ">"
}

func envelope(body string) string {
	return xml.Header + `<S:Envelope xmlns:S="` + envelopeSpace + `"><S:Body>` + body + "</S:Body></S:Envelope>"
}

func fault(code, message, detail string) string {
	return envelope("<S:Fault>" + tag("faultcode", "S:"+code) + tag("faultstring", message) + detail + "</S:Fault>")
}

func exception(message string) string {
	return fault("Server", "WSException", `<detail><ns2:WSException xmlns:ns2="`+serviceSpace+`">`+tag("faultMessage", message)+"</ns2:WSException></detail>")
}
