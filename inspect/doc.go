// Package inspect shows a running world in the browser: its tables and entities, pictures
// of them, and where the time of a step goes. From there a run can be paused, stepped and
// taken back.
//
//	server, err := inspect.Serve(s, "localhost:8080")
//
// [Serve] listens, and [Handler] is the same for a server of your own. [Wait] keeps a
// finished run open. [Watch] and [StopAtNaN] need no browser, and are for tests.
//
// Requests are answered between steps, through [scheduler.Scheduler.Between], and looking
// changes no result. Call this package's functions where you could call
// [scheduler.Scheduler.Add]: on the goroutine that steps, between steps.
//
// The manual's page on the inspector describes the screens and the filters.
package inspect
