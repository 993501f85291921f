// Package browser holds the tests that drive the inspector in Chromium.
package browser
