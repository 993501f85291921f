package profiler

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"log"
	"runtime"
	"runtime/pprof"

	"github.com/pkg/profile"
)

// start begins a recording into dir, unless it would disturb one that the
// calling program has under way. pkg/profile assumes that it is alone, so this
// checks before it and tidies after it.
func (k kind) start(dir string) (stop func(), err error) {
	if k.value == "cpu" {
		// pkg/profile ignores this refusal, and would later stop the other's profile.
		if pprof.StartCPUProfile(io.Discard) != nil {
			return nil, errors.New("this process is already recording a CPU profile, and Go allows only one")
		}
		pprof.StopCPUProfile()
	}
	mutexFraction := runtime.SetMutexProfileFraction(-1)
	err = survive(func() {
		session := profile.Start(append(k.options, profile.ProfilePath(dir), profile.Quiet, profile.NoShutdownHook)...)
		stop = func() {
			session.Stop()
			runtime.SetMutexProfileFraction(mutexFraction)
		}
	})
	return stop, err
}

// survive runs a call of pkg/profile, and returns as an error what would have ended the process.
//
// That package calls log.Fatal if the calling program is using it too, and offers
// no way to ask first. log.Fatal writes its message before it exits, so for the
// length of the call the log goes through a writer that panics on that message.
func survive(call func()) (err error) {
	out := log.Writer()
	log.SetOutput(fatalTrap{out})
	defer func() {
		log.SetOutput(out)
		switch cause := recover().(type) {
		case nil:
		case fatal:
			err = fmt.Errorf("cannot record; is this process already being profiled? %s", cause)
		default:
			panic(cause)
		}
	}()
	call()
	return nil
}

type (
	fatal     string
	fatalTrap struct{ others io.Writer }
)

func (t fatalTrap) Write(line []byte) (int, error) {
	for _, message := range []string{"profile: Start() already called", "profile: could not create"} {
		if i := bytes.Index(line, []byte(message)); i >= 0 {
			panic(fatal(bytes.TrimSpace(line[i:])))
		}
	}
	return t.others.Write(line)
}
