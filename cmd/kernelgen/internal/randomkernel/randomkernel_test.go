package randomkernel_test

import (
	"bytes"
	"regexp"
	"testing"

	"github.com/colonnade-ecs/colonnade/cmd/kernelgen/internal/randomkernel"
)

func TestASeedAlwaysGivesTheSameKernel(t *testing.T) {
	for seed := range uint64(20) {
		if !bytes.Equal(randomkernel.New(seed, 20).Text, randomkernel.New(seed, 20).Text) {
			t.Errorf("seed %d gave two kernels", seed)
		}
	}
}

func TestKernelsUseTheWholeLanguage(t *testing.T) {
	var all []byte
	for seed := range uint64(300) {
		all = append(all, randomkernel.New(seed, 20).Text...)
	}
	for _, construct := range []string{
		`fallthrough`, `break label`, `continue label`, `for \{`, `range &`, `else if`, `default:`, `panic\(`, `:= func\(`, `!= nil`,
		`func \(a\d+ \*K`, `func \(a\d+ K`, `\) \(r\d+ `, `v\d+, v\d+ := `, `\) bool \{`, `\[33\]`, `\]\[\d+\]`, `\[\]K`, `\.T\[`, `cap\(`,
		`string +.trust`, `\[61\]uint64`, `lib\.Vec`, `\.Turn\(`, `lib\.Swap`, `int8`, `uint16`, `&\^`, `>>=`, `%=`, `min\(`,
		`math\.Sqrt`, `math\.Round`, `math\.Copysign`, `math\.Max`, `math\.Float32bits`, `math\.Float64frombits`, `math\.IsNaN`,
		`kernel\.Exp`, `kernel\.Log`, `kernel\.Pow`, `kernel\.Sin`, `kernel\.Cos`, `kernel\.Atan2`, `NormFloat64`, `IntN`,
	} {
		if !regexp.MustCompile(construct).Match(all) {
			t.Errorf("no kernel has %s", construct)
		}
	}
}
