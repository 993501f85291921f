// Package modeltest holds only tests: those that treat the library as a whole.
//
// A player turns a list of numbers into operations, performs them on a world, and
// writes down all that it sees. TestModel has one player on a real world and one
// on a model made of maps and slices, and requires equal transcripts: handles,
// order, values, observers' calls, errors and panics. Operations nest, so
// observers, commands, loops and systems perform operations of their own.
// In most runs some of the components, chosen at random, are toggled.
// Scenes are captured, read and spawned among the rest, and one component has a registered
// interface and a shared field.
// TestMetamorphic plays one list under settings that may change no result.
// TestResumeAtRandomSteps changes slices, maps, times and unsaved fields in place, and
// compares a run that is rolled back, restarted and made to fail with an unbroken one.
// TestModelOfSchedules compares random trees of groups on two schedulers with an interpreter.
// TestTablesOfSeveralNormalBlocks and TestResumeWithThousandsOfEntities do the same as
// the model and as that test with thousands of entities, in blocks of the real size.
//
// All are seeded, and shrink a failure. For a long run:
//
//	go test ./internal/modeltest -run TestModel -timeout 0 -v -long 10m -rapid.seed 7
package modeltest
