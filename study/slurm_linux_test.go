package study

import (
	"context"
	"crypto/rand"
	"fmt"
	"net"
	"net/netip"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

// A privateSlurm is a cluster of one node that shares nothing with any Slurm of the machine's.
type privateSlurm struct {
	t       *testing.T
	dir     string
	address string   // on the loopback interface
	wrapper []string // what a daemon's command begins with
	ports   [2]int
	daemons []*daemon
}

type daemon struct {
	*exec.Cmd
	ended chan struct{}
}

func startSlurm(t *testing.T) *privateSlurm {
	for _, name := range []string{"munged", "slurmctld", "slurmd", "sbatch", "scancel", "sinfo", "squeue", "ss"} {
		need(t, name)
	}
	needAnAddress(t)
	dir, err := os.MkdirTemp("", "slurm") // the path of a socket must be short
	must(t, err)
	s := &privateSlurm{t: t, dir: dir}
	t.Setenv("SLURM_CONF", filepath.Join(dir, "slurm.conf"))
	t.Cleanup(func() {
		s.stop()
		s.printLogsOnFailure(dir)
		os.RemoveAll(dir)
	})
	s.keepToLoopback()
	// Another program may take a port between its choice and its use.
	for attempt := 1; !s.start(); attempt++ {
		if s.stop(); attempt == 3 {
			t.Fatal("Slurm did not start")
		}
	}
	t.Cleanup(s.cancelJobs)
	return s
}

// needAnAddress spares minutes of waiting on a machine that is offline. Slurm asks for names with
// AI_ADDRCONFIG, and then resolves none, not even 127.0.0.1, if that is the only IPv4 address.
func needAnAddress(t *testing.T) {
	addresses, err := net.InterfaceAddrs()
	if err == nil && !slices.ContainsFunc(addresses, func(a net.Addr) bool {
		prefix, _ := netip.ParsePrefix(a.String())
		return prefix.Addr().Is4() && prefix.Addr().String() != "127.0.0.1"
	}) {
		cannotRun(t, "Slurm needs a second IPv4 address on the machine: ip address add 127.0.0.2/8 dev lo")
	}
}

// keepToLoopback deals with how the daemons choose their address: it is that of the machine's name,
// whatever the configuration says. Where that is not a loopback address, they get a name of their own.
func (s *privateSlurm) keepToLoopback() {
	name, _ := os.Hostname()
	addresses, _ := net.DefaultResolver.LookupNetIP(s.t.Context(), "ip4", name)
	if len(addresses) > 0 && addresses[0].IsLoopback() && len(slices.Compact(addresses)) == 1 {
		s.address = addresses[0].Unmap().String()
		return
	}
	s.address = "127.0.0.1"
	s.wrapper = []string{"unshare", "--uts", "sh", "-c", `hostname localhost && exec "$@"`, "sh"}
	if printed, err := exec.Command(s.wrapper[0], append(s.wrapper[1:], "true")...).CombinedOutput(); err != nil {
		cannotRun(s.t, "Slurm would not listen on the loopback address: give %s that address in /etc/hosts, or run as root (%v: %s)", name, err, printed)
	}
}

const slurmConf = `ClusterName=private
SlurmctldHost=localhost({address})
SlurmctldPort={port0}
SlurmdPort={port1}
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
SlurmUser={user}
SlurmdUser={user}
AuthInfo=socket={dir}/munge.socket
StateSaveLocation={dir}/state
SlurmdSpoolDir={dir}/spool
SlurmctldPidFile={dir}/slurmctld.pid
SlurmdPidFile={dir}/slurmd.pid
PlugStackConfig={dir}/plugstack.conf
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1,sched_min_interval=0
SlurmdParameters=config_overrides
MessageTimeout=60
BatchStartTimeout=120
ReturnToService=2
PropagateResourceLimits=NONE
NodeName=localhost NodeAddr={address} CPUs=4
PartitionName=all Nodes=localhost Default=YES
`

// start reports whether the node has become ready for jobs.
func (s *privateSlurm) start() bool {
	var listeners [2]net.Listener
	for i := range s.ports {
		listener, err := net.Listen("tcp", s.address+":0")
		must(s.t, err)
		s.ports[i] = listener.Addr().(*net.TCPAddr).Port
		listeners[i] = listener
	}
	for _, listener := range listeners { // held until now, so that the two ports differ
		listener.Close()
	}
	me, err := user.Current()
	must(s.t, err)
	in := func(name string) string { return filepath.Join(s.dir, name) }
	write(s.t, in("slurm.conf"), strings.NewReplacer("{address}", s.address, "{dir}", s.dir, "{user}", me.Username,
		"{port0}", strconv.Itoa(s.ports[0]), "{port1}", strconv.Itoa(s.ports[1])).Replace(slurmConf))
	// No job is confined, but slurmd loads a plugin for control groups all the same. Left to choose,
	// it needs them to be mounted, and for version 2 it needs systemd.
	write(s.t, in("cgroup.conf"), "CgroupPlugin=cgroup/v1\n")
	must(s.t, os.WriteFile(in("munge.key"), []byte(rand.Text()+rand.Text()), 0o600))
	for _, name := range []string{"state", "spool"} {
		must(s.t, os.MkdirAll(in(name), 0o755))
	}

	s.launch("munged", "--foreground", "--force", "--socket="+in("munge.socket"), "--key-file="+in("munge.key"),
		"--pid-file="+in("munged.pid"), "--seed-file="+in("munge.seed"))
	if !s.await(func() bool { _, err := os.Stat(in("munged.pid")); return err == nil }) {
		return false
	}
	s.launch("slurmctld", "-D", "-c")
	if !s.await(func() bool { return len(s.listeners()) > 0 }) {
		return false
	}
	s.launch("slurmd", "-D", "-N", "localhost")
	return s.await(func() bool { state, _ := s.ask("sinfo", "--noheader", "--format=%T"); return state == "idle" })
}

func (s *privateSlurm) launch(name string, args ...string) {
	log, err := os.Create(filepath.Join(s.dir, name+".out"))
	must(s.t, err)
	defer log.Close()
	// Some containers allow a billion open files, and a daemon may go through them all.
	args = slices.Concat(s.wrapper, []string{"sh", "-c", `ulimit -n 4096; exec "$@"`, "sh", need(s.t, name)}, args)
	d := &daemon{exec.Command(args[0], args[1:]...), make(chan struct{})}
	d.Stdout, d.Stderr = log, log
	d.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} // in case the test itself is killed
	must(s.t, d.Start())
	s.daemons = append(s.daemons, d)
	go func() {
		_ = d.Wait()
		close(d.ended)
	}()
}

