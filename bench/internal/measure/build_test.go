package measure

import (
	"runtime/debug"
	"testing"
)

func TestTheCommitIsColonnadesAndNeverTheUsers(t *testing.T) {
	stamp := []debug.BuildSetting{{Key: "vcs.revision", Value: "0123456789abcdef"}, {Key: "vcs.modified", Value: "true"}}
	game, release := debug.Module{Path: "example.com/game", Version: "v9.0.0"}, debug.Module{Path: module, Version: "v1.2.0"}
	checkout := debug.Module{Path: module, Version: "v0.0.0", Replace: &debug.Module{Path: "../colonnade", Version: develVersion}}
	for want, info := range map[[2]string]debug.BuildInfo{
		{develVersion, "0123456789ab-dirty"}: {Main: debug.Module{Path: module, Version: develVersion}, Settings: stamp},
		{"v1.2.0", "v1.2.0"}:                 {Main: game, Deps: []*debug.Module{&release}, Settings: stamp},
		{develVersion, ""}:                   {Main: checkout},
	} {
		if version, commit := identify(&info); version != want[0] || commit != want[1] {
			t.Errorf("got %q and %q, want %q", version, commit, want)
		}
	}
}
