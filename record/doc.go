// Package record writes a run to CSV or Parquet files as it goes, and lets a run
// survive being stopped.
//
//	rec := record.New(w, s)
//	record.Entities[Bird](rec, "birds.parquet", record.Every(10))
//	record.Resource[Census](rec, "census.csv")
//	err := rec.RunTo(ctx, 1_000_000, "run.ckpt", time.Minute)
//
// [Entities] and [Resource] each add a system that writes one file. [Recorder.RunTo] takes the
// steps, saves checkpoints and resumes from them. A program with a loop of its own calls
// [Recorder.Close] at the end instead.
//
// After a kill and a resume, a rollback or a failed step, a file ends as that of an unbroken
// run. The world holds nothing of a recording, so its hash and its checkpoints do not change.
// What is needed to resume lies beside each file, under its name with ".steps" added.
package record
