package brand

import (
	"fmt"
	"testing"
)

func TestEveryColourGetsReadableText(t *testing.T) {
	if got := fmt.Sprintf("%.2f %.2f", White.Contrast(Black), Colour("#767676").Contrast(White)); got != "21.00 4.54" {
		t.Fatalf("the contrasts of black and of the lightest readable grey on white are %s", got)
	}
	for value := 0; value < 1<<24; value += 4099 {
		c := Colour(fmt.Sprintf("#%06x", value))
		if c.Contrast(c.Ink()) < 4.5 || c.AsText().Contrast("#f0f0f0") < 4.5 {
			t.Errorf("%s gets the ink %s, and is %s as text", c, c.Ink(), c.AsText())
		}
	}
}
