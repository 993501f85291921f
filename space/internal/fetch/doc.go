// Package fetch asks the processor to bring memory into its cache, and does not wait.
// It reads nothing, so it changes no result and cannot fail.
package fetch
