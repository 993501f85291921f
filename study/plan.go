package study

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/colonnade-ecs/colonnade/study/internal/design"
	"github.com/colonnade-ecs/colonnade/study/internal/folder"
)

// plan works out the study that the command line asks for, checks that the folder can hold
// it, and reads what is done already. It writes nothing.
func (c *command) plan() (err error) {
	if c.stored, err = folder.Load(c.out); err != nil {
		return err
	}
	m := &folder.Manifest{Seed: c.seed, Replicates: c.replicates, Parameters: stored(c.model.space.Columns), Results: stored(c.model.results)}
	c.manifest = m
	fromFolder := c.resume || c.gather
	if fromFolder {
		if c.stored == nil {
			return fmt.Errorf("there is no study in %s", c.out)
		}
		if !c.given["seed"] {
			m.Seed = c.stored.Seed
		}
		if !c.given["replicates"] {
			m.Replicates = c.stored.Replicates
		}
	}
	if c.stored != nil {
		if reason := c.stored.Differs(m); reason != "" {
			return fmt.Errorf("%s holds a different study: %s. Choose another -out", c.out, reason)
		}
	}

	var points *design.Design
	if fromFolder && c.design == "" && len(slices.Concat(c.grid...)) == 0 {
		points = &design.Design{Points: c.stored.Points}
	} else if points, err = c.readDesign(); err != nil {
		return err
	}
	m.Points = points.Points
	if err := m.CheckSize(); err != nil {
		return err
	}
	if err := c.checkPoints(points); err != nil {
		return err
	}
	if err := c.checkNothingDropped(); err != nil {
		return err
	}
	if c.ledger, err = m.ReadStates(c.out); err != nil {
		return err
	}
	return c.admitBuild()
}

// readDesign returns the points of the file, crossed with the values in flags.
func (c *command) readDesign() (*design.Design, error) {
	space := c.model.space
	points := space.Default()
	if c.design != "" {
		file, err := os.Open(c.design)
		if err != nil {
			return nil, fmt.Errorf("-design: %w", err)
		}
		defer file.Close()
		if points, err = space.Read(file); err != nil {
			return nil, fmt.Errorf("%s: %w", c.design, err)
		}
	}
	for i, lists := range c.grid {
		if lists == nil {
			continue
		}
		values, err := space.List(i, lists)
		if err == nil {
			err = points.Cross(i, values)
		}
		if err != nil {
			return nil, fmt.Errorf("-%s: %w", c.model.flagName(i), err)
		}
		if space.MayBeOneNumber(i, lists[0]) {
			c.say("-%s has the values %s, since a comma separates values", c.model.flagName(i), strings.Join(values, " and "))
		}
	}
	return points, nil
}

func (c *command) checkPoints(d *design.Design) error {
	for i, point := range d.Points {
		if err := c.model.check(point); err != nil {
			place := ""
			if d.Lines != nil {
				place = fmt.Sprintf("%s: line %d: ", c.design, d.Lines[i])
			}
			return fmt.Errorf("%s%s: %w", place, c.model.space.Describe(point), err)
		}
	}
	return nil
}

// checkNothingDropped lets a study grow. A command that would take rows out of results.csv is
// more likely meant for another folder.
func (c *command) checkNothingDropped() error {
	if c.stored == nil || c.shrink {
		return nil
	}
	reason := ""
	if point, ok := c.manifest.Lacks(c.stored); ok {
		reason = "it has the point " + c.model.space.Describe(point) + ", and this design does not"
	} else if c.manifest.Replicates < c.stored.Replicates {
		reason = fmt.Sprintf("it has %d replicates, not %d", c.stored.Replicates, c.manifest.Replicates)
	} else {
		return nil
	}
	return fmt.Errorf("%s holds a different study: %s. Choose another -out; or use -resume to go on with that study, or -shrink to leave its other runs out of the tables", c.out, reason)
}

// admitBuild lists this build in the manifest. After an edit to the model, the stored results are
// those of the old model, and only the user knows whether they still hold.
func (c *command) admitBuild() error {
	var builds []folder.Build
	if c.stored != nil {
		builds = c.stored.Builds
	}
	c.manifest.Builds = builds
	if c.gather && c.finish == 0 {
		return nil
	}
	this := folder.ThisBuild()
	switch {
	case slices.ContainsFunc(builds, func(b folder.Build) bool { return b.ID == this.ID }):
	case !c.ledger.ByOthers:
		c.manifest.Builds = []folder.Build{this}
	case c.mixBuilds:
		c.manifest.Builds = append(slices.Clone(builds), this)
	default:
		return fmt.Errorf("%s holds runs by a different build of the program. If the model has changed, choose another -out. If those runs still hold, add -mix-builds", c.out)
	}
	return nil
}

// save stores the plan, if it is new. The tables of an earlier design go, so that a
// results.csv is always that of the study.json beside it.
func (c *command) save() error {
	m, old := c.manifest, c.stored
	sameRuns := old != nil && m.SameRuns(old)
	if sameRuns && slices.EqualFunc(m.Builds, old.Builds, func(a, b folder.Build) bool { return a.ID == b.ID }) {
		return nil
	}
	if old != nil && !sameRuns {
		if err := c.remove(folder.ResultsFile, folder.SummaryFile, folder.PartialFile); err != nil {
			return err
		}
	}
	return m.Save(c.out)
}

// remove deletes those of the named files that the folder has.
func (c *command) remove(names ...string) error {
	for _, name := range names {
		if err := os.Remove(filepath.Join(c.out, name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}