// await waits for done, but no longer once a daemon has ended.
func (s *privateSlurm) await(done func() bool) bool {
	lost := func() bool { return slices.ContainsFunc(s.daemons, func(d *daemon) bool { return isClosed(d.ended) }) }
	return eventually(func() bool { return lost() || done() }) && !lost()
}

func (s *privateSlurm) ask(name string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	printed, err := exec.CommandContext(ctx, need(s.t, name), args...).Output()
	return strings.TrimSpace(string(printed)), err
}

// listeners returns the addresses on which the daemons listen.
func (s *privateSlurm) listeners() (addresses []string) {
	printed, err := s.ask("ss", "--no-header", "--listening", "--tcp", "--udp", "--numeric", "--processes")
	must(s.t, err)
	for line := range strings.Lines(printed) {
		if slices.ContainsFunc(s.daemons, func(d *daemon) bool { return strings.Contains(line, fmt.Sprintf("pid=%d,", d.Process.Pid)) }) {
			addresses = append(addresses, strings.Fields(line)[4])
		}
	}
	return addresses
}

func (s *privateSlurm) idle() bool {
	time.Sleep(100 * time.Millisecond) // each look starts a process
	jobs, err := s.ask("squeue", "--noheader")
	return err == nil && jobs == ""
}

// cancelJobs ends what a failed test has left running, which would outlive the daemons.
func (s *privateSlurm) cancelJobs() {
	if s.t.Failed() {
		_, _ = s.ask("scancel", "--partition=all")
		s.await(s.idle)
	}
}

// stop kills the daemons. They have no state worth the seconds that a tidy end takes.
func (s *privateSlurm) stop() {
	for _, d := range slices.Backward(s.daemons) {
		_ = d.Process.Kill()
		<-d.ended
	}
	s.daemons = nil
	os.Remove(filepath.Join(s.dir, "munged.pid"))
}

func (s *privateSlurm) printLogsOnFailure(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if s.t.Failed() && strings.HasSuffix(entry.Name(), ".out") {
			data, _ := os.ReadFile(filepath.Join(dir, entry.Name()))
			s.t.Logf("%s:\n%s", entry.Name(), data)
		}
	}
}

func TestSlurmWithAKilledTaskGivesTheResultsOfALocalRun(t *testing.T) {
	s := startSlurm(t)
	listeners := s.listeners()
	for _, text := range listeners {
		if address, err := netip.ParseAddrPort(text); err != nil || !address.Addr().IsLoopback() {
			t.Fatalf("a daemon listens on %s", text)
		}
	}
	if len(listeners) < 2 {
		t.Fatalf("ss shows the daemons on %q only", listeners)
	}

	y, w := newToy(t), newWatch(t)
	y.dir += ` it's "$HOME" 5%j; $(true) *`
	defer s.printLogsOnFailure(filepath.Join(y.dir, "slurm"))
	y.do(0, 0, grid+"-shards 3 -slurm", "--time=20 --comment='two words'")

	var pid int
	var task string
	if !s.await(func() (ok bool) { pid, task, ok = w.held(); return ok }) {
		t.Fatal("no run was held")
	}
	// What scancel answers proves nothing. It refuses until Slurm has heard that the task
	// has begun, and again once an attempt whose answer was lost has worked.
	killed := func() bool {
		_, _ = s.ask("scancel", "--signal=KILL", "--full", task)
		command, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid)) // empty too if it has ended and is not yet reaped
		return len(command) == 0
	}
	if !s.await(killed) || !s.await(s.idle) {
		t.Fatal("the jobs did not end")
	}

	y.matches(grid)
	if w.runs() != 25 {
		t.Errorf("there were %d runs, want 24 and the one that was killed", w.runs())
	}
	mentions(t, y.file("slurm/task-"+task+".out"), "doing 8 of 24 runs", "on 1 worker")
}
