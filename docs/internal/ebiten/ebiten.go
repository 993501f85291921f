// Package ebiten stands in for the few names of Ebitengine that the manual uses,
// so that its snippet is compiled and run without that dependency.
package ebiten

import "image"

// An Image is the screen.
type Image = image.RGBA

// A Game is what Ebitengine runs.
type Game interface {
	Update() error
	Draw(screen *Image)
	Layout(outsideWidth, outsideHeight int) (screenWidth, screenHeight int)
}
