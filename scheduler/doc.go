// Package scheduler runs the systems of a world on every core, with the result
// of running them one by one.
//
// A step runs the systems in the order added, and applies each one's commands
// when it ends. From the handles that a system declares in its set-up, the
// scheduler works out what it may do faster without changing a bit of that:
// spread a system's chunks over workers, overlap systems that do not conflict,
// and fuse consecutive ones, so that all run over a few rows while those are in
// the cache.
//
//	To                          Use
//	add a system                [Scheduler.Add] with [PerChunk], [PerRange], [Reduce] or [Serial]
//	work in several passes      [Phases]
//	change structure from one   [System.Commands], [System.ChunkCommands], [DeferCommands]
//	change other entities       [NewScatter], [NewCellScatter]
//	settle who gets something   [Contend]
//	update a hierarchy          [Propagate]
//	draw random numbers         [System.Rand], [System.Streams] in a kernel, [NewRand] outside a system
//	loop in a random order      [Shuffled]
//	choose when it runs         [Before], [After], [Every], [Startup], [When], [Upon]
//	stop it                     [Scheduler.Pause], [Scheduler.Remove], [Scheduler.Status]
//	pause or repeat several     [Scheduler.Group], [Repeat]
//	keep separate step counts   [Named], [NotSaved], [System.Steps]
//	run steps                   [Scheduler.Step], [Scheduler.Run], [Scheduler.RunUntil], [Clock]
//	look in from a goroutine    [Scheduler.Between], [Scheduler.Share]
//	find a wrong declaration    [Checked]
//	see where time goes         [Scheduler.Plan], [Scheduler.Stats], [Labels]
package scheduler
