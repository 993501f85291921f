package kernel

import (
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sys/cpu"
)

func TestPathIsTheWidestThatTheBuildAndProcessorAllow(t *testing.T) {
	info, _ := debug.ReadBuildInfo()
	plain := slices.ContainsFunc(info.Settings, func(s debug.BuildSetting) bool {
		return s.Key == "-race" && s.Value == "true" || s.Key == "-tags" && strings.Contains(s.Value, "purego")
	})
	want := []string{"go"}
	switch {
	case plain:
	case runtime.GOARCH == "arm64":
		want = []string{"neon", "go"}
	case runtime.GOARCH == "amd64" && cpu.X86.HasAVX2 && cpu.X86.HasAVX512F && cpu.X86.HasAVX512VBMI2:
		want = []string{"avx512", "avx2", "go"}
	case runtime.GOARCH == "amd64" && cpu.X86.HasAVX2:
		want = []string{"avx2", "go"}
	}
	got := slices.DeleteFunc([]string{"avx512", "avx2", "neon", "sse2", "go"}, func(path string) bool { return !Supports(path) })
	if Path() != want[0] || !slices.Equal(got, want) {
		t.Errorf("the path is %s of %v, want the first of %v", Path(), got, want)
	}
}
