package main

import (
	"fmt"
	"io"
	"regexp"
	"strings"
)

// A comma separates the items of a list, but people also write it inside a
// number. "100,200" has always meant two sizes, so it is not refused, but the
// user is told how it was read.

// A doubt is a way in which two neighbours in a list may have been meant as one number.
type doubt struct {
	pattern *regexp.Regexp // its groups are the two neighbours
	mark    string         // what joins them in one number
}

var (
	thousands    = doubt{regexp.MustCompile(`(?:^|,)\s*(\d{1,3}),(\d{3})\s*(?:,|$)`), "_"}
	decimalCount = doubt{regexp.MustCompile(`(?:^|,)\s*(\d),(\d{1,2} ?[kKmMgG])`), "."}
	// No other count than entities reaches 5,000, and "64,128" is an everyday list of them.
	fewThousands   = doubt{regexp.MustCompile(`(?:^|,)\s*([1-4]),(\d{3})\s*(?:,|$)`), "_"}
	decimalPercent = doubt{regexp.MustCompile(`(?:^|,)\s*(\d),(\d ?%)`), "."}
)

// warnOfCommas writes a warning if the flag's list of a setting could be read another way.
func warnOfCommas(w io.Writer, flag, setting, list string) {
	var doubts []doubt
	switch strings.ToLower(strings.TrimSpace(setting)) {
	case "entities":
		doubts = []doubt{thousands, decimalCount}
	case "churn":
		doubts = []doubt{decimalPercent}
	case "tables", "width", "workers":
		doubts = []doubt{fewThousands}
	}
	for _, d := range doubts {
		if m := d.pattern.FindStringSubmatch(list); m != nil {
			fmt.Fprintf(w, "warning: --%s: %s,%s is read as two values, %[2]s and %[3]s. For one, write %[2]s%[4]s%[3]s; for two with no warning, repeat the flag\n",
				flag, m[1], m[2], d.mark)
			return
		}
	}
}
