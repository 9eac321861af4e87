// Package brand is how a reseller's portal looks, with colours that stay readable whatever was chosen.
package brand

import (
	"encoding/hex"
	"fmt"
	"math"
	"net/url"
	"strings"

	"tronco/internal/value/fault"
)

// Brand is what a reseller shows its customers. Its logo and favicon are files.
type Brand struct {
	Name         string `json:"name,omitzero" jsonschema:"By default, the legal name."`
	Colour       Colour `json:"colour,omitzero" jsonschema:"Of buttons, links and charts, such as #0f766e."`
	MenuColour   Colour `json:"menu_colour,omitzero"`
	SupportEmail string `json:"support_email,omitzero"`
	SupportPhone string `json:"support_phone,omitzero"`
	SupportURL   string `json:"support_url,omitzero"`
}

// Check adds the brand's faults, whose field names start with at.
func (b Brand) Check(faults *fault.List, at string) {
	faults.Text(at+"name", b.Name)
	faults.Email(at+"support_email", b.SupportEmail)
	faults.Text(at+"support_phone", b.SupportPhone)
	faults.Text(at+"support_url", b.SupportURL)
	address, err := url.Parse(b.SupportURL)
	faults.Check(b.SupportURL == "" || err == nil && address.Scheme == "https" && address.Host != "", at+"support_url", "must be an address that starts with https://")
}

// Colour is #rrggbb, or empty for the default.
type Colour string

// The two colours of text.
const (
	White Colour = "#ffffff"
	Black Colour = "#000000"
)

// UnmarshalText reads #0f766e or 0F766E.
func (c *Colour) UnmarshalText(text []byte) error {
	channels, err := hex.DecodeString(strings.TrimPrefix(string(text), "#"))
	if err != nil || len(channels) != 3 {
		return fmt.Errorf("%q is not a colour such as #0f766e", text)
	}
	*c = Colour("#" + hex.EncodeToString(channels))
	return nil
}

func (c Colour) channels() []byte {
	channels, _ := hex.DecodeString(string(c[1:])) // UnmarshalText has checked it
	return channels
}

// luminance is as WCAG defines it.
func (c Colour) luminance() (sum float64) {
	weights := [...]float64{0.2126, 0.7152, 0.0722}
	for i, channel := range c.channels() {
		light := float64(channel) / 255
		if light <= 0.04045 {
			sum += weights[i] * light / 12.92
		} else {
			sum += weights[i] * math.Pow((light+0.055)/1.055, 2.4)
		}
	}
	return sum
}

// Contrast returns WCAG's ratio between two colours, from 1 to 21. Text needs 4.5.
func (c Colour) Contrast(other Colour) float64 {
	a, b := c.luminance()+0.05, other.luminance()+0.05
	return max(a, b) / min(a, b)
}

// Ink returns the colour of text on this one. The better of black and white always reaches 4.5.
func (c Colour) Ink() Colour {
	if c.Contrast(White) >= 4.5 {
		return White
	}
	return Black
}

// AsText returns the colour, darkened until it can be read on the page and on its own tint.
func (c Colour) AsText() Colour {
	for c.Contrast(White) < 5.5 {
		channels := c.channels()
		for i := range channels {
			channels[i] = byte(int(channels[i]) * 95 / 100)
		}
		c = Colour("#" + hex.EncodeToString(channels))
	}
	return c
}
