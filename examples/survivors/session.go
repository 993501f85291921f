package main

import (
	"context"
	"time"

	"github.com/colonnade-ecs/colonnade/ecs"
	"github.com/colonnade-ecs/colonnade/scheduler"
)

const (
	tick       = 20 * time.Millisecond // the length of a fixed step
	menuFrames = 30                    // how long the player looks at the menu
)

// A session plays a game frame by frame. Nothing that is set here changes how the game ends.
type session struct {
	*game
	frameTime time.Duration
	pauseAt   uint64 // the step at which the player opens the menu, or 0
	saveTo    string // the file that is written then, if any
	// lag is the number of frames for which the player's input is held up, as by a network.
	// Meanwhile the game goes on with a guess, and is then rolled back and played again.
	lag int

	film      *film // may be nil
	rollbacks int
	saved     bool

	heard     uint64       // the last step whose input has arrived
	confirmed ecs.Snapshot // the world at that step
}

// play runs frames until the game is over.
func (s *session) play() error {
	// The frames belong to this process and not to the game, so no rollback takes them back.
	frames := scheduler.New(s.world, scheduler.Named("frame"), scheduler.NotSaved())
	defer frames.Close()
	saving := false
	frames.Add("escape key", do(func() { s.fixed.Pause("play") }), scheduler.Upon(func() bool { return s.pauseAt > 0 && s.step() >= s.pauseAt }))
	frames.Add("open menu", do(func() { saving = s.saveTo != "" }), scheduler.Upon(s.paused))
	frames.Add("close menu", s.closeMenu, frames.Group("menu", scheduler.When(s.paused)))
	if s.film != nil {
		frames.Add("draw", s.film.draw, scheduler.Every(2))
	}

	if s.lag > 0 {
		s.heard, s.stick = s.step(), func(step uint64) Vector { return player(min(step, s.heard)) }
		if err := s.world.Snapshot(&s.confirmed); err != nil {
			return err
		}
	}
	for clock := scheduler.NewClock(s.fixed, tick, 10); !s.over(); saving = false {
		steps, err := clock.Advance(s.frameTime)
		if err != nil {
			return err
		}
		if steps == 0 && s.frameTime >= tick {
			// The inspector holds the game. With no screen to wait for, frames would fill the film.
			time.Sleep(s.frameTime)
			continue
		}
		if err := frames.Step(); err != nil {
			return err
		}
		// Neither a saved game nor the ending may rest on a guess.
		if s.lag > 0 && (frames.Status("").Steps%uint64(s.lag) == 0 || saving || s.over()) {
			if err := s.rollBack(); err != nil {
				return err
			}
		}
		if saving {
			if err := s.world.SaveFile(s.saveTo); err != nil {
				return err
			}
			s.saved = true
		}
	}
	return nil
}

// rollBack takes the steps since the last rollback again, now that their input has arrived.
func (s *session) rollBack() error {
	if s.paused() { // a pause is part of the game's state, and this one came after the snapshot
		defer s.fixed.Pause("play")
	}
	s.heard = s.step()
	s.rollbacks++
	if err := s.world.Restore(&s.confirmed); err != nil {
		return err
	}
	s.fixed.Resume("play")
	if err := s.fixed.RunUntil(context.Background(), func() bool { return s.step() >= s.heard || s.over() }); err != nil {
		return err
	}
	return s.world.Snapshot(&s.confirmed)
}

// closeMenu goes by the count of the group "menu", which advances only while that is open.
func (s *session) closeMenu(sys *scheduler.System) scheduler.Job {
	return scheduler.Serial(func() error {
		if (sys.Steps()+1)%menuFrames == 0 {
			s.fixed.Resume("play")
		}
		return nil
	})
}

// do returns a system that calls action.
func do(action func()) func(*scheduler.System) scheduler.Job {
	return func(*scheduler.System) scheduler.Job {
		return scheduler.Serial(func() error { action(); return nil })
	}
}
