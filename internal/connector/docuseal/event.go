package docuseal

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"
)

// SignatureHeader has a webhook's time in Unix seconds, a dot, and the HMAC-SHA256 of that time, a dot and the body.
const SignatureHeader = "X-Docuseal-Signature"

const maxSkew = 5 * time.Minute

// IsSigned reports whether a webhook was signed lately with the secret, whose whsec_ is part of the key.
func IsSigned(secret, header string, body []byte, now time.Time) bool {
	stamp, given, _ := strings.Cut(header, ".")
	seconds, err := strconv.ParseInt(stamp, 10, 64)
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write([]byte(stamp + "."))
	mac.Write(body)
	return secret != "" && err == nil && now.Sub(time.Unix(seconds, 0)).Abs() <= maxSkew && hmac.Equal([]byte(given), fmt.Appendf(nil, "%x", mac.Sum(nil)))
}

// ParseEvent returns the submission that a webhook is about, or nothing if it is about something else.
func ParseEvent(body []byte) (id string, err error) {
	var event struct {
		Type string `json:"event_type"`
		Data struct {
			ID         json.Number
			Submission struct{ ID json.Number }
		}
	}
	if json.Unmarshal(body, &event) != nil || event.Type == "" {
		return "", errors.New("this is not an event of DocuSeal")
	}
	switch about, _, _ := strings.Cut(event.Type, "."); about {
	case "submission":
		id = event.Data.ID.String()
	case "form": // its own id is the signer's
		id = event.Data.Submission.ID.String()
	}
	return id, nil
}
