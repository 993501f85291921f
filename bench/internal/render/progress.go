package render

import (
	"fmt"
	"io"
	"time"

	"github.com/schollz/progressbar/v3"
)

// progressSteps is the resolution of the bar.
const progressSteps = 10_000

// Progress is a bar with the time left. It draws only on a terminal.
type Progress struct {
	bar   *progressbar.ProgressBar // nil where nothing is drawn
	label string
}

// NewProgress returns a bar that draws on w, which may be nil.
func NewProgress(w io.Writer) *Progress {
	if !IsTerminal(w) {
		return &Progress{}
	}
	return &Progress{bar: progressbar.NewOptions(progressSteps,
		progressbar.OptionSetWriter(w),
		progressbar.OptionSetWidth(20),
		progressbar.OptionSetPredictTime(true),
		progressbar.OptionThrottle(100*time.Millisecond),
		progressbar.OptionClearOnFinish(),
	)}
}

// Show draws the bar with a share done from 0 to 1.
func (p *Progress) Show(label string, done float64) {
	if p.bar == nil {
		return
	}
	if label != p.label {
		p.label = label
		p.bar.Describe(fmt.Sprintf("%-34.34s", Plain(label)))
	}
	// A bar that cannot be drawn is no reason to stop measuring.
	_ = p.bar.Set(min(int(done*progressSteps), progressSteps-1))
}

// Clear takes the bar off the screen for good.
func (p *Progress) Clear() {
	if p.bar != nil {
		_ = p.bar.Finish()
	}
}
